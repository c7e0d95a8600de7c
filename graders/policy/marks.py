"""What staff enter: a mark for a written answer, or an override with its reason."""

import math
from dataclasses import dataclass

from graders.course.outline import Outline
from graders.course.yaml_file import suggest
from graders.grading.result import Result, fingerprint

# What a mark may name in place of a problem.
FINAL = "final"
DAYS_LATE = "days_late"  # The door passes this one to `lateness`, as `days`.


@dataclass(frozen=True)
class Mark:
    problem: str  # A problem's id, FINAL or DAYS_LATE.
    points: tuple[float, ...]  # One number, or one for each line of the rubric.
    comment: str = ""  # The student reads it. An override must have one.
    version: str = ""  # The `answer_version` that was marked. Blank: whichever is there now.

    @property
    def total(self) -> float:
        return round(math.fsum(self.points), 6)


def answer_version(result: Result, problem: str) -> str:
    """Changes when what staff looked at does: the text, picture or code, or any attachment."""
    answer = result.problems.get(problem)
    written = (answer.verdict.picture or answer.written) if answer else None
    text = result.work if written is None else " ".join(written.split())
    if problem == DAYS_LATE:
        text += f"{result.origin.submitted_at}"
    return fingerprint(text, *sorted(result.attachments.values()))[:8]


def fault_in(mark: Mark, outline: Outline, result: Result | None = None) -> str:
    """Why a mark cannot be used, or nothing. Only a result knows that a plot is a picture."""
    if mark.problem not in (known := [*outline.spec.problems, FINAL, DAYS_LATE]):
        return f"there is no problem `{mark.problem}`. {suggest(mark.problem, known)}"
    problem = outline.spec.problems.get(mark.problem, {})
    rubric = [float(points) for points in problem.get("rubric", {}).values()]
    answer = result and result.problems.get(mark.problem)
    if not (rubric or (answer and answer.rubric)) and not mark.comment.strip():
        return "an override needs its reason as the comment."
    if not mark.points or not all(0 <= points < math.inf for points in mark.points):
        return "it must be a number, 0 or more."
    if len(mark.points) not in (1, len(rubric)):
        return f"it has {len(mark.points)} parts, but the rubric has {len(rubric)} lines."
    if mark.problem == DAYS_LATE:
        return "" if mark.total % 1 == 0 else "it must be a whole number of days."
    whole = outline.out_of if mark.problem == FINAL else float(problem["points"])
    for points, most in zip(mark.points, rubric if mark.points[1:] else [whole], strict=True):
        if points > most + 1e-9:
            return f"{points:g} is over the maximum, {most:g}."
    return ""
