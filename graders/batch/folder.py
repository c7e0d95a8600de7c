"""The folder that a batch writes to, and what it remembers from one run to the next."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from pydantic import BaseModel, ValidationError

from graders.errors import GraderError
from graders.files import PARTIAL, write_whole
from graders.grading.result import Result, fingerprint
from graders.grading.roster import Roster
from graders.intake import read_roster
from graders.sheets import open_sheet

_LONGEST_NAME = 200


@dataclass(frozen=True, slots=True)
class Score:
    final: str  # Each member's, or why there is none.
    problems: dict[str, float]
    basis: dict[str, str]  # A fingerprint of each thing that it rests on.


@dataclass(frozen=True, slots=True)
class Published:
    """What the last finished run gave a submission."""

    source: str  # The file or zip that it came from.
    return_name: str
    replaced: tuple[str, ...] = ()  # Fingerprints of earlier work, with its sender and time.
    score: Score | None = None


class Memory(BaseModel):
    assignment: str
    gradebook: str = ""  # The name of the one that the last run wrote.
    students: dict[str, Published] = {}


@dataclass(frozen=True)
class Folder:
    root: Path
    assignment: str

    @contextmanager
    def locked(self, on_wait: Callable[[], object]) -> Iterator[None]:
        """One run at a time. The system frees the lock however its holder ends."""
        import fcntl  # Windows has none, and grades in the container.

        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._state.mkdir(exist_ok=True)
        with (self._state / "lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                on_wait()
                fcntl.flock(lock, fcntl.LOCK_EX)
            for inside in (".", ".state", "results", "feedback", "marks-history"):
                for leftover in (self.root / inside).glob(PARTIAL):
                    leftover.unlink()
            yield

    @property
    def _state(self) -> Path:
        return self.root / ".state"

    def memory(self) -> Memory:
        try:
            memory = Memory.model_validate_json((self._state / "memory.json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return Memory(assignment=self.assignment)
        self._require_own(memory.assignment)
        return memory

    def remember(self, memory: Memory, roster: Roster | None) -> None:
        if roster:
            write_whole(self._state / "roster", roster.sheet.data)
        write_whole(self._state / "memory.json", memory.model_dump_json())

    def last_roster(self) -> Roster | None:
        path = self._state / "roster"
        return read_roster(open_sheet(path)) if path.exists() else None

    def students(self) -> set[str]:
        return {path.stem for path in (self.root / "results").glob("*.json")}

    def result(self, student: str) -> Result | None:
        try:
            result = Result.model_validate_json(self._result_path(student).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        self._require_own(result.assignment)
        return result if result.origin.student == student else None

    def save(self, result: Result, attachments: Mapping[str, bytes]) -> None:
        """The result comes last: once it is there, the student is not graded again."""
        student = result.origin.student
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root / "attachments" / student)
        for name, data in attachments.items():
            write_whole(self.root / attachment_path(student, name), data)
        write_whole(self._result_path(student), result.model_dump_json(indent=1))

    def page(self, student: str) -> Path:
        return self.root / "feedback" / f"{student}.html"

    def withdraw(self, student: str) -> None:
        for path in (self.page(student), self._result_path(student)):
            if path.exists():
                (self.root / "withdrawn").mkdir(exist_ok=True)
                path.replace(self.root / "withdrawn" / path.name)

    def _result_path(self, student: str) -> Path:
        return self.root / "results" / f"{student}.json"

    def _require_own(self, assignment: str) -> None:
        if assignment != self.assignment:
            raise GraderError(
                f"{self.root} holds the grades of {assignment}. "
                f"Give {self.assignment} a folder of its own with --out."
            )


def attachment_path(student: str, name: str) -> str:
    if len(name.encode()) > _LONGEST_NAME or not name.isprintable():
        name = fingerprint(name) + PurePath(name).suffix
    return f"attachments/{student}/{name}"
