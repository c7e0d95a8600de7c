"""Grade every upload, and write the results, the feedback and grades.csv."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from graders.batch.pool import available_cores, in_parallel
from graders.files import write_whole
from graders.grading.judge import Judge
from graders.intake import Upload
from graders.publish.feedback import feedback_page
from graders.publish.grades import Row, grade_row, grades_csv


def grade_batch(
    judge: Judge,
    uploads: Sequence[Upload],
    out: Path,
    jobs: int | None = None,
    on_progress: Callable[[], object] = lambda: None,
) -> list[Row]:
    assignment = judge.assignment
    names = list(assignment.checks)

    def grade(index: int) -> Row:
        upload = uploads[index]
        result, student = (
            judge.grade(upload.origin, partial(upload.read, names)),
            upload.origin.student,
        )
        write_whole(out / "feedback" / f"{student}.html", feedback_page(assignment, result))
        write_whole(out / "results" / f"{student}.json", result.model_dump_json(indent=1))
        return grade_row(result)

    judge.prepare()
    rows = []
    for row in in_parallel(grade, len(uploads), jobs or available_cores()):
        rows.append(row)
        on_progress()
    write_whole(out / "grades.csv", grades_csv(names, rows))
    return rows
