"""Each assignment runs from a copy of the course in the database.

So a half-made edit breaks nothing, a class is graded by one version, and workers need no disk
in common.
"""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from django.conf import settings

from graders.batch.inputs import course_inputs
from graders.course.course import Course
from graders.course.outline import Outline, load_outline
from graders.files import zipped
from graders.grading.result import fingerprint
from graders.service.models import Offering, Snapshot

if TYPE_CHECKING:
    from graders.course.release import Release

_PARTS = ("grader.yml", "assignments/**/*", "solutions/**/*", "releases/**/*")


def course_files(root: Path, *more: str) -> Iterator[tuple[str, bytes]]:
    for path in sorted(
        path for part in (*_PARTS, *more) for path in root.glob(part) if path.is_file()
    ):
        name = path.relative_to(root).as_posix()
        if "/." not in name and "__pycache__" not in name:
            yield name, path.read_bytes()


def take_snapshot(offering: Offering) -> None:
    """Point `offering`, unsaved, at a new copy. Raises at any fault of the author's."""
    from graders.course.assignment import load_assignment
    from graders.course.guessable import guessable
    from graders.course.release import current_release, saved_ids

    assignment = load_assignment(Course.load(settings.COURSE), offering.name)
    release = current_release(assignment)
    release.prepare()
    if not saved_ids(assignment):
        release.save()
    packed = zipped(dict(course_files(settings.COURSE)))
    digest = fingerprint(packed)
    Snapshot.objects.get_or_create(digest=digest, defaults={"archive": packed})
    offering.snapshot_id, offering.withheld = digest, guessable(release)


def unpacked(digest: str) -> Course:
    folder: Path = settings.DATA / "courses" / digest
    if not folder.exists():
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=folder.parent))
        with zipfile.ZipFile(io.BytesIO(Snapshot.objects.get(pk=digest).archive)) as archive:
            archive.extractall(partial)
        with suppress(OSError):  # Another process got there first.
            partial.rename(folder)
        shutil.rmtree(partial, ignore_errors=True)
    return Course.load(folder)


def outline_of(offering: Offering) -> Outline:
    return _outline(offering.snapshot_id, offering.name)


@lru_cache(maxsize=128)
def _outline(digest: str, name: str) -> Outline:
    return load_outline(unpacked(digest), name)


@lru_cache(maxsize=16)
def release_of(digest: str, name: str) -> "Release":
    from graders.course.assignment import load_assignment
    from graders.course.release import current_release

    return current_release(load_assignment(unpacked(digest), name))


def edits_to(offering: Offering) -> Literal["", "dates", "grading"]:
    """How the course's folder now differs from the copy that this assignment runs from."""
    pair = outline_of(offering), load_outline(Course.load(settings.COURSE), offering.name)
    grading = [(course_inputs(each), each.spec.drop, each.spec.free) for each in pair]
    dates = [(each.spec, each.course.settings.late) for each in pair]
    return "grading" if grading[0] != grading[1] else "dates" if dates[0] != dates[1] else ""
