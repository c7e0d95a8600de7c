"""What the YAML says of due times and of late work."""

import re
from datetime import date, datetime, time, tzinfo
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

_MOMENT = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d)(?:[ T]+(?P<clock>\d\d?:\d\d(?::\d\d)?) ?(?P<half>[ap]m\b)?)?"
    r" *(?P<zone>\S+)?",
    re.IGNORECASE,
)


def _zone(name: str) -> tzinfo:
    if re.fullmatch(r"Z|[+-]\d\d:?\d\d", name):
        return datetime.strptime(name, "%z").tzinfo  # type: ignore[return-value]
    # An abbreviation such as EST is a fixed offset, and so an hour out for half of the year.
    if "/" in name or name == "UTC":
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            pass
    raise ValueError(f"`{name}` is not a time zone. Name one like America/New_York, or UTC")


def read_moment(typed: object) -> datetime:
    """A day alone means its last minute. The result has a zone only if one was typed."""
    found = _MOMENT.fullmatch(typed.isoformat() if isinstance(typed, date) else str(typed).strip())
    if not found:
        raise ValueError("write the year first, as in `2027-01-15 23:59`")
    hour, *rest = map(int, (found["clock"] or "23:59").split(":"))
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
    zone = _zone(found["zone"]) if found["zone"] else None
    clock = time(hour, rest[0], sum(rest[1:]), tzinfo=zone)
    return datetime.combine(date.fromisoformat(found["day"]), clock)


def _read_extension(typed: object) -> datetime | int:
    days = re.fullmatch(r"\+?(\d{1,3})( days?)?", str(typed))
    return int(days[1]) if days else read_moment(typed)


def _known_zone(name: str) -> str:
    _zone(name)
    return name


def _read_percent(typed: object) -> object:
    if isinstance(typed, float) and 0 < typed < 1:
        raise ValueError(f"{typed} would be {typed}%. Write `{100 * typed:g}`, or `{typed}%`")
    return typed.removesuffix("%") if isinstance(typed, str) else typed


Percent = Annotated[float, BeforeValidator(_read_percent)]
Moment = Annotated[datetime, PlainValidator(read_moment)]
Extension = Annotated[datetime | int, PlainValidator(_read_extension)]
"""A new due time, or a number of extra days."""


class LatePolicy(BaseModel):
    """`late:` in grader.yml. An assignment's own `late:` replaces the keys that it names."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    zone: Annotated[str, AfterValidator(_known_zone)] | None = None  # Of times that name none.
    grace_minutes: float = Field(default=0, ge=0, le=100_000)
    slip_days: int = Field(default=0, ge=0)  # For each student, over the whole course.
    percent_per_day: Percent = Field(default=0, ge=0, le=100)  # Of the points earned.
    max_days: int | None = Field(default=None, ge=0)  # Later than this, work scores nothing.

    @property
    def has_effect(self) -> bool:
        return bool(self.slip_days or self.percent_per_day or self.max_days is not None)

    def placed(self, moment: datetime, like: datetime | None = None) -> datetime:
        """A time with no zone is in the course's, or else in that of `like`."""
        zone = _zone(self.zone) if self.zone else like.tzinfo if like else None
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)
