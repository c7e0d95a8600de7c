"""Members, and how they are matched to a roster's rows."""

import re
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet

from graders.errors import GraderError
from graders.grading.roster import Matching, Roster, Student, match_roster
from graders.grading.submission import Origin
from graders.service.models import Change, Member
from graders.sheets import Sheet


def students() -> QuerySet[Member]:
    return Member.objects.filter(is_staff=False, is_active=True)


def searched(members: QuerySet[Member], text: str) -> QuerySet[Member]:
    # On SQLite, `icontains` ignores the case of ASCII letters alone.
    for word in map(re.escape, text.replace("\0", "").split()[:10]):
        fields = Q(name__iregex=word) | Q(email__iregex=word) | Q(student_id__iregex=word)
        members = members.filter(fields)
    return members


def class_roster() -> Roster:
    """The class, with each member's key in the database as their row."""
    rows = (
        Student(m.pk, m.name, m.email or "", m.student_id, m.system_id, login=m.system_id)
        if m.system_id.isdigit()
        else Student(m.pk, m.name, m.email or "", m.student_id, login=m.system_id)
        for m in students()
    )
    return Roster("plain", Sheet("the roster", (), b""), None, {}, tuple(rows))


def match_members(roster: Roster, members: Iterable[Member]) -> Matching:
    """Keyed by each member's key in the database, as text."""
    return match_roster(roster, [Origin(str(m.pk), (m.person,)) for m in members])


@transaction.atomic
def import_roster(roster: Roster, who: Member, drop_others: bool) -> str:
    """Add the new and update the known, or change nothing and say why. No work is deleted."""
    Member.objects.select_for_update(no_key=True).earliest("pk")  # One import at a time.
    members = {str(member.pk): member for member in Member.objects.all()}
    listed = [m for m in members.values() if m.email or not m.is_staff]
    matching = match_members(roster, listed)
    if matching.ambiguous:
        raise GraderError(f"Nothing was imported. {next(iter(matching.ambiguous.values()))}")
    known = {rows[0]: members[key] for key, rows in matching.matched.items()}
    rows = [row for row in roster.students if row in known] + list(matching.missing)
    entered = {row: _filled(known.get(row) or Member(), row, roster) for row in rows}
    _require_distinct(entered, [m for key, m in members.items() if key not in matching.matched])
    for member in entered.values():
        member.save()
    others = students().filter(pk__in=list(members.keys() - matching.matched.keys()))
    dropped = others.update(is_active=False) if drop_others else 0
    what = f"{len(matching.missing)} added, {len(known)} already here, {dropped} dropped"
    Change.objects.create(who=who, what=f"Imported {roster.sheet.name}: {what}")
    return what


def _filled(member: Member, row: Student, roster: Roster) -> Member:
    email = next((text.lower() for text in (row.email, row.login) if "@" in text), "")
    if any(len(text) > 200 for text in (row.name, email, row.student_id, row.system_id, row.login)):
        raise GraderError(
            f"Nothing was imported. Row {row.row + 1} has over 200 letters in a cell."
        )
    if member.is_staff:
        return member
    if member.email and email not in ("", member.email):
        member.shut_out()  # The old address may have been someone else's.
    # Moodle numbers its participants afresh for each assignment.
    system_id = "" if roster.kind == "moodle" else row.system_id or row.login
    member.name, member.email = " ".join(row.name.split()) or member.name, email or member.email
    member.student_id = row.student_id or member.student_id
    member.system_id = system_id or member.system_id
    member.is_active = True
    return member


def _require_distinct(entered: dict[Student, Member], others: list[Member]) -> None:
    seen: dict[str, object] = {member.key: member for member in others}
    for row, member in entered.items():
        if not member.key:
            raise GraderError(f"Nothing was imported. Row {row.row + 1} has no name, email or ID.")
        if (first := seen.setdefault(member.key, row)) != row:
            raise GraderError(f"Nothing was imported. {first} and {row} are both {member.key}.")
