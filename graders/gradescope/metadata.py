"""Gradescope's submission_metadata.json: who sent this, when it was due, and what came before.

Times come from the file and never from the clock, so that a regrade gives the same result.
"""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError, model_validator

from graders.course.outline import Outline
from graders.errors import GraderError
from graders.grading.submission import Origin, Person
from graders.policy import Lateness, lateness

DAY = timedelta(hours=24)


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_missing(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None}


class _Dates(_Record):
    due_date: AwareDatetime | None = None


class _User(_Record):
    name: str = ""
    email: str = ""
    sid: str = ""
    assignment: _Dates = _Dates()

    @property
    def person(self) -> Person:
        return Person(self.name, self.email, self.sid)


class _Ledger(_Record):
    """Our `extra_data`. Only the last attempt's results come back, so each one passes it on."""

    counted: bool = True
    uncounted: tuple[datetime, ...] = ()


class _Attempt(_Record):
    submission_time: AwareDatetime
    autograder_error: bool = False
    results: dict[str, Any] = {}


class Metadata(_Record):
    created_at: AwareDatetime | None = None
    assignment: _Dates = _Dates()
    users: tuple[_User, ...] = ()
    previous_submissions: tuple[_Attempt, ...] = ()

    @classmethod
    def read(cls, path: Path) -> "Metadata":
        """Stock otter leaves the file empty, and an image that is tried by hand has none."""
        try:
            return cls.model_validate_json(path.read_bytes().strip() or "{}")
        except FileNotFoundError:
            return cls()
        except ValidationError as error:
            raise GraderError(f"{path} is not as Gradescope documents it: {error}") from None

    def origin(self, otherwise: str) -> Origin:
        people = tuple(user.person for user in self.users)
        key = "+".join(sorted(person.email or person.name for person in people))
        return Origin(key or otherwise, people, self.created_at)

    def lateness(self, outline: Outline) -> Lateness:
        """A group has one score, so it gets the latest due time that any member has anywhere."""
        found = [
            lateness(outline, self.origin(""), user.person, extension=due)
            for user in self.users or [_User()]
            for due in (user.assignment.due_date or self.assignment.due_date, None)
        ]
        known = [late for late in found if late.days is not None]
        return min(known, key=lambda late: late.days or 0, default=Lateness())

    @property
    def _recent(self) -> list[_Attempt]:
        """The day before this attempt, oldest first. A regrade may be told of later ones too."""
        now = self.created_at
        recent = [
            a for a in self.previous_submissions if now and now - DAY < a.submission_time < now
        ]
        return sorted(recent, key=lambda attempt: attempt.submission_time)

    @property
    def uncounted(self) -> list[datetime]:
        """Recent attempts that were refused, unreadable, or failed by us."""
        times: set[datetime] = set()
        for attempt in self._recent:
            ledger = _Ledger.model_validate(attempt.results.get("extra_data") or {})
            times.update(ledger.uncounted)
            if attempt.autograder_error or not ledger.counted:
                times.add(attempt.submission_time)
        return [a.submission_time for a in self._recent if a.submission_time in times]

    @property
    def counted(self) -> list[datetime]:
        uncounted = set(self.uncounted)
        return [a.submission_time for a in self._recent if a.submission_time not in uncounted]

    @property
    def last_results(self) -> dict[str, Any]:
        return self._recent[-1].results if self._recent else {}
