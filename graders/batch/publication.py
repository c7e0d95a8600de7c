"""Write what staff and students read, one result at a time, and tell what moved."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from graders.batch.folder import Folder, Memory, Published
from graders.batch.inputs import Inputs, changed
from graders.batch.moves import movement, score_of
from graders.batch.register import Register
from graders.files import write_whole, write_zip, writing_whole
from graders.grading.result import Result
from graders.grading.roster import Roster
from graders.policy import Grade
from graders.policy.seats import Seat
from graders.publish.feedback import feedback_page
from graders.publish.grades import Row, grade_row, grades_csv
from graders.publish.lms_gradebook import Column, fill_gradebook
from graders.publish.report import Report


@dataclass
class Summary:
    ran: int = 0  # How many submissions were graded anew.
    statuses: Counter[str] = field(default_factory=Counter)
    moved: list[str] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)  # Each about one student.
    warnings: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)


class Publication:
    def __init__(self, register: Register, folder: Folder, memory: Memory, inputs: Inputs) -> None:
        self._register, self._outline, self._folder = register, register.outline, folder
        self._memory, self._inputs = memory, inputs
        self._now: dict[str, Published] = {}
        self._rows: list[Row] = []
        self._scores: dict[int, float | None] = {}
        self._report = Report(self._outline)
        self._summary = Summary()
        self._earlier = 0

    def warn(self, warnings: Iterable[str]) -> None:
        self._summary.warnings += warnings

    def add(self, result: Result, given: Published | None) -> None:
        """`given` is None for a student whom an earlier run graded, and this one was not given."""
        student, seats = result.origin.student, self._register.seats_of[result.origin.student]
        grades = [self._register.grade(seat, result) for seat in seats]
        if given is None:
            self._earlier += 1
            if stale := changed(result.inputs, self._inputs):
                hold = f"Out of date ({', '.join(stale)} changed): grade this submission again."
                grades = [grade.held(hold) for grade in grades]
        write_whole(self._folder.page(student), feedback_page(self._outline, *grades))
        for seat, grade in zip(seats, grades, strict=True):
            self._enter(seat, grade)
        self._remember(student, given, grades)

    def _remember(self, student: str, given: Published | None, grades: list[Grade]) -> None:
        before = self._memory.students.pop(student, None)  # So that the class is not held twice.
        score = score_of(self._outline, grades)
        now = given or before or Published("", f"{student}.html")
        self._now[student] = replace(now, score=score)
        if before and before.score and (moved := movement(before.score, score)):
            self._summary.moved.append(f"{student}: {moved}")
        if before and now.replaced != before.replaced and not grades[0].result.origin.people:
            self._summary.warnings.append(
                f"{student}: {now.source} replaced the work from {before.source}. "
                "If they are two students', rename the first and grade it again."
            )

    def _enter(self, seat: Seat, grade: Grade) -> None:
        self._rows.append(grade_row(grade))
        self._report.add(grade)
        self._register.marking.note(seat, grade)
        if seat.row is not None:
            self._scores[seat.row] = grade.settled
        result = grade.result
        parts: list[str] = [result.status] if result.status != "graded" else []
        if why := " ".join(filter(None, (result.reason, *grade.holds))):
            parts.append(why)
        if parts:
            self._summary.troubles.append(": ".join((seat.origin.student, *parts)))

    def finish(
        self, roster: Roster | None, column: Column | None, withdrawn: Collection[str], ran: int
    ) -> Summary:
        register, root, summary = self._register, self._folder.root, self._summary
        for seat in (seat for seat in register.seats if seat.missing):
            nothing = Result(assignment=self._outline.name, origin=seat.origin, status="missing")
            self._enter(seat, register.grade(seat, nothing))
        register.marking.save()
        summary.warnings += [*register.warnings(), *self._settle_records(withdrawn)]
        write_whole(root / "grades.csv", grades_csv(self._outline, self._rows))
        waiting = self._report.unmarked
        summary.files = {
            "Grades": f"{root / 'grades.csv'}",
            "Feedback": f"{root / 'feedback'}",
            "Report": f"{root / 'report.html'}",
            "Marks": f"{root / 'marks.csv'}"
            + (f" (students to mark: {waiting})" if waiting else ""),
        }
        gradebook = self._write_gradebook(roster, column)
        origins = (seat.origin for seat in register.seats)
        if roster or any(origin.people or origin.late is not None for origin in origins):
            self._pack_feedback(root / "feedback.zip", self._moodle_groups(roster))
        write_whole(root / "report.html", self._report.page(summary.warnings))
        memory = Memory(assignment=self._outline.name, gradebook=gradebook, students=self._now)
        self._folder.remember(memory, roster)
        return replace(summary, ran=ran, statuses=self._report.statuses)

    def _settle_records(self, withdrawn: Collection[str]) -> Iterator[str]:
        for student in withdrawn:
            self._folder.withdraw(student)
        if withdrawn:
            names = ", ".join(sorted(withdrawn))
            yield f"No longer among the submissions, and moved to withdrawn/: {names}."
        if self._earlier:
            yield f"Kept from earlier runs: {self._earlier} whose work this run was not given."
        if unusable := sorted(self._folder.students() - self._now.keys()):
            yield f"These files in results/ cannot be read. Grade again: {', '.join(unusable)}."
        if later := self._register.slip_days.save(withdrawn):
            yield f"Slip days have changed. Grade these again: {', '.join(later)}."

    def _write_gradebook(self, roster: Roster | None, column: Column | None) -> str:
        """Only from an export given now: importing an old one would undo later grades."""
        root, summary = self._folder.root, self._summary
        path = None
        if roster and column:
            book = fill_gradebook(roster, column, self._scores, self._outline.out_of)
            write_whole(path := root / f"gradebook{book.suffix}", book.data)
            summary.warnings += book.notes
            summary.files["Gradebook"] = f"{path} ({book.filled} of {len(roster.students)} filled)"
        elif roster:
            summary.warnings.append(
                "Names are from the last roster. For a gradebook, pass --roster."
            )
        if self._memory.gradebook not in ("", path and path.name):
            (root / self._memory.gradebook).unlink(missing_ok=True)
        return path.name if path else ""

    def _moodle_groups(self, roster: Roster | None) -> set[str]:
        """Some versions take a group's number for a participant's, and give its page to them."""
        if roster is None or roster.kind != "moodle":
            return set()
        return {
            seat.origin.student
            for seat in self._register.seats
            for sender in seat.origin.people
            if seat.row is None or sender.system_id != seat.person.system_id
        }

    def _pack_feedback(self, path: Path, left_out: set[str]) -> None:
        page, packed = self._folder.page, (key for key in self._now if key not in left_out)
        with writing_whole(path) as stream:
            write_zip(stream, ((self._now[k].return_name, page(k).read_bytes()) for k in packed))
        if left_out:
            names = ", ".join(sorted(left_out))
            self.warn([f"Not in {path.name}, as Moodle might give them to others: {names}."])
        self._summary.files["For return"] = str(path)
