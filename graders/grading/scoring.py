"""One problem's score: fetch the student's answer, and have otter's test judge it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from graders.checks.base import Check
from graders.checks.verdict import NO_ANSWER, Verdict
from graders.course.bindings import Bindings
from graders.grading.otter_tests import run_test
from graders.grading.r import as_asked, in_r_words
from graders.grading.result import ProblemResult
from graders.portable.failure import Failure
from graders.portable.plain import BLANK, Opaque, Plain
from graders.sandbox import Student


@dataclass(frozen=True)
class Scorer:
    """Give it the problems in order, since later ones may build on earlier answers."""

    student: Student
    values: Mapping[str, Plain | Failure]
    written: Mapping[str, str]
    number_sets: Sequence[Bindings]  # Each that the student may have worked on.
    in_r: bool

    def score(self, check: Check[Any]) -> ProblemResult:
        answer, points = self._answer(check), check.spec.points
        score, verdict = run_test(check.name, points, partial(self._verdict, check, answer))
        awaits_staff = verdict.credit is None
        written, rubric = check.for_marker(answer) if awaits_staff else (None, None)
        message = in_r_words(verdict.message) if self.in_r else verdict.message
        if not verdict.right and (again := self.student.redefinitions.get(check.name)):
            message += f" {again.reason} ({again.place})."
        return ProblemResult(
            title=check.title,
            kind=check.spec.answer,
            points=points,
            score=None if awaits_staff else round(score, 6),
            # How far off a value is would help to find the right one.
            verdict=replace(verdict, message=message, distance=None),
            written=written,
            rubric=rubric,
        )

    def _answer(self, check: Check[Any]) -> Any:
        """What the check judges, or the verdict where there is nothing to judge."""
        name, value = check.name, self.values[check.name]
        if check.reads == "markdown":
            return self.written[name] or (value if isinstance(value, str) else "")
        if isinstance(value, Failure):
            if value.cell is None:
                return Verdict(0, f"{NO_ANSWER}: {value.reason}.")
            return Verdict(0, f"{NO_ANSWER}: `{name}` could not be worked out.", failure=value)
        if isinstance(value, Opaque) and value == BLANK:
            return Verdict(0, f"{NO_ANSWER}: `{name}` is still `...`.")
        if check.reads == "calls":
            return partial(self.student.call, name, forbid=check.spec.forbid)
        return value

    def _verdict(self, check: Check[Any], answer: Any) -> Verdict:
        if isinstance(answer, Verdict):
            return answer
        sets = self.number_sets if check.generates == "numbers" else self.number_sets[:1]
        if self.in_r:
            answer = as_asked(answer, check, sets[0].known(check.name))
        verdicts = [bindings.judge(check.name, answer) for bindings in sets]
        return max(verdicts, key=lambda verdict: verdict.credit or 0)
