"""Marks, overrides and extensions. Each is saved together with its line of the log."""

from datetime import datetime
from typing import Any

from django.db import transaction

from graders import policy
from graders.errors import GraderError
from graders.service.models import Attempt, Change, Extension, Mark, Member, Offering
from graders.service.people import students
from graders.service.snapshots import outline_of
from graders.service.standing import Standings


@transaction.atomic
def set_mark(offering: Offering, member: Member, mark: policy.Mark, who: Member) -> None:
    """A mark with no points removes the one that is there."""
    own: dict[str, Any] = {"offering": offering, "member": member}
    marks = Mark.objects.filter(**own, problem=mark.problem)
    before = f" (it was {old.plain.total:g})" if (old := marks.first()) else ""
    if not mark.points:
        marks.delete()
    elif fault := policy.fault_in(mark, outline_of(offering)):
        raise GraderError(f"The mark was not saved: {fault}")
    else:
        entered = {"points": mark.points, "comment": mark.comment, "version": mark.version}
        Mark.objects.update_or_create(entered, **own, problem=mark.problem)
    what = f"Set {mark.problem} to {mark.total:g}" if mark.points else f"Cleared {mark.problem}"
    why = mark.comment or "Marked by the rubric"
    Change.objects.create(**own, who=who, what=what + before, why=why)


@transaction.atomic
def extend(offering: Offering, member: Member, due: datetime | None, who: Member, why: str) -> None:
    own: dict[str, Any] = {"offering": offering, "member": member}
    if due:
        Extension.objects.update_or_create({"due": due}, **own)
    else:
        Extension.objects.filter(**own).delete()
    what = f"Extended to {due:%Y-%m-%d %H:%M %Z}" if due else "Ended the extension"
    Change.objects.create(**own, who=who, what=what, why=why)


def answerers(offering: Offering) -> list[int]:
    """The students who have work to mark, in the order in which it is marked."""
    graded = Attempt.objects.filter(offering=offering, status="graded").values("member")
    return list(students().filter(pk__in=graded).values_list("pk", flat=True))


def marked(offering: Offering, problem: str) -> set[int]:
    marks = Mark.objects.filter(offering=offering, problem=problem)
    return set(marks.values_list("member", flat=True))


def next_to_mark(offering: Offering, problem: str, after: int | None = None) -> int | None:
    """The next answer with no mark; failing that, one that has changed since it was marked."""
    order, done = answerers(offering), marked(offering, problem)
    start = order.index(after) + 1 if after in order else 0
    for pk in order[start:] + order[:start]:
        if pk not in done:
            return pk
    for member, _, grade in Standings(offering, list(students())).grades():
        mark = grade.marks.get(problem)
        if mark and mark.version != policy.answer_version(grade.result, problem):
            return int(member.pk)
    return None
