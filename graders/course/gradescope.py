"""What an assignment's YAML says under `gradescope:`."""

from pydantic import BaseModel, ConfigDict


class GradescopeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
