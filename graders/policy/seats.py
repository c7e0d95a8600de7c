"""Whose grades a submission gives: one student's, or those of each member of a group."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from graders.grading.roster import Roster, Student, alias, match_roster
from graders.grading.submission import Origin, Person
from graders.policy.late import aliases


@dataclass(frozen=True)
class Seat:
    """One row of grades.csv."""

    origin: Origin
    person: Person
    row: int | None = None  # In the roster.
    login: str = ""
    doubt: str = ""  # Why the roster could not place the submission, or one of its authors.
    missing: bool = False  # On the roster, with nothing handed in.

    @property
    def aliases(self) -> list[str]:
        return [*aliases(self.origin, self.person), *([alias(self.login)] if self.login else [])]

    @property
    def identities(self) -> list[str]:
        """What finds the same student in another assignment. A name may be someone else's too."""
        ids = {
            "email": self.person.email,
            "id": self.person.student_id,
            "system": self.person.system_id,
            "file": "" if self.origin.people else self.origin.student,
        }
        known = [f"{kind} {alias(text)}" for kind, text in ids.items() if text]
        return known or [f"name {alias(self.person.name)}"]


def seats_for(origins: Sequence[Origin], roster: Roster | None) -> list[Seat]:
    """Every submission has a seat, and so has everyone on the roster."""
    if roster is None:
        return [Seat(origin, who) for origin in origins for who in origin.people or [Person()]]
    matching = match_roster(roster, origins)
    seats = []
    for origin in origins:
        key = origin.student
        doubt = " ".join(f[key] for f in (matching.unmatched, matching.ambiguous) if key in f)
        rows = matching.matched.get(key, ())
        seats += [_seat(origin, student, doubt, alone=len(rows) == 1) for student in rows]
        if not rows:
            seats += [Seat(origin, who, doubt=doubt) for who in origin.people or [Person()]]
    for student in matching.missing:
        key = student.email or student.student_id or student.login or student.name
        seats.append(replace(_seat(Origin(key), student), missing=True))
    return seats


def _seat(origin: Origin, student: Student, doubt: str = "", alone: bool = False) -> Seat:
    sent_as = origin.people[0].system_id if alone and len(origin.people) == 1 else ""
    system_id = student.system_id or sent_as or student.login
    person = Person(student.name, student.email, student.student_id, system_id)
    timed = replace(origin, submitted_at=origin.submitted_at or student.submitted_at)
    return Seat(timed, person, student.row, student.login, doubt)


def by_alias(seats: Iterable[Seat]) -> dict[str, list[Seat]]:
    found: dict[str, list[Seat]] = defaultdict(list)
    for seat in seats:
        for name in dict.fromkeys(seat.aliases):
            found[name].append(seat)
    return dict(found)
