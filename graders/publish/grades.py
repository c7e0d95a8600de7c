"""grades.csv: a row for each student."""

from collections.abc import Iterable, Sequence

from graders.grading.result import Result
from graders.sheets import write_csv

Row = dict[str, str | float | None]


def grade_row(result: Result) -> Row:
    origin = result.origin
    return {
        "student": origin.student,
        **{name: problem.score for name, problem in result.problems.items()},
        "total": result.total,
        "status": result.status,
        "unmarked": result.unmarked,
        "notes": " ".join(filter(None, (result.reason, *result.flags, *origin.notes))),
    }


def grades_csv(problems: Sequence[str], rows: Iterable[Row]) -> bytes:
    header = ["student", *problems, "total", "status", "unmarked", "notes"]
    return write_csv([header, *([row.get(column) for column in header] for row in rows)])
