"""What grading one submission found. Saved as results/<student>.json."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, computed_field

from graders.checks.verdict import Verdict
from graders.grading.submission import Origin
from graders.portable.failure import Failure


class ProblemResult(BaseModel):
    model_config = ConfigDict(frozen=True)

    title: str
    kind: str
    points: float
    score: float | None  # None while it awaits staff.
    verdict: Verdict
    written: str | None = None  # A written answer, as Markdown.
    rubric: dict[str, float] | None = None


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    assignment: str
    origin: Origin
    status: Literal["graded", "unreadable", "error"]
    reason: str = ""  # Why it was not graded. An error's may quote a solution, so is for staff.
    release: str | None = None
    typed_id: str | None = None
    variant: int | None = None
    problems: dict[str, ProblemResult] = {}
    faults: tuple[Failure, ...] = ()  # What went wrong while the notebook ran.
    flags: tuple[str, ...] = ()  # For staff.

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> float | None:
        """The points marked so far."""
        scores = [problem.score or 0 for problem in self.problems.values()]
        return round(sum(scores), 6) if self.status == "graded" else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unmarked(self) -> float | None:
        waiting = [problem.points for problem in self.problems.values() if problem.score is None]
        return round(sum(waiting), 6) if self.status == "graded" else None

    @property
    def points(self) -> float:
        return round(sum(problem.points for problem in self.problems.values()), 6)
