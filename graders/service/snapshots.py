"""Each assignment runs from a copy of the course in the database.

So a half-made edit breaks nothing, a class is graded by one version, and workers need no disk
in common.
"""

import glob
import io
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
from graders.files import write_whole, zipped
from graders.grading.result import fingerprint
from graders.service.models import Offering, Snapshot

if TYPE_CHECKING:
    from graders.course.release import Release

# grader.yml is last, so that a folder is a course only once the rest has been written to it.
_PARTS = ("assignments/**", "solutions/**", "releases/**", "grader.yml")


def course_files(root: Path, *more: str) -> Iterator[tuple[str, bytes]]:
    for part in (*more, *_PARTS):
        # Unlike Path.glob, this follows a link to a folder, and leaves hidden files out.
        for name in sorted(glob.glob(part, root_dir=root, recursive=True)):  # noqa: PTH207
            if (root / name).is_file() and "__pycache__" not in name:
                yield name, (root / name).read_bytes()


def take_snapshot(name: str) -> tuple[str, list[str]]:
    """A new copy's digest, and the problems to withhold. Raises at any fault of the author's."""
    from graders.course.guessable import guessable
    from graders.course.release import saved_ids

    release = load_release(Course.load(settings.COURSE), name)
    release.prepare()
    if not saved_ids(release.assignment):
        release.save()
    packed = zipped(dict(course_files(settings.COURSE)))
    digest = fingerprint(packed)
    Snapshot.objects.get_or_create(digest=digest, defaults={"archive": packed})
    # From the copy, since the folder may have been edited while it was being checked.
    return digest, guessable(load_release(unpacked(digest), name))


def load_release(course: Course, name: str) -> "Release":
    from graders.course.assignment import load_assignment
    from graders.course.release import current_release

    return current_release(load_assignment(course, name))


def unpacked(digest: str) -> Course:
    folder: Path = settings.DATA / "courses" / digest
    if not folder.exists():
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        archive = zipfile.ZipFile(io.BytesIO(Snapshot.objects.get(pk=digest).archive))
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            for name in archive.namelist():
                write_whole(Path(scratch, digest, name), archive.read(name), durable=True)
            with suppress(OSError):  # Another process got there first.
                Path(scratch, digest).rename(folder)
    return Course.load(folder)


def outline_of(offering: Offering) -> Outline:
    return _outline(offering.snapshot_id, offering.name)


@lru_cache(maxsize=128)
def _outline(digest: str, name: str) -> Outline:
    return load_outline(unpacked(digest), name)


def difference(*pair: Outline) -> Literal["", "dates", "grading"]:
    """What was edited between two copies of an assignment."""
    grading = [(course_inputs(each), each.spec.drop, each.spec.free) for each in pair]
    dates = [(each.spec, each.course.settings.late) for each in pair]
    return "grading" if grading[0] != grading[1] else "dates" if dates[0] != dates[1] else ""
