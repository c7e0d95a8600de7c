"""Which attempt counts for each student, and the grade that the policy makes of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar

from django.core.cache import cache
from django.db.models import Case, Count, Max, Q, QuerySet, Sum, When, Window
from django.db.models.functions import RowNumber

from graders import policy
from graders.grading.result import Result, fingerprint
from graders.grading.submission import Origin
from graders.policy import DAYS_LATE, FINAL, Grade, Lateness, grade_of, lateness
from graders.service.models import (
    Attempt,
    Change,
    Extension,
    Mark,
    Member,
    Offering,
    OfStudent,
    Outcome,
)
from graders.service.snapshots import outline_of

Row = TypeVar("Row", bound=OfStudent)
_FEW = 200


class Entry(NamedTuple):
    """As much of an attempt as it takes to choose one."""

    at: datetime
    pk: int
    status: str
    score: float
    timed: bool
    late: bool | None


@dataclass
class Standings:
    """Some students in one assignment, read in a few queries however many they are."""

    offering: Offering
    members: Sequence[Member]
    discreet: bool = False  # For a student: which attempt is best would reveal withheld scores.
    spent: Counter[int] | None = None  # Each student's slip days on earlier work, if it is known.

    def __post_init__(self) -> None:
        self.outline = outline_of(self.offering)
        hidden = self.discreet and not self.offering.published
        self._best = self.offering.counts == "best" and not hidden

    def _rows(self, model: type[Row]) -> QuerySet[Row]:
        rows = model._default_manager.filter(offering=self.offering)
        return rows.filter(member__in=self.members) if len(self.members) <= _FEW else rows

    @cached_property
    def extensions(self) -> dict[int, datetime]:
        # In the due time's zone, on whose wall clock late days end.
        zone = self.outline.due.tzinfo if self.outline.due else None
        return {row.member_id: row.due.astimezone(zone) for row in self._rows(Extension)}

    @cached_property
    def _days_set(self) -> dict[int, Mark]:
        return {mark.member_id: mark for mark in self._rows(Mark).filter(problem=DAYS_LATE)}

    @cached_property
    def _spent_before(self) -> Counter[int]:
        if self.spent is not None or not self.outline.course.settings.late.slip_days:
            return self.spent or Counter()
        earlier = list(takewhile(lambda other: other != self.offering, by_due_time()))
        count = partial(self._spent_on, earlier)
        if self.discreet or len(self.members) <= _FEW:
            return count()
        # For a whole class this takes longer than the rest of a page, and seldom changes.
        return cache.get_or_set(_state_of(earlier, self.members), count) or Counter()

    def _spent_on(self, offerings: list[Offering]) -> Counter[int]:
        spent: Counter[int] = Counter()
        for offering in offerings:
            allowed = outline_of(offering).course.settings.late.slip_days
            able = [member for member in self.members if spent[member.pk] < allowed]
            standings = Standings(offering, able, self.discreet, spent.copy())
            for member in standings._maybe_late():
                spent[member.pk] += standings.counted(member)[1].slip_days
        return spent

    @cached_property
    def _earliest_due(self) -> datetime | None:
        outline = self.outline
        given = (due for due in outline.spec.extensions.values() if isinstance(due, datetime))
        placed = (outline.late.placed(due, like=outline.due) for due in given)
        dues = [outline.due, *self.extensions.values(), *placed]
        return min((due for due in dues if due and due.tzinfo), default=None)

    def _maybe_late(self) -> list[Member]:
        late = self._rows(Attempt).filter(self._is_late).values_list("member", flat=True)
        found = {*late.distinct(), *self._days_set}
        return [member for member in self.members if member.pk in found]

    @property
    def _is_late(self) -> Q:
        return Q(late=True) | (Q(at__gt=self._earliest_due) if self._earliest_due else Q())

    @cached_property
    def _entries(self) -> dict[int, list[Entry]]:
        """Of a student's attempts in good time only one can count, so only it is fetched."""
        apart = Case(When(self._is_late, then="pk"))
        order = ["-score", "-at", "-pk"] if self._best else ["-at", "-pk"]
        rank = Window(RowNumber(), partition_by=["member", "status", apart], order_by=order)
        rows = self._rows(Attempt).annotate(rank=rank).filter(rank=1)
        entries = defaultdict(list)
        for member, *fields in rows.values_list("member", *Entry._fields):
            entries[member].append(Entry(*fields))
        return entries

    def due(self, member: Member) -> datetime | None:
        own = self.extensions.get(member.pk)
        return lateness(self.outline, member.origin(), member.person, extension=own).due

    def lateness(self, member: Member, entry: Entry | Attempt | None) -> Lateness:
        said = self._days_set.get(member.pk)
        return lateness(
            self.outline,
            _origin(member, entry),
            member.person,
            slip_days_spent=self._spent_before[member.pk],
            extension=self.extensions.get(member.pk),
            days=int(said.points[0]) if said and entry and _is_later(said, entry.at) else None,
        )

    def counted(self, member: Member) -> tuple[Entry | None, Lateness]:
        """Neither what could not be graded nor what is too late to score displaces good work."""

        def merit(entry: Entry, percent_off: float | None = 0) -> tuple[Any, ...]:
            kept = 100 - (percent_off or 0)
            points = round(entry.score * kept, 6) if self._best else 0
            return entry.status == "graded", entry.status != "unreadable", kept > 0, points, entry

        chosen, late = None, Lateness()
        for entry in sorted(self._entries[member.pk], key=merit, reverse=True):
            if chosen and merit(chosen, late.percent) > merit(entry):
                break  # Even with nothing off, none of the rest could win.
            own = self.lateness(member, entry)
            if not chosen or merit(entry, own.percent) > merit(chosen, late.percent):
                chosen, late = entry, own
        is_usable = chosen and chosen.status != "unreadable"
        return chosen, late if is_usable else replace(self.lateness(member, None), note="")

    def grades(self) -> Iterator[tuple[Member, Entry | None, Grade]]:
        marks, doubts = marks_by_student(self._rows(Mark)), self._doubts()
        for member, entry, late, result in self._results():
            own = marks[member.pk]
            if entry and not _is_later(self._days_set.get(member.pk), entry.at):
                own.pop(DAYS_LATE, None)
            grade = grade_of(self.outline, result, own.values(), late, member.person)
            if entry and result.status == "graded":
                holds = (why for at, why in doubts[member.pk] if self._best or at >= entry.at)
                grade = grade.held(*holds)
            elif entry and entry.status == "error" and FINAL in own and not doubts[member.pk]:
                grade = replace(grade, marks={FINAL: own[FINAL]})
            yield member, entry, grade

    def _doubts(self) -> dict[int, list[tuple[datetime, str]]]:
        """Each student's attempts that have no sure result: when the last came, and why not."""
        finals = {mark.member_id: mark for mark in self._rows(Mark).filter(problem=FINAL)}
        unsettled = self._rows(Attempt).filter(Q(queued__isnull=False) | ~Q(trouble=""))
        doubts = defaultdict(list)
        for pk, trouble, at in unsettled.values_list("member", "trouble").annotate(Max("at")):
            if not trouble:
                doubts[pk].append((at, "An attempt is waiting to be graded."))
            elif not _is_later(finals.get(pk), at):
                doubts[pk].append((at, f"An attempt could not be graded: {trouble}"))
        return doubts

    def _results(self) -> Iterator[tuple[Member, Entry | None, Lateness, Result]]:
        for start in range(0, len(self.members), _FEW):
            chosen = [(m, *self.counted(m)) for m in self.members[start : start + _FEW]]
            wanted = [entry.pk for _, entry, _ in chosen if entry]
            saved = dict(Outcome.objects.filter(pk__in=wanted).values_list("pk", "json"))
            for member, entry, late in chosen:
                origin, name = _origin(member, entry), self.offering.name
                if not entry:
                    result = Result(assignment=name, origin=origin, status="missing")
                elif entry.status == "waiting":
                    reason = "In the queue."
                    result = Result(assignment=name, origin=origin, status="error", reason=reason)
                else:
                    result = Result.model_validate_json(saved[entry.pk])
                    result = result.model_copy(update={"origin": origin})
                yield member, entry, late, result


