"""All that turns a batch's results into grades: the roster, the marks and the slip days."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from graders.batch.folder import Folder
from graders.batch.marking import Marking
from graders.batch.slip_days import SlipDays
from graders.course.outline import Outline
from graders.grading.result import Result
from graders.grading.roster import Roster
from graders.grading.submission import Origin
from graders.policy import DAYS_LATE, Grade, extension_for, grade_of, lateness
from graders.policy.late import alias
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
        grade = grade_of(self.outline, result, marks, late, seat.person)
        grade = grade.held(*self.marking.faults.get(seat, ()))
        return grade.held(seat.doubt) if seat.row is None and seat.doubt else grade

    def warnings(self) -> Iterator[str]:
        yield from self.marking.warnings
        # The rest of such a group is placed, and its grades stand.
        for student, (seat, *_) in self.seats_of.items():
            if seat.doubt and seat.row is not None:
                yield f"{student}: {seat.doubt}"
        named = by_alias(self.seats) if self.outline.spec.extensions else {}
        for name in self.outline.spec.extensions:
            keys = sorted({seat.origin.student for seat in named.get(alias(name), ())})
            if len(keys) != 1:
                fits = f"went to each of {', '.join(keys)}" if keys else "matches no one here"
                yield f"The extension for `{name}` {fits}."
        origins = [seats[0].origin for seats in self.seats_of.values()]
        untimed = sum(not origin.submitted_at and origin.late is None for origin in origins)
        if self.outline.due and untimed:
            share = f"{untimed} of {len(origins)}"
            yield f"Lateness was not judged where there is no submission time: {share}."
