"""What the zip's run_otter.py calls: `run_otter.py gradescope|otter|reference FOLDER`.

FOLDER is laid out as /autograder is. NumPy and otter are imported late, while the sandbox warms up.
"""

import gc
import json
import math
import os
import pickle
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from graders.batch.start import start_sandbox
from graders.course.course import Course
from graders.course.gradescope import COURSE, GradescopeSettings
from graders.course.outline import Outline, load_outline
from graders.errors import GraderError
from graders.files import write_whole
from graders.gradescope.attempts import OUR_FAULT, ledger, ungraded, used_up
from graders.gradescope.metadata import Metadata
from graders.gradescope.report import Report, graded
from graders.grading.result import Result
from graders.intake import upload_from_folder
from graders.policy import grade_of

if TYPE_CHECKING:
    from graders.course.assignment import Assignment
    from graders.course.release import Release

_SHARE_OF_TIME = 0.85  # Gradescope counts by the clock, and at its limit discards everything.
_RESERVED_MB = 384  # For the judge, the warm parent and Gradescope's own harness.


def main(name: str) -> None:
    # As the command line does, before NumPy loads, so that every door adds in the same order.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    gc.set_threshold(50_000)
    task, folder = sys.argv[1:]
    tasks = {"gradescope": for_gradescope, "otter": for_otter, "reference": check_reference}
    try:
        tasks[task](load_outline(Course.load(Path(folder, "source", COURSE)), name), Path(folder))
    except GraderError as error:
        sys.exit(f"Error: {error}")


def for_gradescope(outline: Outline, root: Path) -> None:
    def save(report: Report) -> None:
        write_whole(root / "results/results.json", json.dumps(report, allow_nan=False))

    metadata = Metadata.read(root / "submission_metadata.json")
    save(ungraded(metadata, OUR_FAULT))  # This stands if the judge is killed.
    save(_report(outline, root, metadata))


def _report(outline: Outline, root: Path, metadata: Metadata) -> Report:
    settings = outline.spec.gradescope
    wait = used_up(metadata, settings.attempts_per_day)
    if wait and metadata.earlier[-1].results.scored:
        return ungraded(metadata, wait)
    result, release = _grade(outline, root, root / "submission", metadata, within=settings)
    if result.status != "graded":
        return ungraded(metadata, result.reason if result.status == "unreadable" else OUR_FAULT)
    from graders.course.guessable import guessable
    from graders.grading.judge import RAN_SHORT

    visibility = settings.visibilities(result.problems, guessable(release))
    notes = ["Your submission was read and run."]
    if wait:  # No earlier grade can stand in, and this one must not be lost.
        visibility |= {n: "after_published" for n, when in visibility.items() if when != "hidden"}
        notes.append(wait)
    elif limit := settings.attempts_per_day:
        number = sum(metadata.last_day.values()) + 1
        notes.append(f"This is attempt {number} of {limit} in 24 hours.")
    if RAN_SHORT in result.flags:
        notes.append(f"{RAN_SHORT} If your code is right but slow, tell the course staff.")
    grade = grade_of(outline, result, late=metadata.lateness(outline))
    return graded(grade, visibility, notes) | {"extra_data": ledger(metadata, counted=True)}


def for_otter(outline: Outline, root: Path) -> None:
    """On the instructor's own machine, Gradescope's limits do not apply."""
    result, _ = _grade(outline, root, root / "submission", Metadata(), within=None)
    from graders.gradescope.plugin import otter_results

    write_whole(root / "results/results.pkl", pickle.dumps(otter_results(result)))


def check_reference(outline: Outline, root: Path) -> None:
    from graders.course.assignment import load_assignment
    from graders.course.release import current_release
    from graders.publish.handout import handout
    from graders.publish.worked import worked_answers

    release = current_release(load_assignment(outline.course, outline.name))
    with TemporaryDirectory() as folder:
        write_whole(Path(folder, "reference.ipynb"), handout(release, worked_answers(release)))
        result, _ = _grade(outline, root, Path(folder), Metadata(), within=outline.spec.gradescope)
    lost = [
        f"{name}: {problem.verdict.message} {problem.verdict.failure or ''}"
        for name, problem in result.problems.items()
        if problem.verdict.credit not in (None, 1)
    ]
    if result.status != "graded" or lost:
        raise GraderError("\n".join(["The reference lost points.", result.reason, *lost]))
    print(f"The reference earns all {result.total:g} automatic points.")


def _grade(
    outline: Outline,
    root: Path,
    folder: Path,
    metadata: Metadata,
    within: GradescopeSettings | None,
) -> "tuple[Result, Release]":
    seconds = within.timeout_minutes * 60 * _SHARE_OF_TIME if within else math.inf
    stem = min((path.stem for path in folder.glob("*.ipynb")), default="submission")
    upload = upload_from_folder(folder, metadata.origin(otherwise=stem))
    deadline = time.monotonic() + seconds
    with start_sandbox(outline.course, [upload], [root, folder], deadline) as sandbox:
        from graders.course.assignment import load_assignment
        from graders.grading.judge import Judge

        assignment = load_assignment(outline.course, outline.name)
        judge = Judge(_fitted_in(within.memory_mb, assignment) if within else assignment, sandbox)
        result = judge.grade(upload.origin, upload.read).result
    grade = grade_of(outline, result)
    print(f"Status: {grade.result.status}.", *grade.notes, sep="\n")  # Only staff see the console.
    return grade.result, judge.current


def _fitted_in(memory_mb: int, assignment: "Assignment") -> "Assignment":
    left = min(assignment.limits.memory_mb, memory_mb - _RESERVED_MB)
    limits = assignment.spec.limits.model_copy(update={"memory_mb": left})
    return replace(assignment, spec=assignment.spec.model_copy(update={"limits": limits}))