def marks_by_student(marks: QuerySet[Mark]) -> dict[int, dict[str, policy.Mark]]:
    found: dict[int, dict[str, policy.Mark]] = defaultdict(dict)
    columns = ("member", "problem", "points", "comment", "version")
    for member, problem, points, comment, version in marks.values_list(*columns):
        found[member][problem] = policy.Mark(problem, tuple(points), comment, version)
    return found


def _state_of(offerings: list[Offering], members: Sequence[Member]) -> str:
    """Changes with their grades: each upload adds a row, and each result and edit is counted."""
    attempts = Attempt.objects.filter(offering__in=offerings)
    totals = attempts.aggregate(Count("pk"), Sum("times_recorded"))
    edits = Change.objects.filter(offering__in=offerings).count()
    rules = [(offering.pk, offering.snapshot_id, offering.counts) for offering in offerings]
    return fingerprint(repr((totals, edits, rules, [(m.pk, m.person) for m in members])))


def _origin(member: Member, entry: Entry | Attempt | None) -> Origin:
    sent = entry.at if entry and entry.timed else None
    return member.origin(sent, entry.late if entry else None)


def _is_later(mark: Mark | None, sent: datetime) -> bool:
    """What staff say of lateness, or of an error, is about the attempts that had come by then."""
    return mark is not None and mark.at >= sent


def by_due_time() -> list[Offering]:
    """Slip days are spent in this order. Assignments with no due time come last."""

    def place(offering: Offering) -> tuple[float, str]:
        due = outline_of(offering).due
        return due.timestamp() if due else float("inf"), offering.name

    return sorted(Offering.objects.all(), key=place)


def course_scores(members: Sequence[Member]) -> dict[str, list[float | None]]:
    """Each assignment's settled scores, in the order of `members`."""
    scores: dict[str, list[float | None]] = {}
    spent: Counter[int] = Counter()
    for offering in by_due_time():
        scores[offering.name] = []
        for member, _, grade in Standings(offering, members, spent=spent.copy()).grades():
            scores[offering.name].append(grade.settled)
            spent[member.pk] += grade.late.slip_days
    return scores


def slip_days_left(member: Member) -> int | None:
    """None where the course gives none."""
    dated = [offering for offering in by_due_time() if outline_of(offering).due]
    if not dated or not outline_of(dated[-1]).course.settings.late.slip_days:
        return None
    return Standings(dated[-1], [member], discreet=True).counted(member)[1].slip_days_left
