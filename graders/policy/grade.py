"""One student's grade: the judge's result, after waivers, marks, overrides and lateness."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from graders.checks.verdict import Verdict
from graders.course.outline import Outline
from graders.grading.result import ProblemResult, Result
from graders.grading.submission import Person
from graders.policy.late import Lateness
from graders.policy.marks import FINAL, Mark, answer_version, fault_in


@dataclass(frozen=True)
class Grade:
    result: Result  # Scores are as marked, and dropped problems are gone.
    person: Person = field(default_factory=Person)  # In a group, the member whose grade this is.
    late: Lateness = field(default_factory=Lateness)
    marks: Mapping[str, Mark] = field(default_factory=dict)  # Those in force, by problem.
    doubts: Mapping[str, str] = field(default_factory=dict)  # By problem, why its mark is held.
    holds: tuple[str, ...] = ()  # For staff: those, and all else to settle before a gradebook.

    @property
    def final(self) -> float | None:
        """The points marked so far, less the late penalty."""
        if FINAL in self.marks:
            return self.marks[FINAL].total
        if self.result.total is None or self.late.percent is None:
            return None
        return round(self.result.total * (1 - self.late.percent / 100), 6)

    @property
    def settled(self) -> float | None:
        """The score for a gradebook. None until it is fully marked and nothing is in doubt."""
        waiting = self.result.unmarked and FINAL not in self.marks
        return None if self.holds or waiting else self.final

    @property
    def notes(self) -> list[str]:
        """For staff alone: the reason for an `error` may quote a solution."""
        result = self.result
        overrides = [
            f"{name} overridden to {mark.total:g}: {mark.comment}"
            for name, mark in self.marks.items()
            if not (name in result.problems and result.problems[name].rubric)
        ]
        late_note = self.late.note if result.status == "graded" else ""
        said = (result.reason, *self.holds, *result.flags, late_note, *overrides)
        return [note for note in dict.fromkeys((*said, *result.origin.notes)) if note]

    def held(self, *reasons: str) -> "Grade":
        return replace(self, holds=(*self.holds, *reasons)) if reasons else self


def grade_of(
    outline: Outline,
    result: Result,
    marks: Iterable[Mark] = (),
    late: Lateness | None = None,
    person: Person | None = None,
) -> Grade:
    """A mark on an answer that has since changed still counts, but holds the grade."""
    if broken := result.unjudged - outline.spec.waived:
        reason = f"`{min(broken)}` was not judged, and now counts. Grade this again."
        result = result.model_copy(update={"status": "error", "reason": reason, "problems": {}})
    used, doubts = _in_force(outline, result, marks) if result.status != "error" else ({}, {})
    holds = list(doubts.values())
    if late and late.percent is None and result.status == "graded" and FINAL not in used:
        holds.append(late.note)
    if used or outline.spec.waived:
        problems = {
            name: _scored(problem, used.get(name), free=name in outline.spec.free)
            for name, problem in result.problems.items()
            if name not in outline.spec.drop
        }
        result = result.model_copy(update={"problems": problems})
    return Grade(result, person or Person(), late or Lateness(), used, doubts, tuple(holds))


def _in_force(
    outline: Outline, result: Result, marks: Iterable[Mark]
) -> tuple[dict[str, Mark], dict[str, str]]:
    """The marks that count, and the doubts about marks, both by problem."""
    given: dict[str, list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.problem not in outline.spec.waived:
            given[mark.problem].append(mark)
    used, doubts = {}, {}
    for name, rivals in given.items():
        faults = [fault_in(mark, outline, result) for mark in rivals]
        if len({mark.total for mark in rivals}) > 1:
            faults.append(f"it is given as {' and '.join(f'{m.total:g}' for m in rivals[:5])}.")
        if any(faults):
            doubts[name] = f"The mark for {name} was not used: {next(filter(None, faults))}"
        elif result.status == "graded" or name == FINAL:
            used[name] = max(rivals, key=lambda mark: len(mark.comment))
            if all(mark.version not in ("", answer_version(result, name)) for mark in rivals):
                doubts[name] = f"The work has changed since {name} was marked."
    return used, doubts


def _scored(problem: ProblemResult, mark: Mark | None, free: bool) -> ProblemResult:
    if free:
        verdict = Verdict(1, "Everyone gets this problem's points.")
        update = {"score": problem.points, "verdict": verdict, "rubric": None}
        return problem.model_copy(update=update)
    if mark is None:
        return problem
    credit = mark.total / problem.points
    bare = Verdict(credit, picture=problem.verdict.picture)
    verdict = bare if problem.rubric or credit == 1 else problem.verdict
    return problem.model_copy(
        update={"score": mark.total, "verdict": replace(verdict, credit=credit)}
    )
