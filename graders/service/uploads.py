"""Files become attempts. The files and their row are committed together, before any receipt."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from django.db.models import Sum
from django.utils import timezone

from graders.errors import GraderError
from graders.grading.result import fingerprint
from graders.grading.roster import match_roster
from graders.intake import Upload, find_uploads, limits
from graders.intake.entries import Entry, is_clutter, tidy
from graders.intake.reading import load
from graders.service.models import UPLOADS_A_DAY, Attempt, Change, File, Member, Offering
from graders.service.people import class_roster
from graders.service.snapshots import outline_of

Files = list[tuple[str, bytes]]

_DAY, _DOUBLE_CLICK = timedelta(days=1), timedelta(seconds=10)
_BYTES_A_DAY = 1_000 * limits.MB


@dataclass(frozen=True)
class Allowance:
    left: int
    renews: datetime | None = None  # When there are none left.


def allowance(offering: Offering, member: Member) -> Allowance:
    """Over the last 24 hours. What could not be graded uses no attempt, short of a flood."""
    since = timezone.now() - _DAY
    own = Attempt.objects.filter(offering=offering, member=member, by_staff=False, at__gt=since)
    recent = list(own.order_by("-at").values_list("at", "status"))
    used = [at for at, status in recent if status in ("waiting", "graded")]
    if len(used) >= offering.attempts_a_day:
        return Allowance(0, used[offering.attempts_a_day - 1] + _DAY)
    if recent and (
        len(recent) >= UPLOADS_A_DAY or own.aggregate(size=Sum("size"))["size"] >= _BYTES_A_DAY
    ):
        return Allowance(0, recent[-1][0] + _DAY)
    return Allowance(offering.attempts_a_day - len(used))


def receive(offering: Offering, member: Member, files: Files) -> Attempt:
    now = timezone.now()  # Waiting for the database makes no one late.
    attempt = _attempt(files, offering=offering, member=member, at=now)
    with offering.locked():
        last = Attempt.objects.filter(offering=offering, member=member).order_by("at").last()
        is_fresh = last and (last.status == "waiting" or now - last.at < _DOUBLE_CLICK)
        if last and is_fresh and last.digest == attempt.digest:
            return last
        if not allowance(offering, member).left:
            raise GraderError("You have no attempts left for now, so that file was not handed in.")
        return _store(attempt, files)


def receive_batch(offering: Offering, paths: list[Path], who: Member) -> tuple[int, list[str]]:
    """How many attempts were added, and a sentence on each submission that was left out."""
    uploads = find_uploads(paths)
    matching = match_roster(class_roster(), [upload.origin for upload in uploads])
    added, faults = 0, [*matching.unmatched.values(), *matching.ambiguous.values()]
    for upload in uploads:
        for student in matching.matched.get(upload.origin.student, ()):
            try:
                added += _add_for(offering, Member.objects.get(pk=student.row), upload, who)
            except GraderError as fault:
                faults.append(f"{upload.origin.student}: {fault}")
    return added, faults


def _add_for(offering: Offering, member: Member, upload: Upload, who: Member) -> bool:
    files, outline = list(load(upload.entries, limits.Allowance())), outline_of(offering)
    sent = upload.origin.submitted_at
    at = outline.late.placed(sent, like=outline.due or timezone.now()) if sent else timezone.now()
    own = {"offering": offering, "member": member}
    attempt = _attempt(
        files, **own, at=at, timed=bool(sent), late=upload.origin.late, by_staff=True
    )
    with offering.locked():
        earlier = Attempt.objects.filter(**own, by_staff=True).order_by("pk")
        same = earlier.filter(digest=attempt.digest, late=attempt.late)
        if repeated := (same.filter(at=at) if sent else same).last():
            if sent or repeated == earlier.last():
                return False
            # With no times, an old download looks the same as a student who went back.
            raise GraderError(f"It repeats receipt {repeated.pk}, which later work replaced.")
        what = f"Uploaded receipt {_store(attempt, files).pk}"
        Change.objects.create(**own, who=who, what=what, why="Part of a batch")
    return True


def _attempt(files: Files, **fields: object) -> Attempt:
    digest = fingerprint(*(part for file in files for part in file))
    return Attempt(digest=digest, size=sum(len(data) for _, data in files), **fields)


def _store(attempt: Attempt, files: Files) -> Attempt:
    attempt.save()
    for name, data in files:
        printable = "".join(filter(str.isprintable, name))
        File.objects.create(attempt=attempt, name=tidy(printable), data=data)
    return attempt


def upload_of(attempt: Attempt) -> Upload:
    files = File.objects.filter(attempt=attempt).order_by("pk").values_list("name", "data")
    kept = ((name, Entry(bytes(data), len(data))) for name, data in files if not is_clutter(name))
    return Upload(attempt.member.origin(attempt.at), tuple(kept))
