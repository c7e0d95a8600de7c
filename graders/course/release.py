"""A release: the data and numbers that students hold, frozen in releases/NAME/ID."""

import hashlib
import io
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from graders.course.assignment import Assignment
from graders.course.bindings import Bindings
from graders.course.number_sets import draw_sets
from graders.errors import AuthorError
from graders.files import write_whole
from graders.portable.plain import Plain
from graders.portable.variants import NumberSets, pack

MARK = re.compile(r"homework-grader release (.{1,100}?)/(\w{1,40})")


class Manifest(BaseModel):
    format: Literal[1] = 1
    data: dict[str, str]  # A table's name, and its file.
    generators: dict[str, str]  # A problem, and the generator of its numbers.


@dataclass(frozen=True)
class Release:
    assignment: Assignment
    manifest: Manifest
    data: Mapping[str, bytes]
    packed_numbers: bytes
    _read: dict[tuple[int, str], dict[str, Plain]] = field(default_factory=dict)

    @cached_property
    def id(self) -> str:
        parts = [
            repr(sorted(pairs.items())).encode() for pairs in (self.manifest.generators, self.data)
        ]
        return hashlib.sha256(b"".join([*parts, self.packed_numbers])).hexdigest()[:8]

    @property
    def mark(self) -> str:
        return f"{self.assignment.name}/{self.id}"

    @property
    def numbers_file(self) -> str:
        """Named for the release, so that an old notebook cannot pick up newer numbers."""
        return f"{self.assignment.name}-numbers-{self.id}.dat"

    @property
    def files(self) -> dict[str, bytes]:
        """What lies beside the handout."""
        numbers = {self.numbers_file: self.packed_numbers} if self.manifest.generators else {}
        return {**self.data, **numbers}

    @cached_property
    def sets(self) -> NumberSets:
        return NumberSets(self.packed_numbers)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return read_tables(self.manifest.data, self.data)

    def bindings(self, variant: int = 0) -> Bindings:
        generated = self.assignment.generators

        def numbers(problem: str) -> tuple[Mapping[str, Plain], Hashable]:
            if problem not in generated:
                return {}, self.id
            if problem not in self.manifest.generators:
                raise AuthorError(f"Release {self.mark} holds no numbers for `{problem}`.")
            key = variant, self.manifest.generators[problem]
            if key not in self._read:
                self._read[key] = self.sets.read(*key)
            return self._read[key], (self.id, variant)

        return Bindings(self.assignment.checks, self.tables, numbers)

    def prepare(self) -> None:
        """Do the work that a whole class shares, and meet any fault of the author's first."""
        bindings = self.bindings()
        for name, check in self.assignment.checks.items():
            check.prepare(bindings.known(name))

    def save(self) -> None:
        folder = _folder(self.assignment) / self.id
        for name, contents in self.data.items():
            write_whole(folder / "data" / name, contents)
        write_whole(folder / "numbers.dat", self.packed_numbers)
        write_whole(folder / "release.json", self.manifest.model_dump_json(indent=2))
        write_whole(folder.parent / "latest", self.id)


def read_tables(names: Mapping[str, str], files: Mapping[str, bytes]) -> dict[str, pd.DataFrame]:
    """With pandas' defaults, as the handout does, so that both see the same table."""
    tables = {}
    for name, file in names.items():
        try:
            table = tables[name] = pd.read_csv(io.BytesIO(files[file]))
            if any(mark in table.columns[0] for mark in ";\t"):
                raise ValueError("its columns are not separated by commas")
            unnamed = [column.startswith("Unnamed: ") for column in table.columns[1:]]
            if not isinstance(table.index, pd.RangeIndex) or any(unnamed):
                raise ValueError("its first row does not name every column")
            if table.isna().all(axis=1).any():
                raise ValueError("it has a row of empty cells")
        except ValueError as error:
            remedy = "Students read it with pd.read_csv: save it as plain UTF-8 CSV."
            raise AuthorError(f"assignments/data/{file}: {str(error).strip()}. {remedy}") from None
    return tables


def draft_release(assignment: Assignment) -> Release:
    """What the assignment's present files would release."""
    folder = assignment.course.root / "assignments" / "data"
    data = {file: (folder / file).read_bytes() for file in assignment.spec.data.values()}
    sets = draw_sets(assignment, read_tables(assignment.spec.data, data))
    manifest = Manifest(data=assignment.spec.data, generators=assignment.generators)
    return Release(assignment, manifest, data, pack(sets))


def saved_release(assignment: Assignment, release_id: str) -> Release:
    folder = _folder(assignment) / release_id
    try:
        manifest = Manifest.model_validate_json((folder / "release.json").read_bytes())
        data = {file: (folder / "data" / file).read_bytes() for file in manifest.data.values()}
        release = Release(assignment, manifest, data, (folder / "numbers.dat").read_bytes())
    except (OSError, ValidationError):
        release = None
    if release is None or release.id != release_id:
        raise AuthorError(
            f"The handout is from release {assignment.name}/{release_id}, but {folder} is "
            "missing or changed. Restore it from the course that made the handout."
        )
    return release


def saved_ids(assignment: Assignment) -> list[str]:
    return sorted(path.parent.name for path in _folder(assignment).glob("*/release.json"))


def current_release(assignment: Assignment) -> Release:
    """The latest release, or a draft where there has been none."""
    latest = _folder(assignment) / "latest"
    if not latest.exists():
        return draft_release(assignment)
    return saved_release(assignment, latest.read_text(encoding="utf-8").strip())


def _folder(assignment: Assignment) -> Path:
    return assignment.course.root / "releases" / assignment.name
