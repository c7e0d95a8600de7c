"""One student's files, found but not yet opened."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from graders.errors import UnreadableError
from graders.grading.submission import Origin, Submission
from graders.intake import limits
from graders.intake.entries import BUNDLE, Entry, list_folder
from graders.intake.reading import is_read, load, read_entries


@dataclass(frozen=True, slots=True)
class Upload:
    """Holds no contents and no open file, so any process may read it at any time."""

    origin: Origin
    entries: tuple[tuple[str, Entry], ...]
    return_name: str = ""  # The path that its feedback page needs in the zip for the LMS.

    @property
    def source(self) -> str:
        """The file or zip on disk that it came from."""
        places = (entry.container for _, entry in self.entries)
        return next((str(place) for place in places if isinstance(place, Path)), "")

    @property
    def may_be_several(self) -> bool:
        """Whether it holds several notebooks, and no LMS says that they are one student's."""
        notebooks = [name for name, _ in self.entries if BUNDLE.search(name) and is_read(name)]
        return len(notebooks) > 1 and not self.origin.people and self.origin.late is None

    def read(self, names: Sequence[str] = ()) -> Submission:
        """Of several notebooks, the one that defines most of `names` is read."""
        return read_entries(self.entries, names)

    def digest(self) -> str:
        """Changes when the files' names or contents do, wherever they are stored."""
        digest = hashlib.sha256()
        try:
            for name, data in load(self.entries, limits.Allowance()):
                digest.update(f"{name}\0{len(data)}\0".encode())
                digest.update(data)
        except UnreadableError as fault:
            digest.update(str(fault).encode())
        return digest.hexdigest()


def upload_from_folder(folder: Path, origin: Origin) -> Upload:
    """Everything under `folder` as one student's work."""
    files = ((name, entry) for name, entry in list_folder(folder) if is_read(name))
    return Upload(origin, tuple(islice(files, limits.FILES + 1)))
