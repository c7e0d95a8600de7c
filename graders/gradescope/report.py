"""A grade as otter's `GradingResults`, and those as Gradescope's results.json, in plain text."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from otter.run import AutograderConfig
from otter.test_files import ExceptionTestFile, GradingResults, TestCase, TestCaseResult

from graders.checks.verdict import Verdict
from graders.course.gradescope import Visibility
from graders.grading.result import Result
from graders.policy import Grade
from graders.portable.failure import Failure

Report = dict[str, Any]

NOT_GRADED = (
    "NOT GRADED: a fault in the autograder",
    "Something went wrong on our side, and the 0 that is shown is not your score. Your work is "
    "safe, and this does not count as an attempt. Tell the course staff, who can see the cause "
    "and grade it again.",
)
UNREADABLE = "Your submission could not be read"
_LONGEST = 20_000  # Characters. Gradescope is reported to cut the middle out of 100,000.
_PLAIN = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}


def otter_results(result: Result) -> GradingResults:
    """Made of otter's classes alone, so that `otter grade` can unpickle it without us."""
    if result.status != "graded":
        return GradingResults.without_results(RuntimeError(f"{result.status}: {result.reason}"))
    tests = []
    for name, problem in result.problems.items():
        if problem.written is None:
            case = TestCase(name, "", True, problem.points, None, None)
            test = ExceptionTestFile(name, f"tests/{name}", [case], all_or_nothing=False)
            said = _fitted("\n\n".join(_explained(problem.verdict)) or "Right.")
            test.test_case_results = [TestCaseResult(case, said, problem.verdict.right)]
            test.update_score(problem.score or 0)
            tests.append(test)
    return GradingResults(tests)


def graded(grade: Grade, visibility: Mapping[str, Visibility], notes: Iterable[str]) -> Report:
    result, results = grade.result, otter_results(grade.result)
    config = AutograderConfig({"show_hidden": True, "force_public_test_summary": False})
    report: Report = results.to_gradescope_dict(config)
    for test in report["tests"]:
        name = test["name"]
        test["name"] = f"{result.problems[name].title} ({name})"
        test["output"] = results.get_result(name).test_case_results[0].message
        test["visibility"] = visibility[name]
    summary = _fitted("\n\n".join([*notes, *_summary(grade, visibility)]))
    score = round(results.total * (1 - (grade.late.percent or 0) / 100), 6)
    return report | _PLAIN | {"score": score, "output": summary}


def refusal(title: str, message: str) -> Report:
    """Gradescope requires a score, even of work that has none."""
    test = {"name": title, "output": _fitted(message), "status": "failed", "visibility": "visible"}
    return {**_PLAIN, "score": 0, "output": f"{title}.", "tests": [test]}


def _summary(grade: Grade, visibility: Mapping[str, Visibility]) -> Iterator[str]:
    """Always shown, so it must not say whether any answer is right."""
    result, late = grade.result, grade.late
    if late.days:
        cost = f"{late.percent:g}% is taken off." if late.percent else "Nothing is taken off here."
        slip = " Staff settle slip days." if late.slip_days else ""
        yield f"It is {late.days} day{'s' * (late.days > 1)} late. {cost}{slip}"
    unseen = {name: p for name, p in result.problems.items() if visibility[name] != "visible"}
    if later := [name for name, problem in unseen.items() if problem.written is None]:
        yield f"Scores for these, and so your total, are not shown yet: {', '.join(later)}."
    if written := [name for name, p in result.problems.items() if p.written is not None]:
        yield f"Staff will mark: {', '.join(written)}."
    if blank := [name for name, p in unseen.items() if p.verdict.unanswered]:
        yield f"No answer was found for: {', '.join(blank)}."
    failures = [*result.faults, *filter(None, (p.verdict.failure for p in unseen.values()))]
    if failures:
        yield "These lines failed. The rest of the notebook still ran."
        yield from map(_stopped, dict.fromkeys(failures))


def _explained(verdict: Verdict) -> Iterator[str]:
    if verdict.message:
        yield verdict.message
    if verdict.failure:
        yield _stopped(verdict.failure)
    if example := verdict.example:
        if example.inputs:
            yield "A small example, which was not scored:"
        yours = "Your result" if example.inputs else "Your answer"
        shown = [*example.inputs.items(), (yours, example.got), ("Expected", example.expected)]
        yield from (f"{caption}:\n{text}" for caption, text in shown if text)


def _stopped(failure: Failure) -> str:
    reason = ": ".join(filter(None, (failure.place.capitalize(), failure.reason)))
    return f"{reason}\n    {failure.source}" if failure.source else reason


def _fitted(text: str) -> str:
    """Gradescope's JSON parser and database take neither a lone surrogate nor a NUL."""
    text = text.encode(errors="replace").decode().replace("\0", "?")
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}\n[The rest is cut.]"
