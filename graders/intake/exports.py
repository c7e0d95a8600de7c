"""What the names in a bulk download say about whose files they are."""

from dataclasses import dataclass
from datetime import datetime

from graders.grading.submission import Person
from graders.intake.entries import Entry, Listing


@dataclass(frozen=True)
class Attempt:
    """One handing-in, by one student or group."""

    student: str
    people: tuple[Person, ...] = ()
    submitted_at: datetime | None = None
    late: bool | None = None
    return_name: str = ""


Claim = tuple[Attempt, str, Entry]
"""A file, with the attempt it belongs to and the name that the student gave it."""


def claim_files(listing: Listing) -> tuple[list[Claim], Listing]:
    """The files that an LMS named, and the rest."""
    return [], listing
