"""All that turns a batch's results into grades: the roster, the marks and the slip days."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from graders.batch.folder import Folder
from graders.batch.marking import Marking
from graders.batch.slip_days import SlipDays
from graders.course.outline import Outline
from graders.grading.result import Result
from graders.grading.roster import Roster, alias
from graders.grading.submission import Origin
from graders.policy import DAYS_LATE, Grade, extension_for, grade_of, lateness
from graders.policy.seats import Seat, by_alias, seats_for


class Register:
    def __init__(
        self, outline: Outline, folder: Folder, origins: Sequence[Origin], roster: Roster | None
    ) -> None:
        self.outline = outline
        self.seats = seats_for(origins, roster)
        self.marking = Marking(outline, folder, self.seats)
        self.slip_days = SlipDays(outline, folder.root.resolve().name)
        self.seats_of: dict[str, list[Seat]] = defaultdict(list)
        for seat in self.seats:
            if not seat.missing:
                self.seats_of[seat.origin.student].append(seat)
        named = by_alias(self.seats) if outline.spec.extensions else {}
        self._extended = {name: named.get(alias(name), []) for name in outline.spec.extensions}
        self._shared = dict(self._shared_extensions())
        # Only a roster shows that there is no such student, and so that a name may be mistyped.
        self._unclaimed = [name for name, seats in self._extended.items() if roster and not seats]

    def _shared_extensions(self) -> Iterator[tuple[Seat, str]]:
        for name, seats in self._extended.items():
            keys = sorted({seat.origin.student for seat in seats})
            if len(keys) > 1:
                hold = f"The extension for `{name}` could be for {' or '.join(keys[:5])}."
                yield from ((seat, hold) for seat in seats)

    def grade(self, seat: Seat, result: Result) -> Grade:
        result = result.model_copy(update={"origin": seat.origin})  # The roster may add the time.
        marks = self.marking.marks.get(seat, [])
        said = grade_of(self.outline, result, marks).marks.get(DAYS_LATE) if marks else None
        judge_lateness = partial(
            lateness,
            self.outline,
            seat.origin,
            extension=extension_for(self.outline, seat.aliases),
            days=int(said.total) if said else None,
        )
        late = judge_lateness(slip_days_spent=self.slip_days.spent_before(seat))
        if not seat.missing:
            # What it would spend of a full allowance, so that the record rests on no other.
            days = 0 if result.status == "unreadable" else judge_lateness().slip_days
            self.slip_days.ask(seat, days, timed=late.days is not None)
        holds = [*self.marking.faults.get(seat, ()), self._shared.get(seat, "")]
        holds.append(seat.doubt if seat.row is None else "")
        if late.days and self._unclaimed and not said:
            holds.append(f"It is late, and the extension for `{self._unclaimed[0]}` may be theirs.")
        return grade_of(self.outline, result, marks, late, seat.person).held(*filter(None, holds))

    def warnings(self) -> Iterator[str]:
        yield from self.marking.warnings
        # The rest of such a group is placed, and its grades stand.
        for student, (seat, *_) in self.seats_of.items():
            if seat.doubt and seat.row is not None:
                yield f"{student}: {seat.doubt}"
        for name, seats in self._extended.items():
            if not seats:
                yield f"The extension for `{name}` matches no one here."
        origins = [seats[0].origin for seats in self.seats_of.values()]
        untimed = sum(not origin.submitted_at and origin.late is None for origin in origins)
        if self.outline.due and untimed:
            share = f"{untimed} of {len(origins)}"
            yield f"Lateness was not judged where there is no submission time: {share}."
