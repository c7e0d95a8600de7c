"""Grade the one submission in a folder that is laid out as /autograder is."""

import json
import pickle
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from graders.batch.start import start_sandbox
from graders.course.assignment import Assignment, load_assignment
from graders.course.course import Course
from graders.course.release import current_release
from graders.errors import GraderError
from graders.files import write_whole
from graders.gradescope.attempts import within_limit
from graders.gradescope.budget import Budget
from graders.gradescope.metadata import Metadata
from graders.gradescope.package import COURSE
from graders.gradescope.report import NOT_GRADED, UNREADABLE, Report, graded, otter_results, refusal
from graders.gradescope.visibility import visibilities
from graders.grading.judge import Judge
from graders.grading.result import Result
from graders.intake import upload_from_folder
from graders.policy import grade_of
from graders.publish.handout import handout
from graders.publish.worked import worked_answers
from graders.sandbox import Sandbox

_RAN_SHORT = (
    "It ran too long for Gradescope, so slow parts were stopped early. Remove any loop that does "
    "not end. If your code is right but slow, tell the course staff."
)


@dataclass
class Autograder:
    root: Path
    started: float  # By time.monotonic.
    ran_short: bool = False

    @cached_property
    def assignment(self) -> Assignment:
        course = Course.load(self.root / "source" / COURSE)
        return load_assignment(course, *course.assignment_files)

    def for_gradescope(self) -> None:
        metadata = Metadata.read(self.root / "submission_metadata.json")
        limit = self.assignment.spec.gradescope.attempts_per_day
        report = within_limit(metadata, limit, partial(self._report, metadata))
        write_whole(self.root / "results/results.json", json.dumps(report, allow_nan=False))

    def for_otter(self) -> None:
        """On the instructor's own machine, Gradescope's limits do not apply."""
        self._publish(self._grade(self.root / "submission", Metadata(), on_gradescope=False))

    def check_reference(self) -> None:
        release = current_release(self.assignment)
        with TemporaryDirectory() as folder:
            write_whole(Path(folder, "reference.ipynb"), handout(release, worked_answers(release)))
            result = self._grade(Path(folder), Metadata())
        lost = [
            f"{name}: {problem.verdict.message} {problem.verdict.failure or ''}"
            for name, problem in result.problems.items()
            if problem.verdict.credit not in (None, 1)
        ]
        if result.status != "graded" or lost:
            raise GraderError("\n".join(["The reference lost points.", result.reason, *lost]))
        print(f"The reference earns all {result.total:g} automatic points.")

    def _report(self, metadata: Metadata) -> tuple[Report, bool]:
        result = self._grade(self.root / "submission", metadata)
        self._publish(result)
        if result.status == "unreadable":
            return refusal(UNREADABLE, result.reason), False
        if result.status == "error":
            return refusal(*NOT_GRADED), False
        grade = grade_of(self.assignment, result, late=metadata.lateness(self.assignment))
        notes = ["Your submission was read and run.", *[_RAN_SHORT] * self.ran_short]
        return graded(grade, visibilities(current_release(self.assignment)), notes), True

    def _grade(self, folder: Path, metadata: Metadata, on_gradescope: bool = True) -> Result:
        assignment = self.assignment
        stem = min((path.stem for path in folder.glob("*.ipynb")), default="submission")
        upload = upload_from_folder(folder, metadata.origin(otherwise=stem))
        with start_sandbox(assignment.course, [upload], [self.root, folder]) as sandbox:
            budget = Budget(sandbox, assignment.spec.gradescope, self.started)
            judge = Judge(assignment, cast(Sandbox, budget) if on_gradescope else sandbox)
            result = judge.grade(upload.origin, partial(upload.read, list(assignment.checks)))
        self.ran_short = budget.ran_short
        return grade_of(assignment, result).result

    def _publish(self, result: Result) -> None:
        """Only staff see the console and otter's pickle."""
        if result.status != "graded":
            print(f"NOT GRADED ({result.status}): {result.reason}")
        print(*result.flags, *[_RAN_SHORT] * self.ran_short, sep="\n")
        write_whole(self.root / "results/results.pkl", pickle.dumps(otter_results(result)))
