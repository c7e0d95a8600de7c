"""Why one submission got its score: as text, and as a page with the notebook as it ran."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from graders.course.outline import Outline
from graders.grading.submission import Cell
from graders.policy import Grade
from graders.publish.markup import templates

_LONGEST_CELL = 20_000
_ANCHOR = re.compile(r"<!-- problem \w+ -->")


def explanation_page(
    outline: Outline, group: Sequence[Grade], cells: Sequence[Cell], outputs: Mapping[int, str]
) -> str:
    """For staff alone. `outputs` holds what each cell printed, by its number."""
    shown = [replace(cell, source=_ANCHOR.sub("", cell.source[:_LONGEST_CELL])) for cell in cells]
    page = templates().get_template("explanation.html")
    return page.render(
        outline=outline,
        group=group,
        grade=group[0],
        result=group[0].result,
        notes=[*_provenance(group[0]), *group[0].notes],
        cells=shown,
        outputs=outputs,
    )


def explanation_lines(grade: Grade) -> Iterator[str]:
    result, late = grade.result, grade.late
    yield f"{result.origin.student}: {result.status}"
    width = max(map(len, result.problems), default=0)
    for name, problem in result.problems.items():
        score = "-" if problem.score is None else f"{problem.score:g}"
        failure, mark = problem.verdict.failure, grade.marks.get(name)
        stop = ": ".join(filter(None, (failure.place, failure.reason))) if failure else ""
        why = " ".join(filter(None, (problem.verdict.message, stop, mark.comment if mark else "")))
        yield f"  {name:{width}} {score:>5} / {problem.points:<4g} {why}".rstrip()
    if result.total is not None:
        yield f"Total: {result.total:g} of {result.points:g}, with {result.unmarked:g} unmarked."
    if late.days:
        yield f"Days late: {late.days}. Slip days: {late.slip_days}. Penalty: {late.percent:g}%."
    if grade.final is not None and grade.final != result.total:
        yield f"Final: {grade.final:g}."
    yield from (*_provenance(grade), *grade.notes)


def _provenance(grade: Grade) -> Iterator[str]:
    result = grade.result
    if result.release:
        numbers = "" if result.variant is None else f", set {result.variant} of the numbers"
        yield f"Graded on release {result.release}{numbers}."
    if result.origin.submitted_at:
        due = f"; due {grade.late.due:%Y-%m-%d %H:%M %Z}" if grade.late.due else ""
        yield f"Handed in {result.origin.submitted_at:%Y-%m-%d %H:%M %Z}".strip() + f"{due}."
