"""An assignment's YAML without its solution module. Light to import: no NumPy, no otter."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from graders.course.course import Course
from graders.course.deadlines import Extension, LatePolicy, Moment
from graders.course.gradescope import GradescopeSettings
from graders.course.yaml_file import YamlFile, suggest
from graders.sandbox import Limits

# These turn results into grades. Changing them runs no notebook again.
POLICY_KEYS = {"due", "late", "extensions", "drop", "free"}


def _listed(names: object) -> object:
    return names.replace(",", " ").split() if isinstance(names, str) else names or ()


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class AssignmentSpec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    title: str
    intro: str = ""
    data: dict[str, str] = {}  # A table's name, and its CSV file in assignments/data.
    variants: int = Field(24, ge=1, le=1000)
    limits: Limits = Limits()
    gradescope: GradescopeSettings = GradescopeSettings()
    languages: tuple[Literal["python", "r"], ...] = ("python",)
    due: Moment | None = None
    late: LatePolicy = LatePolicy()
    extensions: Annotated[dict[str, Extension], BeforeValidator(lambda given: given or {})] = {}
    drop: Names = ()  # Problems that count for no one.
    free: Names = ()  # Problems whose points everyone gets.
    problems: dict[str, dict[str, Any]] = Field(min_length=1)

    @property
    def waived(self) -> set[str]:
        return {*self.drop, *self.free}


@dataclass(frozen=True)
class Outline:
    """All that policy and pages need of an assignment. Every `Assignment` is one."""

    course: Course
    name: str
    spec: AssignmentSpec

    @cached_property
    def late(self) -> LatePolicy:
        own = {key: getattr(self.spec.late, key) for key in self.spec.late.model_fields_set}
        return self.course.settings.late.model_copy(update=own)

    @cached_property
    def due(self) -> datetime | None:
        return self.spec.due and self.late.placed(self.spec.due)

    @cached_property
    def counted(self) -> dict[str, float]:
        """The points of each problem that is not dropped."""
        kept = (name for name in self.spec.problems if name not in self.spec.drop)
        return {name: float(self.spec.problems[name]["points"]) for name in kept}

    @property
    def out_of(self) -> float:
        return round(sum(self.counted.values()), 6)


def load_outline(course: Course, name: str) -> Outline:
    return outline_in(YamlFile.read(course.assignment_file(name)), course)


def outline_in(file: YamlFile, course: Course) -> Outline:
    spec = file.validate(AssignmentSpec)
    outline = Outline(course, file.path.stem, spec)
    for key in ("drop", "free"):
        for name in getattr(spec, key):
            if name not in spec.problems:
                hint = suggest(name, spec.problems)
                raise file.fault([key], f"there is no problem `{name}`. {hint}")
            if name in spec.drop and name in spec.free:
                raise file.fault([key], f"`{name}` is under both `drop` and `free`. Choose one.")
    if outline.due and not outline.due.tzinfo:
        remedy = "Add one, such as America/New_York, here or as `zone` under `late` in grader.yml."
        raise file.fault(["due"], f"`due` has no time zone. {remedy}")
    if not outline.due and any(isinstance(given, int) for given in spec.extensions.values()):
        raise file.fault(["extensions"], "extra days count from `due`, which is missing.")
    if "slip_days" in spec.late.model_fields_set and spec.late.slip_days:
        remedy = "Set it in grader.yml. Here it can only be 0, to bar their use."
        raise file.fault(["late", "slip_days"], f"`slip_days` is for the whole course. {remedy}")
    return outline
