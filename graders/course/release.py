"""A release: the data and numbers that students hold, frozen in releases/NAME/ID."""

import hashlib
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
from graders.course.data import plain_csv, read_table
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
        return _read_tables(self.manifest.data, self.data)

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

        return Bindings(self.assignment, self.tables, numbers)

    def every_set(self) -> list[Bindings]:
        return [self.bindings(variant) for variant in range(self.sets.count or 1)]

    def prepare(self) -> None:
        """Do the work that a whole class shares, and meet any fault of the author's first."""
        bindings = self.bindings()
        for name, check in self.assignment.checks.items():
            if name not in self.assignment.forgiven:
                check.prepare(bindings.known(name))

    def save(self) -> None:
        """Durably, since nothing can make it again, and `latest` last, once it is whole."""
        files: dict[str, bytes | str] = {
            **{f"{self.id}/data/{name}": contents for name, contents in self.data.items()},
            f"{self.id}/numbers.dat": self.packed_numbers,
            f"{self.id}/release.json": self.manifest.model_dump_json(indent=2),
            "latest": self.id,
        }
        for name, contents in files.items():
            write_whole(_folder(self.assignment) / name, contents, durable=True)


def _read_tables(names: Mapping[str, str], files: Mapping[str, bytes]) -> dict[str, pd.DataFrame]:
    return {name: read_table(files[file]) for name, file in names.items()}


def draft_release(assignment: Assignment) -> Release:
    """What the assignment's present files would release."""
    data = {
        file: plain_csv(assignment.course.data / file) for file in assignment.spec.data.values()
    }
    sets = draw_sets(assignment, _read_tables(assignment.spec.data, data))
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
