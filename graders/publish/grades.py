"""grades.csv: a row for each student."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain

from graders.course.outline import Outline
from graders.policy import FINAL, Grade
from graders.sheets import Value, write_csv

Row = dict[str, Value]

_LATE = ("final", "days_late", "slip_days", "slip_days_left", "penalty")
_PERSON = ("name", "email", "student_id", "system_id")


def grade_row(grade: Grade) -> Row:
    result, late = grade.result, grade.late
    row: Row = {
        "student": result.origin.student,
        **{name: problem.score for name, problem in result.problems.items()},
        "total": result.total,
        "status": result.status,
        "unmarked": result.unmarked,
        **{column: text for column, text in asdict(grade.person).items() if text},
        "notes": " ".join(grade.notes),
        "final": grade.final,
    }
    if (late.due or late.days is not None) and result.status == "graded":
        penalty = None if FINAL in grade.marks else late.percent
        figures = (late.days, late.slip_days, late.slip_days_left, penalty)
        row |= zip(_LATE[1:], figures, strict=True)
    return row


def grades_csv(outline: Outline, rows: Sequence[Row]) -> bytes:
    """The columns of lateness and of identity appear only where some row has a use for them."""
    adjusted = outline.due or any("penalty" in row or row["final"] != row["total"] for row in rows)
    header = [
        *("student", *outline.spec.problems, "total", "status", "unmarked"),
        *(_LATE if adjusted else ()),
        *(column for column in _PERSON if any(column in row for row in rows)),
        "notes",
    ]
    return write_csv(chain([header], ([row.get(column) for column in header] for row in rows)))
