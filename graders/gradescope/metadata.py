"""Gradescope's submission_metadata.json: who sent this, when it was due, and what came before.

Times come from the file and never from the clock, so that a regrade gives the same result.
"""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError, model_validator

from graders.batch.slip_days import SlipDays
from graders.course.outline import Outline
from graders.errors import GraderError
from graders.grading.submission import Origin, Person
from graders.policy import Lateness, lateness
from graders.policy.seats import Seat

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
    uncounted: tuple[AwareDatetime, ...] = ()


class _Results(_Record):
    tests: tuple[dict[str, Any], ...] = ()
    score: float = 0
    extra_data: _Ledger = _Ledger()

    @property
    def scored(self) -> list[dict[str, Any]]:
        return [test for test in self.tests if "score" in test]


class _Attempt(_Record):
    submission_time: AwareDatetime
    score: float = 0
    autograder_error: bool = False
    results: _Results = _Results()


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
        """A group has one score, so it gets the mildest terms that any member has anywhere."""
        origin, slip_days, found = self.origin(""), SlipDays(outline, ""), []
        for user in self.users or [_User()]:
            spent = slip_days.spent_before(Seat(origin, user.person))
            own = user.assignment.due_date or self.assignment.due_date
            found += [
                lateness(outline, origin, user.person, slip_days_spent=spent, extension=due)
                for due in (own and _on_course_clock(own, outline), None)
            ]
        known = [late for late in found if late.days is not None]
        return min(known, key=lambda late: (late.percent, late.days), default=Lateness())

    @property
    def earlier(self) -> list[_Attempt]:
        """Oldest first. A regrade may be told of later attempts too."""
        now, known = self.created_at, self.previous_submissions
        before = [attempt for attempt in known if now and attempt.submission_time < now]
        return sorted(before, key=lambda attempt: attempt.submission_time)

    @property
    def last_day(self) -> dict[datetime, bool]:
        """The time of each attempt in the 24 hours before this one, and whether it counts."""
        counts: dict[datetime, bool] = {}
        for attempt in self.earlier:
            ledger = attempt.results.extra_data
            counts[attempt.submission_time] = ledger.counted and not attempt.autograder_error
            counts.update(dict.fromkeys(ledger.uncounted, False))
        now = self.created_at
        return {time: counted for time, counted in counts.items() if now and now - time < DAY}


def _on_course_clock(due: datetime, outline: Outline) -> datetime:
    """Gradescope gives a fixed offset, but late days follow the clock into summer time."""
    return due.astimezone(outline.late.placed(datetime.min, like=outline.due or due).tzinfo)
