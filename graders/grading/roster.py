"""Who is in the class, and which of them each submission belongs to."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from graders.grading.submission import Origin, Person
from graders.sheets import Sheet

Kind = Literal["canvas", "gradescope", "moodle", "blackboard", "brightspace", "plain"]

_ASSIGNMENT_WORD = r"(?:hw|homework|lab|ps|pset|assignment)[ _-]?\d{0,2}"
_DECORATION = re.compile(rf"^{_ASSIGNMENT_WORD}[ _-]+|[ _-]+{_ASSIGNMENT_WORD}$| ?\(\d\)$", re.I)
_CANVAS_TEST_STUDENT = "Student, Test"


@dataclass(frozen=True)
class Student:
    """One student's row of a roster."""

    row: int  # Its index in the sheet's rows.
    name: str = ""
    email: str = ""
    student_id: str = ""
    system_id: str = ""  # Canvas's user id, or Moodle's participant id.
    login: str = ""
    group: str = ""
    submitted_at: datetime | None = None  # Moodle gives the time here and not in the download.

    def __str__(self) -> str:
        known_as = self.name or self.email or self.login or self.student_id or self.system_id
        return f"{known_as} (row {self.row + 1})"


@dataclass(frozen=True)
class Roster:
    kind: Kind
    sheet: Sheet
    header_row: int | None  # A plain list may have none.
    columns: Mapping[str, int]  # Where "name", "email" and the other fields were found.
    students: tuple[Student, ...]


@dataclass(frozen=True)
class Matching:
    """Keyed by `Origin.student`. A group may be matched for one member and not for another."""

    matched: Mapping[str, tuple[Student, ...]]
    unmatched: Mapping[str, str]  # Each with a sentence for staff.
    ambiguous: Mapping[str, str]
    missing: tuple[Student, ...]  # On the roster, with no submission that could be theirs.

    def by_row(self, scores: Mapping[str, float | None]) -> dict[int, float | None]:
        """Each submission's score, given to every row that it was matched to."""
        return {s.row: scores.get(key) for key, rows in self.matched.items() for s in rows}


def match_roster(roster: Roster, origins: Iterable[Origin]) -> Matching:
    """Pair submissions with rows. Whatever could be read in two ways is reported, not paired."""
    index = _Index(roster)
    claims: dict[Student, dict[str, None]] = defaultdict(dict)
    unmatched: dict[str, list[str]] = defaultdict(list)
    ambiguous: dict[str, list[str]] = defaultdict(list)
    in_doubt: set[Student] = set()
    for origin in origins:
        for person in origin.people or (Person(name=origin.student),):
            found = index.find(person)
            if len(found) > 1:
                ambiguous[origin.student].append(f"{_label(person)} could be {_listed(found)}.")
                in_doubt |= found
            elif students := found or index.get("group", squashed(person.name)):
                for student in students:
                    claims[student][origin.student] = None
            else:
                unmatched[origin.student].append(f"{_label(person)} is not on the roster.")
    matched: dict[str, tuple[Student, ...]] = defaultdict(tuple)
    for student in roster.students:
        keys = list(claims.get(student, ()))
        for key in keys:
            if len(keys) == 1:
                matched[key] += (student,)
            else:
                rivals = ", ".join(keys[:5])
                ambiguous[key].append(f"{student} has {len(keys)} submissions: {rivals}.")
    absent = (s for s in roster.students if s not in claims and s not in in_doubt)
    missing = tuple(s for s in absent if (roster.kind, s.name) != ("canvas", _CANVAS_TEST_STUDENT))
    return Matching(dict(matched), _sentences(unmatched), _sentences(ambiguous), missing)


def squashed(text: str) -> str:
    """Letters and digits alone, without case or accents: what survives of a name in a file name."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in letters if c.isalnum() or (c > "\u036f" and _is_mark(c)))


def alias(text: str) -> str:
    """One spelling of an id or a name. Spreadsheets and YAML both drop leading zeros."""
    text = " ".join(text.casefold().split())
    return (text.lstrip("0") or "0") if text.isdigit() else text


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")  # The vowels of Indic scripts.


class _Index:
    def __init__(self, roster: Roster) -> None:
        self._kind = roster.kind
        self._fields: dict[str, dict[str, set[Student]]] = defaultdict(dict)
        for student in roster.students:
            for field, key in _keys(student):
                if key:
                    self._fields[field].setdefault(key, set()).add(student)

    def get(self, field: str, key: str) -> set[Student]:
        return self._fields[field].get(key, set())

    def find(self, person: Person) -> set[Student]:
        """The rows that a person could be. A name counts only where no id can be compared."""
        ids = {field: key for field, key in self._ids(person) if key and self._fields[field]}
        if not ids:
            return self._by_name(person.name)
        hits = [found for field, key in ids.items() if (found := self.get(field, key))]
        found = (set.intersection(*hits) or set.union(*hits)) if hits else set()
        if self._kind == "moodle" and "system_id" in ids:
            return {student for student in found if _is_participant(person, student)}
        return found

    def _ids(self, person: Person) -> Iterator[tuple[str, str]]:
        yield "email", person.email.casefold()
        yield "student_id", alias(person.student_id)
        if self._kind == "blackboard" or not person.system_id.isdigit():
            yield "login", alias(person.system_id)
        else:
            yield "system_id", person.system_id

    def _by_name(self, label: str) -> set[Student]:
        for text in (label, _DECORATION.sub("", label)):
            keys = {"name": squashed(text), "email": text.casefold(), "mailbox": text.casefold()}
            keys |= dict.fromkeys(("login", "student_id", "system_id"), alias(text))
            if found := set().union(*(self.get(field, key) for field, key in keys.items())):
                return found
        return set()


def _keys(student: Student) -> Iterator[tuple[str, str]]:
    email = (student.email or (student.login if "@" in student.login else "")).casefold()
    yield from (("email", email), ("mailbox", email.partition("@")[0]))
    yield from (("student_id", alias(student.student_id)), ("login", alias(student.login)))
    yield from (("system_id", student.system_id), ("group", squashed(student.group)))
    # Systems disagree on which name comes first, and some put the username in front.
    words = [squashed(word) for word in re.split(r"[\s,]+", student.name)[:12]]
    for turn in range(len(words)):
        name = "".join(words[turn:] + words[:turn])
        yield from (("name", name), ("name", name and squashed(student.login) + name))


def _is_participant(person: Person, student: Student) -> bool:
    """Moodle numbers groups and participants alike, so the number alone proves nothing."""
    label = squashed(person.name)
    is_blind = label + person.system_id == squashed(student.login)
    return is_blind or (bool(student.name) and label.endswith(squashed(student.name)))


def _label(person: Person) -> str:
    ids = ", ".join(filter(None, (person.email, person.student_id, person.system_id)))
    return f"{person.name} ({ids})" if person.name and ids else person.name or ids


def _listed(students: set[Student]) -> str:
    return " or ".join(map(str, sorted(students, key=lambda student: student.row)[:5]))


def _sentences(faults: Mapping[str, list[str]]) -> dict[str, str]:
    return {key: " ".join(sentences) for key, sentences in faults.items()}
