"""Fingerprints of all that a result depends on. A saved result is used only while they hold."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import graders
from graders.course.outline import POLICY_KEYS, Outline
from graders.grading.result import Result, fingerprint
from graders.intake import Upload

Inputs = dict[str, str]

_R_LIBRARIES = ("/usr/lib/R/library", "/usr/lib/R/site-library", "/usr/local/lib/R/site-library")


def course_inputs(outline: Outline) -> Inputs:
    """What the whole class shares. Another assignment's files count if this solution names them."""
    course, name = outline.course, outline.name
    own = course.root / "solutions" / f"{name}.py"
    others = {f"{other}.py" for other in course.assignment_files} - {own.name}
    modules = _files_under(own.parent)
    source = b"".join(path.read_bytes() for path in modules if path.name not in others)
    named = source + repr(outline.spec.data).encode()
    data = _files_under(course.root / "assignments" / "data")
    return {
        "assignment": fingerprint(outline.spec.model_dump_json(exclude=POLICY_KEYS)),
        "solution": _of(p for p in modules if p.name not in others or p.stem.encode() in source),
        "data": _of(path for path in data if os.fsencode(path.stem) in named),
        "releases": _of(_files_under(course.root / "releases" / name)),
        "grader.yml": fingerprint(course.settings.model_dump_json(exclude={"late", "title"})),
        **_program_inputs(),
    }


def upload_inputs(upload: Upload) -> Inputs:
    return {"submission": upload.digest(), "sender or time": fingerprint(repr(upload.origin))}


def waiver_inputs(outline: Outline, result: Result) -> Inputs:
    """Waivers shape a result only where they hid a reference that raised."""
    return {"waivers": fingerprint(*sorted(outline.spec.waived))} if result.unjudged else {}


def changed(before: Inputs, now: Inputs) -> list[str]:
    return [name for name in now if before.get(name) != now[name]]


@cache
def _program_inputs() -> Inputs:
    package = Path(graders.__file__).parent
    code = (path for path in _files_under(package) if not path.is_relative_to(package / "bundled"))
    installed = []
    for folder in sys.path:
        # These names hold the versions, and listing them is far quicker than importlib.metadata.
        with suppress(OSError):
            paths = Path(folder).iterdir()
            installed += [path.name for path in paths if path.suffix in (".dist-info", ".egg-info")]
    installed += (path.name for library in _R_LIBRARIES for path in Path(library).glob("*"))
    return {"grader": _of(code), "packages": fingerprint(sys.version, *sorted(set(installed)))}


def _files_under(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__" and name[0] != "."]
        found += (Path(parent, name) for name in names if name[0] != ".")
    return sorted(path for path in found if path.is_file())


def _of(paths: Iterable[Path]) -> str:
    return fingerprint(*(fingerprint(path.name, path.read_bytes()) for path in paths))
