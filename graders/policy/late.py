"""How late one student's work is, and what that costs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from graders.course.outline import Outline
from graders.grading.roster import alias
from graders.grading.submission import Origin, Person


@dataclass(frozen=True)
class Lateness:
    days: int | None = None  # Begun since the student's own due time. None: not known.
    slip_days: int = 0  # How many of them slip days paid for.
    slip_days_left: int = 0
    percent: float | None = 0  # Taken off the score. None: it is late, but by no known time.
    due: datetime | None = None
    note: str = ""  # For staff.


def aliases(origin: Origin, person: Person) -> list[str]:
    """What staff may call a student: the row's key, an email, an id or the name."""
    known = (origin.student, person.email, person.student_id, person.system_id, person.name)
    return [alias(text) for text in known if text]


def extension_for(outline: Outline, names: Iterable[str]) -> datetime | int | None:
    """The extension that the YAML gives under any of these aliases."""
    given = {alias(name): extension for name, extension in outline.spec.extensions.items()}
    return next((given[name] for name in names if name in given), None)


def lateness(
    outline: Outline,
    origin: Origin,
    person: Person | None = None,
    *,
    slip_days_spent: int = 0,
    extension: datetime | int | None = None,
    days: int | None = None,
) -> Lateness:
    """`slip_days_spent` sums `Lateness.slip_days` over the assignments that were due earlier.

    `extension` is the student's own due time, or extra days, from outside the YAML. It replaces
    the YAML's. `days` is how late staff say that the work is, whatever its time.
    """
    policy, left = outline.late, max(0, outline.course.settings.late.slip_days - slip_days_spent)
    if extension is None:
        extension = extension_for(outline, aliases(origin, person or Person()))
    due = _own_due(outline, extension)
    if days is None and due and origin.submitted_at:
        sent = policy.placed(origin.submitted_at, like=due)
        days = _days_begun(due, sent, timedelta(minutes=policy.grace_minutes))
    if days is None and due and origin.late is False:
        days = 0
    if days is None:
        return _without_a_time(origin, due, left, policy.has_effect)
    if policy.max_days is not None and days > policy.max_days:
        return Lateness(days, 0, left, 100, due)
    slip = min(days, left) if policy.slip_days else 0
    return Lateness(days, slip, left - slip, min(100, (days - slip) * policy.percent_per_day), due)


def _own_due(outline: Outline, extension: datetime | int | None) -> datetime | None:
    if isinstance(extension, datetime):
        return outline.late.placed(extension, like=outline.due)
    return outline.due and outline.due + timedelta(days=extension or 0)


def _days_begun(due: datetime, sent: datetime, grace: timedelta) -> int:
    """Days end at the due time on the wall clock, so one may last 23 or 25 hours."""
    sent = sent.replace(microsecond=0, second=sent.second if due.second else 0)  # All of 23:59.
    over = sent.astimezone(due.tzinfo).replace(tzinfo=None) - due.replace(tzinfo=None) - grace
    return max(0, math.ceil(over / timedelta(days=1)))


def _without_a_time(origin: Origin, due: datetime | None, left: int, matters: bool) -> Lateness:
    if not due:
        return Lateness(slip_days_left=left)
    if origin.late and matters:
        note = "Marked late, but the download has no time: enter days_late as an override."
        return Lateness(None, 0, left, None, due, note)
    note = "Marked late." if origin.late else "No submission time, so lateness was not judged."
    return Lateness(None, 0, left, 0, due, note)
