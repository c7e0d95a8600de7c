"""Which attempt counts for each student, and the grade that the policy makes of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from django.db.models import Case, Max, Q, QuerySet, When, Window
from django.db.models.functions import RowNumber

from graders.grading.result import Result
from graders.policy import DAYS_LATE, Grade, Lateness, grade_of, lateness
from graders.service.models import Attempt, Extension, Mark, Member, Offering, OfStudent, Outcome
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
    # For a student's own count of slip days. Which attempt is best would reveal hidden scores.
    discreet: bool = False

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
    def _spent_before(self) -> dict[int, int]:
        spent: dict[int, int] = defaultdict(int)
        if self.outline.due and self.outline.course.settings.late.slip_days:
            for offering in by_due_time():
                if offering.pk == self.offering.pk:
                    break
                earlier = Standings(offering, self.members, self.discreet)
                earlier._spent_before = spent
                for member in earlier.maybe_late():
                    spent[member.pk] += earlier.counted(member)[1].slip_days
        return spent

    @cached_property
    def _earliest_due(self) -> datetime | None:
        outline = self.outline
        given = (due for due in outline.spec.extensions.values() if isinstance(due, datetime))
        placed = (outline.late.placed(due, like=outline.due) for due in given)
        dues = [outline.due, *self.extensions.values(), *placed]
        return min((due for due in dues if due and due.tzinfo), default=None)

    def maybe_late(self) -> list[Member]:
        late = self._rows(Attempt).filter(self._is_late).values_list("member", flat=True)
        found = {*late.distinct(), *self._days_set}
        self.members = [member for member in self.members if member.pk in found]
        return self.members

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
        sent = entry.at if entry and entry.timed else None
        said = self._days_set.get(member.pk)
        return lateness(
            self.outline,
            member.origin(sent, entry.late if entry else None),
            member.person,
            slip_days_spent=self._spent_before[member.pk],
            extension=self.extensions.get(member.pk),
            days=int(said.points[0]) if said and entry and entry.at <= said.at else None,
        )

    def counted(self, member: Member) -> tuple[Entry | None, Lateness]:
        """Neither what could not be graded nor what is too late to score displaces good work."""

        def merit(pair: tuple[Entry, Lateness]) -> Any:
            entry, kept = pair[0], 100 - (pair[1].percent or 0)
            points = round(entry.score * kept, 6) if self._best else 0
            return entry.status == "graded", entry.status != "unreadable", kept > 0, points, entry

        pairs = [(entry, self.lateness(member, entry)) for entry in self._entries[member.pk]]
        entry, late = max(pairs, key=merit) if pairs else (None, None)
        usable = entry and entry.status != "unreadable"
        return entry, late if late and usable else self.lateness(member, None)

    def grades(self) -> Iterator[tuple[Member, Entry | None, Grade]]:
        marks, doubts = defaultdict(list), defaultdict(list)
        for mark in self._rows(Mark):
            marks[mark.member_id].append(mark.plain)
        unsettled = self._rows(Attempt).filter(Q(queued__isnull=False) | ~Q(trouble=""))
        for pk, trouble, at in unsettled.values_list("member", "trouble").annotate(Max("at")):
            said = f"An attempt could not be graded: {trouble}"
            doubts[pk].append((at, said if trouble else "An attempt is waiting to be graded."))
        for member, entry, late, result in self._results():
            # Days late that staff set before this attempt came do not apply to it.
            days = self._days_set.get(member.pk)
            spent = DAYS_LATE if days and entry and entry.at > days.at else None
            in_force = (mark for mark in marks[member.pk] if mark.problem != spent)
            grade = grade_of(self.outline, result, in_force, late, member.person)
            holds = [
                why for at, why in doubts[member.pk] if self._best or not entry or at >= entry.at
            ]
            yield member, entry, grade.held(*holds) if result.status == "graded" else grade

    def _results(self) -> Iterator[tuple[Member, Entry | None, Lateness, Result]]:
        for start in range(0, len(self.members), _FEW):
            chosen = [(m, *self.counted(m)) for m in self.members[start : start + _FEW]]
            wanted = [entry.pk for _, entry, _ in chosen if entry]
            saved = dict(Outcome.objects.filter(pk__in=wanted).values_list("pk", "json"))
            for member, entry, late in chosen:
                result = Result(
                    assignment=self.offering.name, origin=member.origin(), status="missing"
                )
                if entry and entry.pk in saved:
                    own = member.origin(entry.at if entry.timed else None, entry.late)
                    result = Result.model_validate_json(saved[entry.pk])
                    result = result.model_copy(update={"origin": own})
                elif entry:
                    result = result.model_copy(
                        update={"status": "error", "reason": "In the queue."}
                    )
                yield member, entry, late, result


def by_due_time() -> list[Offering]:
    """Slip days are spent in this order. Assignments with no due time come last."""

    def place(offering: Offering) -> tuple[float, str]:
        due = outline_of(offering).due
        return due.timestamp() if due else float("inf"), offering.name

    return sorted(Offering.objects.all(), key=place)


def slip_days_left(member: Member) -> int | None:
    """None where the course gives none."""
    dated = [offering for offering in by_due_time() if outline_of(offering).due]
    if not dated or not outline_of(dated[-1]).course.settings.late.slip_days:
        return None
    return Standings(dated[-1], [member], discreet=True).counted(member)[1].slip_days_left
