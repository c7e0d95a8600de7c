"""Run one student's notebook again, and set it beside the marks and lateness of the batch."""

import difflib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from graders.batch.folder import Folder
from graders.batch.register import Register
from graders.batch.run import recognised, whole_class
from graders.errors import GraderError
from graders.files import write_whole
from graders.grading.judge import Judge
from graders.grading.roster import alias
from graders.intake import Upload
from graders.policy import Grade
from graders.policy.seats import Seat, by_alias
from graders.publish.explanation import explanation_page


def explain_one(
    judge: Judge, uploads: Sequence[Upload], student: str | None, out: Path
) -> tuple[Grade, Path]:
    """The student's grade, and the page that was written."""
    folder = Folder(out, judge.assignment.name)
    uploads = recognised(uploads, folder, folder.memory())
    given = {upload.origin.student: upload for upload in uploads}
    origins = whole_class(uploads, folder)
    register = Register(judge.assignment, folder, origins, folder.last_roster())
    asked = _chosen([seat for key in given for seat in register.seats_of[key]], student)
    key = asked.origin.student
    upload = given[key]
    result, submission, outputs = replace(judge, echo=True).grade(upload.origin, upload.read)
    seats = sorted(register.seats_of[key], key=lambda seat: seat != asked)
    group = [register.grade(seat, result) for seat in seats]
    if (saved := folder.result(key)) and saved.total != result.total:
        was = saved.status if saved.total is None else f"{saved.total:g} before marks"
        group[0] = group[0].held(f"The last grading differs: it gave {was}. Grade again.")
    page = out / "explained" / f"{key}.html"
    write_whole(page, explanation_page(judge.assignment, group, submission.cells, outputs))
    return group[0], page


def _chosen(seats: list[Seat], student: str | None) -> Seat:
    named = by_alias(seats)
    exact = [seat for seat in seats if student in (None, seat.origin.student)]
    found = exact or named.get(alias(student or ""), [])
    keys = list(dict.fromkeys(seat.origin.student for seat in found))
    if len(keys) == 1:
        return found[0]
    if keys:
        raise GraderError(f"Say which student, such as {' or '.join(keys[:3])}.")
    near = difflib.get_close_matches(alias(student or ""), named, n=1)
    hint = f"Did you mean {near[0]}?" if near else "Give a `student` of grades.csv, or an id."
    raise GraderError(f"There is no submission of {student} there. {hint}")
