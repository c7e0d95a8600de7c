"""What grading one submission found. Saved as results/<student>.json."""

import hashlib
from typing import Literal

from pydantic import BaseModel, ConfigDict, computed_field

from graders.checks.verdict import Verdict
from graders.grading.submission import Origin, Submission
from graders.portable.failure import Failure


def fingerprint(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="replace") if isinstance(part, str) else part
        digest.update(b"%d:" % len(data))
        digest.update(data)
    return digest.hexdigest()[:16]


class ProblemResult(BaseModel):
    model_config = ConfigDict(frozen=True)

    title: str
    kind: str
    points: float
    score: float | None  # None while it awaits staff.
    verdict: Verdict
    written: str | None = None  # A written answer, as Markdown.
    rubric: dict[str, float] | None = None  # For staff, until the answer is marked.

    @property
    def outcome(self) -> Literal["right", "partly", "wrong", "waiting"]:
        if self.score is None:
            return "waiting"
        return (
            "right" if self.score >= round(self.points, 6) else "partly" if self.score else "wrong"
        )


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    assignment: str
    origin: Origin
    status: Literal["graded", "unreadable", "error", "missing"]  # Only a roster says "missing".
    reason: str = ""  # Why it was not graded. An error's may quote a solution, so is for staff.
    release: str | None = None
    typed_id: str | None = None
    variant: int | None = None
    problems: dict[str, ProblemResult] = {}
    faults: tuple[Failure, ...] = ()  # What went wrong while the notebook ran.
    flags: tuple[str, ...] = ()  # For staff.
    fits: dict[str, int] = {}  # Wrong answers that are right for another set of numbers: which.
    work: str = ""  # A fingerprint of the cells and helper files.
    attachments: dict[str, str] = {}  # Each PDF or photo, and its fingerprint.
    inputs: dict[str, str] = {}  # In a batch: a fingerprint of each thing that it depends on.

    def of(self, submission: Submission) -> "Result":
        """With the fingerprints by which a mark notices that its answer has changed."""
        work = fingerprint(*(cell.source for cell in submission.cells), *submission.files.values())
        attachments = {name: fingerprint(data) for name, data in submission.attachments.items()}
        return self.model_copy(update={"work": work, "attachments": attachments})

    @property
    def unjudged(self) -> set[str]:
        """Problems whose reference raised while they were dropped or free."""
        return {name for name, p in self.problems.items() if p.verdict.mistake == "unjudged"}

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
