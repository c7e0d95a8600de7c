"""What an assignment's YAML says under `gradescope:`."""

from collections.abc import Container, Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]
# Of the folders that `otter grade` copies, this is the one that a submission cannot add to.
COURSE = "tests/course"


class GradescopeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    visibility: Visibility = "visible"
    problems: dict[str, Visibility] = {}
    attempts_per_day: int | None = Field(default=None, ge=1)
    # These two repeat what is set on Gradescope, which does not tell the autograder.
    timeout_minutes: float = Field(default=10, gt=0, le=40)
    memory_mb: int = Field(default=768, ge=512)

    def visibilities(
        self, names: Iterable[str], guessable: Container[str]
    ) -> dict[str, Visibility]:
        """Resubmitting would find a guessable answer, so it shows early only if it is named."""
        held: Visibility = "after_published" if self.visibility == "visible" else self.visibility
        usual = {name: held if name in guessable else self.visibility for name in names}
        return usual | self.problems
