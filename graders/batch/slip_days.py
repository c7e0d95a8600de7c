"""The course's record of late work, from which slip days are counted across assignments.

It holds the days that each piece of work asks for, never a balance, so a rerun spends nothing.
"""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from graders.course.outline import Outline
from graders.errors import GraderError
from graders.files import write_whole
from graders.policy.seats import Seat


class Record(BaseModel):
    due: datetime
    days: dict[str, dict[str, int]] = {}  # By submission, then by each identity of its authors.
    folders: dict[str, str] = {}  # By submission, the name of the output folder that said so.


class SlipDays:
    def __init__(self, outline: Outline, folder: str) -> None:
        self._outline, self._folder = outline, folder
        self._due = outline.due if outline.course.settings.late.slip_days else None
        self._earlier: list[dict[str, int]] = []
        self._later: list[str] = []
        self._untimed: set[str] = set()
        self._asked: dict[str, dict[str, int]] = {}
        for name in outline.course.assignment_files:
            if self._due and name != outline.name and (record := self._read(name)):
                if (record.due, name) < (self._due, outline.name):
                    asks = record.days.values()
                    self._earlier.append({who: n for ask in asks for who, n in ask.items()})
                else:
                    self._later.append(name)

    def spent_before(self, seat: Seat) -> int:
        return sum(max(days.get(who, 0) for who in seat.identities) for days in self._earlier)

    def ask(self, seat: Seat, days: int, timed: bool) -> None:
        if not timed:
            self._untimed.add(seat.origin.student)
        if self._due:
            self._asked.setdefault(seat.origin.student, {}).update(
                dict.fromkeys(seat.identities, days)
            )

    def save(self, withdrawn: Iterable[str]) -> list[str]:
        """Returns the later assignments whose grades this may have changed."""
        if not self._outline.course.settings.late.slip_days:
            return []
        before = self._read(self._outline.name)
        if not self._due:
            if before:
                self._path(self._outline.name).unlink()
            return []
        old, folders = (before.days, before.folders) if before else ({}, {})
        # Entries from another folder stay, unless this run knows when that student was late.
        own = {key for key in self._asked if folders.get(key) == self._folder}
        asked = {key: self._asked[key] for key in own | (self._asked.keys() - self._untimed)}
        seen = {who for ask in asked.values() for who in ask}
        gone = set(withdrawn)
        kept = {key: ask for key, ask in old.items() if key not in gone and seen.isdisjoint(ask)}
        merged = sorted((kept | asked).items())
        days = {key: ask for key, ask in merged if any(ask.values())}
        folders = {key: self._folder if key in asked else folders.get(key, "") for key in days}
        record = Record(due=self._due, days=days, folders=folders)
        self._outline.course.slip_days.mkdir(mode=0o700, exist_ok=True)
        write_whole(self._path(self._outline.name), record.model_dump_json(indent=1), durable=True)
        return self._later if days != old else []

    def _path(self, name: str) -> Path:
        return self._outline.course.slip_days / f"{name}.json"

    def _read(self, name: str) -> Record | None:
        try:
            return Record.model_validate_json(self._path(name).read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            remedy = f"Delete it, and grade {name} again."
            raise GraderError(f"{self._path(name)} is damaged. {remedy}") from None
