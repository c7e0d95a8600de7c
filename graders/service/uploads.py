"""Files become attempts. The files and their row are committed together, before any receipt."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from graders.errors import GraderError, UnreadableError
from graders.grading.result import fingerprint
from graders.grading.roster import match_roster
from graders.intake import Upload, find_uploads, limits
from graders.intake.entries import Entry, is_clutter, tidy
from graders.intake.reading import load
from graders.service.models import UPLOADS_A_DAY, Attempt, Change, File, Member, Offering
from graders.service.people import class_roster
from graders.service.snapshots import outline_of

Files = list[tuple[str, bytes]]

_DAY = timedelta(days=1)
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
    with transaction.atomic():
        Member.objects.select_for_update().get(pk=member.pk)  # Two uploads at once count as two.
        earlier = Attempt.objects.filter(offering=offering, member=member).order_by("at").last()
        if earlier and earlier.status == "waiting" and earlier.digest == _digest(files):
            return earlier  # A double click.
        if not allowance(offering, member).left:
            raise GraderError("You have no attempts left for now, so that file was not handed in.")
        return _store(Attempt(offering=offering, member=member, at=now), files)


def receive_batch(offering: Offering, paths: list[Path], who: Member) -> tuple[int, list[str]]:
    """How many attempts were added, and a sentence on each submission that was left out."""
    uploads = find_uploads(paths)
    matching = match_roster(class_roster(), [upload.origin for upload in uploads])
    added, faults = 0, [*matching.unmatched.values(), *matching.ambiguous.values()]
    for upload in uploads:
        for student in matching.matched.get(upload.origin.student, ()):
            try:
                added += _add_for(offering, Member.objects.get(pk=student.row), upload, who)
            except UnreadableError as fault:
                faults.append(f"{upload.origin.student}: {fault}")
    return added, faults


def _add_for(offering: Offering, member: Member, upload: Upload, who: Member) -> bool:
    files, outline = list(load(upload.entries, limits.Allowance())), outline_of(offering)
    sent = upload.origin.submitted_at
    at = outline.late.placed(sent, like=outline.due or timezone.now()) if sent else timezone.now()
    own = {"offering": offering, "member": member}
    with transaction.atomic():
        if Attempt.objects.filter(**own, digest=_digest(files), by_staff=True).exists():
            return False
        attempt = Attempt(**own, at=at, timed=bool(sent), late=upload.origin.late, by_staff=True)
        what = f"Uploaded receipt {_store(attempt, files).pk}"
        Change.objects.create(**own, who=who, what=what, why="Part of a batch")
    return True


def _digest(files: Files) -> str:
    return fingerprint(*(part for file in files for part in file))


def _store(attempt: Attempt, files: Files) -> Attempt:
    attempt.digest, attempt.size = _digest(files), sum(len(data) for _, data in files)
    attempt.save()
    for name, data in files:
        printable = "".join(filter(str.isprintable, name))
        File.objects.create(attempt=attempt, name=tidy(printable), data=data)
    return attempt


def upload_of(attempt: Attempt) -> Upload:
    files = File.objects.filter(attempt=attempt).order_by("pk").values_list("name", "data")
    kept = ((name, Entry(bytes(data), len(data))) for name, data in files if not is_clutter(name))
    return Upload(attempt.member.origin(attempt.at), tuple(kept))
