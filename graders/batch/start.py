"""Start the sandbox for a batch. Light to import, so its warm-up overlaps the judge's own."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from graders.course.course import Course
from graders.errors import GraderError, UnreadableError
from graders.intake import Upload, find_uploads
from graders.sandbox import Sandbox

_LEAST_SAMPLE, _LONGEST_STRIDE = 60, 10
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from ([\w.]+) import \(?([\w, ]+)|import ([\w., ]+))")


def uploads_in(paths: Sequence[Path], out: Path) -> list[Upload]:
    """If the grades are kept among the submissions, their folder is not a student."""
    uploads, out = find_uploads(paths), out.resolve()
    for path in map(Path.resolve, paths):
        if path == out:
            raise GraderError(f"{out} holds the submissions. Give --out a folder of its own.")
        if out.is_relative_to(path):
            own = out.relative_to(path).parts[0]
            uploads = [u for u in uploads if u.origin.student != own or _has_work_outside(u, out)]
    return uploads


def _has_work_outside(upload: Upload, out: Path) -> bool:
    places = (entry.container for _, entry in upload.entries)
    return any(isinstance(place, Path) and not place.is_relative_to(out) for place in places)


def start_sandbox(
    course: Course, uploads: Sequence[Upload], private: Iterable[Path], deadline: float = math.inf
) -> Sandbox:
    """Warm up what a sample of the class imports. Anything else loads when it is used."""
    modules: set[str] = set()
    stride = min(_LONGEST_STRIDE, len(uploads) // _LEAST_SAMPLE or 1)
    for upload in uploads[::stride]:
        with suppress(UnreadableError):
            for cell in upload.read().cells:
                modules.update(imported_by(cell.source) if cell.kind == "code" else ())
    return Sandbox(course.settings.packages, [*course.secrets, *private], sorted(modules), deadline)


def imported_by(code: str) -> Iterator[str]:
    """Names that may be modules: `from scipy import stats` gives scipy and scipy.stats."""
    for package, members, modules in _IMPORT.findall(code):
        names = [name.split()[0] for name in (members or modules).split(",") if name.strip()]
        yield from [package, *(f"{package}.{name}" for name in names)] if package else names
