"""One submission to one result. Every door grades through `Judge.grade`."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from graders.course.assignment import Assignment
from graders.course.release import MARK, Release, current_release, saved_release
from graders.errors import GraderError, UnreadableError
from graders.grading.identity import identify, other_sets
from graders.grading.program import program_of
from graders.grading.r import package_flags
from graders.grading.result import ProblemResult, Result
from graders.grading.scoring import Scorer
from graders.grading.submission import Origin, Submission
from graders.grading.written import written_answers
from graders.portable.variants import ID_NAME, clean_id
from graders.sandbox import Sandbox, Student

RAN_SHORT = "Slow parts were stopped early, because the time for the whole submission ran short."


class Judged(NamedTuple):
    result: Result
    submission: Submission  # Empty if it could not be read.
    outputs: Mapping[int, str]  # What each cell printed, by its number.


@dataclass
class Judge:
    assignment: Assignment
    sandbox: Sandbox
    releases: dict[str, Release] = field(default_factory=dict)
    echo: bool = False  # Whether outputs include each cell's last value, which no score needs.

    @cached_property
    def current(self) -> Release:
        release = current_release(self.assignment)
        return self.releases.setdefault(release.id, release)

    def prepare(self) -> None:
        """Optional: do the shared work before forking. A fault recurs in each row it touches."""
        with suppress(GraderError):
            self.current.prepare()

    def grade(self, origin: Origin, read: Callable[[Sequence[str]], Submission]) -> Judged:
        """Never raises: whatever goes wrong, the student keeps a row that says why.

        `read` is given the problems' names, by which it picks one of several notebooks.
        """
        submission, outputs = Submission(()), dict[int, str]()
        try:
            submission = read(list(self.assignment.checks))
            result, outputs = self._run(origin, submission)
        except Exception as error:
            result = self._ungraded(origin, error)
        return Judged(result.of(submission), submission, outputs)

    def _ungraded(self, origin: Origin, error: Exception) -> Result:
        reason = str(error)
        if not isinstance(error, GraderError):
            at = traceback.extract_tb(error.__traceback__)[-1]
            reason = f"A fault in the grader, at {at.filename}:{at.lineno}: {error!r}"
        return Result(
            assignment=self.assignment.name,
            origin=origin,
            status="unreadable" if isinstance(error, UnreadableError) else "error",
            reason=reason,
        )

    def _run(self, origin: Origin, submission: Submission) -> tuple[Result, dict[int, str]]:
        assignment, marks = self.assignment, _marks(submission)
        release = self._release(marks.get(assignment.name))
        written = written_answers(assignment, submission)
        with self.sandbox.run(program_of(submission, release, self.echo)) as student:
            values = student.values([*assignment.checks, ID_NAME])
            sets, id_flags = identify(values[ID_NAME], origin, submission, release)
            number_sets = [release.bindings(index) for index in sets or [0]]
            scorer = Scorer(student, values, written, number_sets, submission.language == "r")
            problems = {name: scorer.score(check) for name, check in assignment.checks.items()}
        _require_meant(assignment.name, marks, problems)
        fits = other_sets(release, values, problems)
        result = Result(
            assignment=assignment.name,
            origin=origin,
            status="graded",
            release=release.id,
            typed_id=clean_id(values[ID_NAME]) or None,
            variant=sets[0] if sets else None,
            problems=problems,
            faults=tuple(student.faults),
            flags=(*id_flags, *_flags(submission, student, fits)),
            fits=fits,
        )
        return result, student.outputs

    def _release(self, release_id: str | None) -> Release:
        if release_id is None:
            return self.current
        if release_id not in self.releases:
            self.releases[release_id] = saved_release(self.assignment, release_id)
        return self.releases[release_id]


def _marks(submission: Submission) -> dict[str, str]:
    """The release of each assignment that the notebook is marked as. The first mark counts."""
    code = "\n".join(cell.source for cell in submission.cells if cell.kind == "code")
    found = MARK.findall(f"{code}\nhomework-grader release {submission.metadata_mark}")
    return dict(reversed(found))


def _require_meant(name: str, marks: dict[str, str], problems: dict[str, ProblemResult]) -> None:
    """Assignments share names such as `X`, so one defined value does not show which was meant.

    Scores play no part, or the status would give away those that are withheld.
    """
    given = [p for p in problems.values() if not (p.verdict.unanswered or p.written == "")]
    is_telling = any(p.written or (p.kind == "function" and not p.verdict.failure) for p in given)
    if marks and name not in marks and not is_telling and 3 * len(given) <= len(problems):
        raise UnreadableError(
            f"This is the notebook for {next(iter(marks))}, and hardly answers {name}. "
            f"Send your {name} notebook."
        )


def _flags(submission: Submission, student: Student, fits: dict[str, int]) -> list[str]:
    return [
        *(f"Graded {submission.file_name}, not {other}" for other in submission.passed_over),
        *package_flags(student.faults),
        *([RAN_SHORT] if student.ran_short else []),
        *(f"`{name}` is right for set {index}, not its own." for name, index in fits.items()),
    ]
