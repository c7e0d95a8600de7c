"""Marks, overrides and extensions. Each is saved together with its line of the log."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime

from graders import policy
from graders.course.outline import Outline
from graders.errors import GraderError
from graders.grading.result import Result
from graders.service.models import Attempt, Change, Extension, Mark, Member, Offering
from graders.service.people import students
from graders.service.snapshots import outline_of
from graders.service.standing import Standings, marks_by_student


def set_mark(
    offering: Offering, member: Member, mark: policy.Mark, who: Member, result: Result
) -> None:
    """A mark with no points removes the one that is there."""
    if mark.points and (fault := policy.fault_in(mark, outline_of(offering), result)):
        raise GraderError(f"The mark was not saved: {fault}")
    own = {"offering": offering, "member": member}
    what = f"Set {mark.problem} to {mark.total:g}" if mark.points else f"Cleared {mark.problem}"
    with offering.locked():
        if old := Mark.objects.filter(**own, problem=mark.problem).first():
            what += f" (it was {sum(old.points):g})"
            old.delete()
        if mark.points:
            Mark.objects.create(**own, **asdict(mark))
        Change.objects.create(**own, who=who, what=what, why=mark.comment or "Marked by the rubric")


def extend(offering: Offering, member: Member, due: datetime | None, who: Member, why: str) -> None:
    own = {"offering": offering, "member": member}
    what = f"Extended to {due:%Y-%m-%d %H:%M %Z}" if due else "Ended the extension"
    with offering.locked():
        Extension.objects.filter(**own).delete()
        if due:
            Extension.objects.create(**own, due=due)
        Change.objects.create(**own, who=who, what=what, why=why)


@dataclass
class Pile:
    """The answers to one problem that staff mark, each known by its student."""

    order: list[int] = field(default_factory=list)
    marked: set[int] = field(default_factory=set)  # As the answer and the rubric now stand.

    def next_unmarked(self, after: int | None = None) -> int | None:
        start = self.order.index(after) + 1 if after in self.order else 0
        waiting = (pk for pk in self.order[start:] + self.order[:start] if pk not in self.marked)
        return next(waiting, None)

    def beside(self, pk: int, step: int) -> int:
        at = self.order.index(pk) if pk in self.order else 0
        return self.order[(at + step) % len(self.order)] if self.order else pk


def piles(offering: Offering) -> dict[str, Pile]:
    """For each written problem, and each plot that someone sent as a picture."""
    standings = Standings(offering, list(students()))
    outline, spec = standings.outline, standings.outline.spec
    counted = {m.pk: entry.pk for m in standings.members if (entry := standings.counted(m)[0])}
    answers = dict(Attempt.objects.filter(pk__in=counted.values()).values_list("pk", "to_mark"))
    marks = marks_by_student(Mark.objects.filter(offering=offering))
    found = defaultdict(Pile, {n: Pile() for n, p in spec.problems.items() if p.get("rubric")})
    for member, attempt in counted.items():
        for problem, version in answers[attempt].items():
            found[problem].order.append(member)
            if _stands(marks[member].get(problem), version, outline):
                found[problem].marked.add(member)
    return {n: found[n] for n in outline.counted if n in found and n not in spec.free}


def _stands(mark: policy.Mark | None, version: str, outline: Outline) -> bool:
    """Whether it is for this answer, and still fits the rubric. A plot's needs no comment."""
    if mark is None or mark.version != version:
        return False
    return not policy.fault_in(replace(mark, comment="Any"), outline)
