"""One student's files become a Submission: unpack them, choose the work, keep what it needs."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from operator import itemgetter
from pathlib import Path, PurePosixPath

from graders.errors import UnreadableError
from graders.grading.submission import Origin, Submission
from graders.intake import limits
from graders.intake.choice import choose
from graders.intake.entries import (
    ATTACHMENT,
    BUNDLE,
    Entry,
    is_clutter,
    list_folder,
    list_zip,
    tidy,
)
from graders.intake.limits import Allowance, RefusedError
from graders.intake.notebooks import is_notebook, read_notebook
from graders.intake.scripts import is_script, read_script

_NOT_NEEDED = re.compile(r"\.(otter|pyc)$", re.IGNORECASE)
_NOT_READ = re.compile(r"(^|/)($|\.[^./][^/]*/)")  # A folder itself, or what a hidden one holds.
_REMEDY = "Hand in the notebook itself, the .ipynb file."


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
        faults: list[str] = []
        files = dict(_unpack(self.entries, Allowance(), faults))
        works = list(_readable(files, faults))
        if not works:
            raise UnreadableError(faults[0] if faults else _why_nothing(files))
        work = choose(works, names, faults)
        del files[work.file_name]
        folder, _, file_name = work.file_name.rpartition("/")
        needed = {name: data for name, data in files.items() if _may_be_needed(name, data)}
        attachments = {name: data for name, data in files.items() if ATTACHMENT.search(name)}
        return replace(
            work,
            file_name=file_name,
            files=_seen_from(folder, needed),
            attachments=_flattened(attachments),
        )

    def digest(self) -> str:
        """Changes when the files' names or contents do, wherever they are stored."""
        digest = hashlib.sha256()
        try:
            for name, data in load(self.entries, Allowance()):
                digest.update(f"{name}\0{len(data)}\0".encode())
                digest.update(data)
        except UnreadableError as fault:
            digest.update(str(fault).encode())
        return digest.hexdigest()


def upload_from_folder(folder: Path, origin: Origin) -> Upload:
    """Everything under `folder` as one student's work."""
    files = ((name, entry) for name, entry in list_folder(folder) if is_read(name))
    return Upload(origin, tuple(islice(files, limits.FILES + 1)))


def read_submission(files: Mapping[str, bytes], names: Sequence[str] = ()) -> Submission:
    """As `Upload.read`, for files that are already in memory."""
    entries = tuple((tidy(name), Entry(data, len(data))) for name, data in files.items())
    return Upload(Origin(""), entries).read(names)


def load(entries: Iterable[tuple[str, Entry]], allowance: Allowance) -> Iterator[tuple[str, bytes]]:
    """Read files one at a time, once all are known to fit. A repeated path gains a folder."""
    files = [(name, entry) for name, entry in entries if is_read(name)]
    for name, entry in files:
        allowance.spend(name, entry.size)
    previous = None
    for number, (name, entry) in enumerate(sorted(files, key=itemgetter(0))):
        yield f"copy {number}/{name}" if name == previous else name, entry.read()
        previous = name


def is_read(name: str) -> bool:
    """Whether a path within one student's submission is part of it."""
    return not (_NOT_READ.search(name) or is_clutter(name))


def _unpack(
    entries: Iterable[tuple[str, Entry]], allowance: Allowance, faults: list[str], depth: int = 0
) -> Iterator[tuple[str, bytes]]:
    """Each file, and for a zip its members too, under a folder named after it."""
    for name, data in load(entries, allowance):
        lower = name.lower()
        if not (lower.endswith(".zip") or (lower.endswith(".ipynb") and data.startswith(b"PK"))):
            yield name, data
            continue
        too_deep = "The submission has zips inside zips more than {} deep. Zip the files once."
        limits.require_within(depth + 1, limits.ZIP_DEPTH, too_deep)
        allowance.spend_on_zip(data)
        try:
            members = list(_unpack(list_zip(data), allowance, faults, depth + 1))
        except RefusedError:
            raise
        except UnreadableError as fault:
            faults.append(f"{name}: {fault}")
            continue
        yield from ((f"{name.rpartition('.')[0]}/{inner}", body) for inner, body in members)
        if not any(_is_work(*member) for member in members):
            yield name, data  # Zipped data, which pandas reads as it is.


def _readable(files: Mapping[str, bytes], faults: list[str]) -> Iterator[Submission]:
    found = [(name, data) for name, data in files.items() if _is_work(name, data)]
    too_many = "The submission has more than {} notebooks and scripts. Hand in only this one's."
    limits.require_within(len(found), limits.WORKS, too_many)
    allowance = Allowance()
    # Smallest first, so that one huge helper cannot use up what the work itself needs.
    for name, data in sorted(found, key=lambda file: len(file[1])):
        if name.endswith("__init__.py"):  # Often empty, and never the work.
            continue
        try:
            if is_notebook(name, data):
                yield read_notebook(name, data)
            else:
                yield read_script(name, data, allowance)
        except UnreadableError as fault:
            faults.append(f"{PurePosixPath(name).name[:200]}: {fault}")


def _is_work(name: str, data: bytes) -> bool:
    return is_notebook(name, data) or is_script(name, data)


def _why_nothing(files: Mapping[str, bytes]) -> str:
    if not files:
        return f"The submission holds no files, or only hidden ones. {_REMEDY}"
    shown = ", ".join(PurePosixPath(name).name[:80] for name in list(files)[:5])
    kinds = {PurePosixPath(name).suffix[1:].upper() for name in files}
    if kinds <= {"PDF", "HTML"}:
        return f"Only {' and '.join(sorted(kinds))} came ({shown}), which cannot be run. {_REMEDY}"
    return f"There is no notebook or script among the files ({shown}). {_REMEDY}"


def _may_be_needed(name: str, data: bytes) -> bool:
    unneeded = ATTACHMENT.search(name) or _NOT_NEEDED.search(name) or is_notebook(name, data)
    return not unneeded and len(name.encode()) <= limits.PATH_BYTES


def _seen_from(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Paths as the notebook sees them. A file from outside its folder is put beside it."""
    placed: dict[PurePosixPath, bytes] = {}
    paths = {PurePosixPath(name): data for name, data in files.items()}
    folders: set[PurePosixPath] = set()
    for path in sorted(paths, key=lambda path: not path.is_relative_to(folder)):
        place = path.relative_to(folder if path.is_relative_to(folder) else path.parent)
        # One name cannot be both a file and a folder where these are written out.
        if place not in folders and not any(part in placed for part in (place, *place.parents)):
            placed[place] = paths[path]
            folders.update(place.parents)
    return {str(place): data for place, data in placed.items()}


def _flattened(files: Mapping[str, bytes]) -> dict[str, bytes]:
    flat: dict[str, bytes] = {}
    for path, data in files.items():
        name = PurePosixPath(path).name
        while name in flat:
            name = f"{len(flat)}-{name}"
        flat[name] = data
    return flat
