"""What an assignment's YAML says under `gradescope:`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]


class GradescopeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    visibility: Visibility = "visible"
    problems: dict[str, Visibility] = {}
    attempts_per_day: int | None = Field(default=None, ge=1)
    # These two repeat what is set on Gradescope, which does not tell the autograder.
    timeout_minutes: float = Field(default=10, gt=0, le=40)
    memory_mb: int = Field(default=768, ge=512)

    def visibility_of(self, problem: str, guessable: bool) -> Visibility:
        """Resubmitting would find a guessable answer, so it shows early only if it is named."""
        held = guessable and self.visibility == "visible"
        return self.problems.get(problem, "after_published" if held else self.visibility)
