"""Audit a whole assignment: each problem, then its handout through the real sandbox."""

from collections.abc import Iterator
from functools import partial

from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import Release, draft_release, saved_ids, saved_release
from graders.errors import AuthorError
from graders.grading.judge import Judge
from graders.grading.submission import Origin
from graders.intake import read_submission
from graders.publish.handout import handout
from graders.publish.worked import worked_answers
from graders.sandbox import Sandbox
from graders.verify.leaks import leaks
from graders.verify.problem import verify_problem
from graders.verify.report import Report


def verify_assignment(course: Course, name: str, sandbox: Sandbox, seeds: int) -> list[Report]:
    reports = {"": Report("(handout)")}
    try:
        assignment = load_assignment(course, name)
        draft = draft_release(assignment)
        reports = {key: verify_problem(draft, key, seeds) for key in assignment.checks} | reports
        for release_id in set(saved_ids(assignment)) - {draft.id}:
            for problem, finding in _still_held(saved_release(assignment, release_id)):
                reports[problem].find(finding)
        for problem, finding in [*leaks(draft), *_through_the_sandbox(draft, sandbox)]:
            reports[problem].find(finding)
    except AuthorError as error:
        if not any(str(error) in report.findings for report in reports.values()):
            reports[""].find(str(error))
    return list(reports.values())


def _still_held(release: Release) -> Iterator[tuple[str, str]]:
    """Students may hold an earlier release's data and numbers, so those must still grade well."""
    for name, check in release.assignment.checks.items():
        if check.generates == "numbers":
            for finding in verify_problem(release, name, seeds=1).findings:
                yield name, f"in release {release.id}: {finding}"


def _through_the_sandbox(release: Release, sandbox: Sandbox) -> Iterator[tuple[str, str]]:
    judge = Judge(release.assignment, sandbox, {release.id: release})
    for label, answers, share in (("solved", worked_answers(release), 1), ("blank", {}, 0)):
        files = {"handout.ipynb": handout(release, answers).encode()}
        result = judge.grade(Origin(label), partial(read_submission, files)).result
        if result.status != "graded":
            yield "", f"the {label} handout is not graded: {result.reason}"
        for fault in result.faults:
            yield "", f"the {label} handout fails at {fault.place}: {fault.reason}"
        for name, problem in result.problems.items():
            if problem.verdict.credit not in (None, share):
                said = f"{problem.score:g} of {problem.points:g}. {problem.verdict.message}"
                said += f" {failure.reason}" if (failure := problem.verdict.failure) else ""
                yield name, f"the {label} handout earns {said}"
