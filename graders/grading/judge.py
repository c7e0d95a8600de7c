"""One submission to one result. Every door grades through `Judge.grade`."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from graders.checks.base import Check
from graders.checks.verdict import NO_ANSWER, Verdict
from graders.course.assignment import Assignment
from graders.course.bindings import Bindings
from graders.course.release import MARK, Release, current_release, saved_release
from graders.errors import GraderError, UnreadableError
from graders.grading.identity import identify, other_sets
from graders.grading.otter_tests import run_test
from graders.grading.program import program_of
from graders.grading.r import as_asked, in_r_words, package_flags
from graders.grading.result import ProblemResult, Result
from graders.grading.submission import Origin, Submission
from graders.grading.written import written_answers
from graders.portable.failure import Failure
from graders.portable.plain import BLANK, Opaque, Plain
from graders.portable.variants import ID_NAME, clean_id
from graders.sandbox import Sandbox, Student

RAN_SHORT = "Slow parts were stopped early, because the time for the whole submission ran short."

# Is given what each cell printed, by the cell's number.
OnRun = Callable[[dict[int, str]], object]


@dataclass
class Judge:
    assignment: Assignment
    sandbox: Sandbox
    releases: dict[str, Release] = field(default_factory=dict)

    @cached_property
    def current(self) -> Release:
        release = current_release(self.assignment)
        return self.releases.setdefault(release.id, release)

    def prepare(self) -> None:
        """Optional: do the shared work before forking. A fault recurs in each row it touches."""
        with suppress(GraderError):
            self.current.prepare()

    def grade(
        self, origin: Origin, read: Callable[[], Submission], on_run: OnRun = lambda _: None
    ) -> Result:
        """Never raises: whatever goes wrong, the student keeps a row that says why."""
        ungraded = partial(Result, assignment=self.assignment.name, origin=origin)
        try:
            return self._grade(origin, read(), on_run)
        except UnreadableError as error:
            return ungraded(status="unreadable", reason=str(error))
        except GraderError as error:
            return ungraded(status="error", reason=str(error))
        except Exception as error:
            at = traceback.extract_tb(error.__traceback__)[-1]
            reason = f"A fault in the grader, at {at.filename}:{at.lineno}: {error!r}"
            return ungraded(status="error", reason=reason)

    def _grade(self, origin: Origin, submission: Submission, on_run: OnRun) -> Result:
        marks = _marks(submission)
        release, checks = self._release(marks.get(self.assignment.name)), self.assignment.checks
        written, in_r = written_answers(self.assignment, submission), submission.language == "r"
        with self.sandbox.run(program_of(submission, release)) as student:
            values = student.values([*checks, ID_NAME])
            sets: list[int] = []
            flags: list[str] = []
            if release.manifest.generators:
                sets, flags = identify(values[ID_NAME], origin, submission, release.sets.count)
            readings = [release.bindings(index) for index in sets or [0]]
            problems = {
                name: _mark(check, _answer(check, student, values[name], written), readings, in_r)
                for name, check in checks.items()
            }
            faults = _faults(student, problems)
            on_run(student.outputs)
        # Assignments share names such as `X`, so only a right answer shows that this one was meant.
        answered = any(problem.score or problem.written for problem in problems.values())
        if marks and self.assignment.name not in marks and not answered:
            raise UnreadableError(
                f"This is the notebook for {next(iter(marks))}, and it answers nothing in "
                f"{self.assignment.name}. Send your {self.assignment.name} notebook."
            )
        flags += [f"Graded {submission.file_name}, not {fault}" for fault in submission.passed_over]
        flags += package_flags(faults)
        flags += [RAN_SHORT] if student.ran_short else []
        fits = other_sets(release, values, problems)
        flags += [
            f"`{name}` is right for set {index}, not its own." for name, index in fits.items()
        ]
        return Result(
            assignment=self.assignment.name,
            origin=origin,
            status="graded",
            release=release.id,
            typed_id=clean_id(values[ID_NAME]) or None,
            variant=sets[0] if sets else None,
            problems=problems,
            faults=faults,
            flags=tuple(flags),
            fits=fits,
        )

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


def _faults(student: Student, problems: dict[str, ProblemResult]) -> tuple[Failure, ...]:
    """That a right answer's name was used again below is of no concern."""
    right = {name for name, problem in problems.items() if problem.verdict.right}
    again = [failure for name, failure in student.redefinitions.items() if name not in right]
    return tuple(sorted([*student.faults, *again], key=lambda fault: fault.cell or 0))


def _answer(check: Check[Any], student: Student, value: Plain, written: dict[str, str]) -> Any:
    """What the check judges, or the verdict where there is nothing to judge."""
    if check.reads == "markdown":
        return written[check.name] or (value if isinstance(value, str) else "")
    if isinstance(value, Failure):
        if value.cell is None:
            return Verdict(0, f"{NO_ANSWER}: {value.reason}.")
        return Verdict(0, f"{NO_ANSWER}: `{check.name}` could not be worked out.", failure=value)
    if isinstance(value, Opaque) and value == BLANK:
        return Verdict(0, f"{NO_ANSWER}: `{check.name}` is still `...`.")
    if check.reads == "calls":
        return partial(student.call, check.name, forbid=check.spec.forbid)
    return value


def _mark(check: Check[Any], answer: Any, readings: list[Bindings], in_r: bool) -> ProblemResult:
    def judge() -> Verdict:
        if isinstance(answer, Verdict):
            return answer
        used = readings if check.generates == "numbers" else readings[:1]
        given = as_asked(answer, check, used[0].known(check.name)) if in_r else answer
        verdicts = [bindings.judge(check.name, given) for bindings in used]
        return max(verdicts, key=lambda verdict: verdict.credit or 0)

    test, verdict = run_test(check.name, check.spec.points, judge)
    written, rubric = (answer, check.spec.rubric) if check.reads == "markdown" else (None, None)
    if verdict.picture is not None:
        written, rubric = "", {"The plot shows all that the problem asks for": check.spec.points}
    message = in_r_words(verdict.message) if in_r else verdict.message
    return ProblemResult(
        title=check.title,
        kind=check.spec.answer,
        points=check.spec.points,
        score=None if verdict.credit is None else round(test.score, 6),
        # How far off a value is would help to find the right one.
        verdict=replace(verdict, message=message, distance=None),
        written=written,
        rubric=rubric,
    )
