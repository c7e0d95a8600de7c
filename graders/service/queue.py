"""What waits to be graded. Any process may die at any point: a lease runs out, a turn is taken."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce, Now

from graders.grading.result import Result
from graders.policy import answer_version
from graders.service.models import AGAIN, Attempt, Change, Member, Offering, Outcome
from graders.service.snapshots import difference, outline_of, take_snapshot


def unclaimed() -> QuerySet[Attempt]:
    free = Q(lease=None) | Q(lease__lt=Now())
    return Attempt.objects.filter(free, queued__isnull=False).order_by("queued", "pk")


def claim() -> Attempt | None:
    while first := unclaimed().values_list("pk", "turn").first():
        pk, turn = first
        row = Attempt.objects.filter(pk=pk, turn=turn)
        if row.update(turn=turn + 1, lease=Now() + settings.LEASE, tries=F("tries") + 1):
            return Attempt.objects.select_related().filter(pk=pk, turn=turn + 1).first()
    return None


def _while_ours(attempt: Attempt) -> QuerySet[Attempt]:
    return Attempt.objects.filter(pk=attempt.pk, turn=attempt.turn)


@contextmanager
def holding(attempt: Attempt) -> Iterator[None]:
    """Renew the lease for as long as the grading takes."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.LEASE.total_seconds() / 4):
            with suppress(Error):
                _while_ours(attempt).update(lease=Now() + settings.LEASE)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()


@transaction.atomic
def record(attempt: Attempt, result: Result, score: float) -> None:
    """Does nothing if the turn has passed on. A failed regrade leaves the earlier result."""
    row = _while_ours(attempt)
    failed = attempt.status == "graded" and result.status != "graded"
    trouble = result.reason.replace("\0", "") if failed or result.status == "error" else ""
    done = {"queued": None, "lease": None, "times_recorded": F("times_recorded") + 1}
    if not row.update(**done, turn=F("turn") + 1, trouble=trouble) or failed:
        return
    written = (name for name, problem in result.problems.items() if problem.rubric)
    to_mark = {name: answer_version(result, name) for name in written}
    Attempt.objects.filter(pk=attempt.pk).update(status=result.status, score=score, to_mark=to_mark)
    Outcome(attempt=attempt, json=result.model_dump_json()).save()
    before = f"{attempt.score:g}" if attempt.status == "graded" else attempt.status
    after = f"{score:g}" if result.status == "graded" else result.status
    if before not in ("waiting", after):
        cause = Change.objects.filter(offering=attempt.offering, is_regrade=True).latest("pk")
        Change.objects.create(
            who=cause.who,
            why=cause.why,
            offering=attempt.offering,
            member=attempt.member,
            what=f"The regrade moved receipt {attempt.pk} from {before} to {after}",
        )


def regrade(offering: Offering, who: Member, why: str) -> str:
    """Adopt the course's present files, and say what follows. New dates alone run nothing."""
    snapshot = take_snapshot(offering.name)
    with offering.locked():
        before = outline_of(offering)
        offering.snapshot_id, offering.withheld = snapshot
        offering.save()
        what = "Applied the new dates"
        if difference(before, outline_of(offering)) != "dates":
            # The new turn voids whatever a worker is now making of the old copy.
            count = Attempt.objects.filter(offering=offering).update(
                queued=Coalesce("queued", AGAIN), turn=F("turn") + 1, lease=None, tries=0
            )
            what = f"Queued every attempt again ({count})"
        Change.objects.create(who=who, offering=offering, what=what, why=why, is_regrade=True)
    return what
