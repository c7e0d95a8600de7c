"""Start the sandbox for a batch. Light to import, so its warm-up overlaps the judge's own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from graders.course.course import Course
from graders.errors import UnreadableError
from graders.intake import Upload
from graders.sandbox import Sandbox

_SAMPLE = 20
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from ([\w.]+) import \(?([\w, ]+)|import ([\w., ]+))")


def start_sandbox(course: Course, uploads: Sequence[Upload], private: Iterable[Path]) -> Sandbox:
    """Warm up what a sample of the class imports. Anything else loads when it is used."""
    modules: set[str] = set()
    for upload in uploads[:: max(1, len(uploads) // _SAMPLE)]:
        with suppress(UnreadableError):
            for cell in upload.read().cells:
                modules.update(imported_by(cell.source) if cell.kind == "code" else ())
    return Sandbox(course.settings.packages, [*course.secrets, *private], sorted(modules))


def imported_by(code: str) -> Iterator[str]:
    """Names that may be modules: `from scipy import stats` gives scipy and scipy.stats."""
    for package, members, modules in _IMPORT.findall(code):
        names = [name.split()[0] for name in (members or modules).split(",") if name.strip()]
        yield from [package, *(f"{package}.{name}" for name in names)] if package else names
