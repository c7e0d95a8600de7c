"""The course's record of late work, from which slip days are counted across assignments.

It holds the days that each piece of work asks for, never a balance, so a rerun spends nothing.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from graders.course.outline import Outline
from graders.errors import GraderError
from graders.files import write_whole
from graders.policy.seats import Seat


class Ask(BaseModel):
    folder: str  # The name of the output folder that said so.
    days: dict[str, int]  # By each identity of the submission's authors.


class Record(BaseModel):
    due: datetime
    asks: dict[str, Ask] = {}  # By submission.


class SlipDays:
    def __init__(self, outline: Outline, folder: str) -> None:
        self._outline, self._folder = outline, folder
        self._due = outline.due if outline.course.settings.late.slip_days else None
        self._earlier: list[dict[str, int]] = []
        self._later: list[str] = []
        self._untimed: set[str] = set()
        self._asked: dict[str, dict[str, int]] = defaultdict(dict)
        for name in outline.course.assignment_files:
            if self._due and name != outline.name and (record := self._read(name)):
                if (record.due, name) < (self._due, outline.name):
                    asks = record.asks.values()
                    self._earlier.append({who: n for ask in asks for who, n in ask.days.items()})
                else:
                    self._later.append(name)

    def spent_before(self, seat: Seat) -> int:
        return sum(max(days.get(who, 0) for who in seat.identities) for days in self._earlier)

    def ask(self, seat: Seat, days: int, timed: bool) -> None:
        if self._due:
            self._asked[seat.origin.student] |= dict.fromkeys(seat.identities, days)
            if not timed:
                self._untimed.add(seat.origin.student)

    def save(self, withdrawn: Collection[str]) -> list[str]:
        """Returns the later assignments whose grades this may have changed."""
        path = self._path(self._outline.name)
        if not self._due:
            if self._outline.course.settings.late.slip_days:  # The due time has been removed.
                path.unlink(missing_ok=True)
            return []
        before = self._read(self._outline.name) or Record(due=self._due)
        record = Record(due=self._due, asks=self._merged(before.asks, withdrawn))
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_whole(path, record.model_dump_json(indent=1), durable=True)
        return self._later if record.asks != before.asks else []

    def _merged(self, old: dict[str, Ask], withdrawn: Collection[str]) -> dict[str, Ask]:
        """Entries from another folder stay, unless this run knows when that student was late."""
        own = {key for key, ask in old.items() if ask.folder == self._folder}
        new = {
            key: Ask(folder=self._folder, days=days)
            for key, days in self._asked.items()
            if key in own or key not in self._untimed
        }
        seen = {who for ask in new.values() for who in ask.days}
        gone = own.intersection(withdrawn)
        asks = {
            key: ask for key, ask in old.items() if key not in gone and seen.isdisjoint(ask.days)
        }
        asks |= new
        return {key: asks[key] for key in sorted(asks) if any(asks[key].days.values())}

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
