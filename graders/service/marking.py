"""Marks, overrides and extensions. Each is saved together with its line of the log."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from graders import policy
from graders.errors import GraderError
from graders.grading.result import Result
from graders.service.models import Attempt, Change, Extension, Mark, Member, Offering
from graders.service.people import students
from graders.service.snapshots import outline_of
from graders.service.standing import Standings


@transaction.atomic
def set_mark(
    offering: Offering, member: Member, mark: policy.Mark, who: Member, result: Result
) -> None:
    """A mark with no points removes the one that is there."""
    own: dict[str, Any] = {"offering": offering, "member": member}
    marks = Mark.objects.filter(**own, problem=mark.problem)
    before = f" (it was {old.plain.total:g})" if (old := marks.first()) else ""
    if not mark.points:
        marks.delete()
    elif fault := policy.fault_in(mark, outline_of(offering), result):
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


def with_graded_work(offering: Offering, **that: bool) -> QuerySet[Member]:
    graded = Attempt.objects.filter(offering=offering, status="graded", **that).values("member")
    return students().filter(pk__in=graded)


def to_mark(offering: Offering) -> dict[str, list[int]]:
    """For each problem that staff mark, its students in order. A plot has only some of them."""
    spec = outline_of(offering).spec
    everyone = list(with_graded_work(offering).values_list("pk", flat=True))
    found = {name: everyone for name, problem in spec.problems.items() if problem.get("rubric")}
    drew = list(with_graded_work(offering, has_picture=True))
    for member, _, grade in Standings(offering, drew).grades():
        for name, problem in grade.result.problems.items():
            if problem.verdict.picture is not None:
                found.setdefault(name, []).append(member.pk)
    return {name: order for name, order in found.items() if name not in spec.waived}


def marked(offering: Offering, problem: str) -> set[int]:
    marks = Mark.objects.filter(offering=offering, problem=problem)
    return set(marks.values_list("member", flat=True))


def next_to_mark(offering: Offering, problem: str, after: int | None = None) -> int | None:
    """The next answer with no mark; failing that, one that has changed since it was marked."""
    order, done = to_mark(offering).get(problem, []), marked(offering, problem)
    start = order.index(after) + 1 if after in order else 0
    for pk in order[start:] + order[:start]:
        if pk not in done:
            return pk
    for member, _, grade in Standings(offering, list(students())).grades():
        mark = grade.marks.get(problem)
        if (
            mark
            and member.pk in order
            and mark.version != policy.answer_version(grade.result, problem)
        ):
            return int(member.pk)
    return None
