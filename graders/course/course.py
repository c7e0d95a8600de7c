"""A course folder and its grader.yml. Light to import, so the sandbox can start early."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from graders.course.deadlines import LatePolicy
from graders.course.yaml_file import YamlFile, suggest
from graders.errors import GraderError
from graders.sandbox import Limits

DEFAULT_PACKAGES = ("numpy", "scipy", "pandas", "matplotlib", "sklearn", "statsmodels", "seaborn")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    title: str
    seed: str = Field(min_length=1)
    packages: tuple[str, ...] = DEFAULT_PACKAGES
    install: tuple[str, ...] = ()  # What pip must add for `packages`, in an image or on Gradescope.
    limits: Limits = Limits()
    late: LatePolicy = LatePolicy()


@dataclass(frozen=True)
class Course:
    root: Path
    settings: Settings

    @classmethod
    def load(cls, root: Path) -> "Course":
        if not (root / "grader.yml").is_file():
            raise GraderError(
                f"{root.absolute()} is not a course: it has no grader.yml. "
                "Pass --course DIR, or make one with `grader init DIR`."
            )
        return cls(root.absolute(), YamlFile.read(root / "grader.yml").validate(Settings))

    @property
    def assignment_files(self) -> dict[str, Path]:
        files = sorted((self.root / "assignments").glob("*"))
        return {file.stem: file for file in files if file.suffix.lower() in (".yaml", ".yml")}

    def assignment_file(self, name: str) -> Path:
        if name not in self.assignment_files:
            hint = suggest(name, self.assignment_files)
            raise GraderError(f"There is no assignments/{name}.yaml in {self.root}. {hint}")
        return self.assignment_files[name]

    @property
    def data(self) -> Path:
        return self.root / "assignments" / "data"

    @property
    def slip_days(self) -> Path:
        """Where grading records who used slip days, a file for each assignment."""
        return self.root / "slip-days"

    @property
    def secrets(self) -> list[Path]:
        """What student code must never read. Assignment YAML holds rubrics and model answers."""
        return [self.root / part for part in ("grader.yml", "assignments", "solutions", ".git")]
