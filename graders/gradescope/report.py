"""A grade as Gradescope's results.json. Whatever a student wrote stays plain text."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any

from graders.checks.verdict import Verdict
from graders.course.gradescope import Visibility
from graders.grading.result import ProblemResult, Result
from graders.policy import Grade, Lateness
from graders.portable.failure import Failure

Report = dict[str, Any]

PLAIN: Report = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}
# In characters. Gradescope is reported to cut the middle out of an output of over 100,000.
_LONGEST_TEXT, _LONGEST_PICTURE = 20_000, 95_000


def tested(result: Result) -> dict[str, ProblemResult]:
    """Every problem but the prose that staff mark. It is the same set for each student."""
    problems = result.problems.items()
    return {name: p for name, p in problems if not (p.kind == "written" and p.rubric)}


def graded(grade: Grade, visibility: Mapping[str, Visibility], notes: Iterable[str]) -> Report:
    tests = [
        _test(name, problem) | {"visibility": visibility[name]}
        for name, problem in tested(grade.result).items()
    ]
    summary = [*notes, *_lateness(grade.late), *_summary(grade.result, visibility)]
    return PLAIN | {"score": grade.final, "output": fitted("\n\n".join(summary)), "tests": tests}


def _test(name: str, problem: ProblemResult) -> Report:
    test = {
        "name": f"{problem.title} ({name})",
        "score": problem.score or 0,
        "max_score": problem.points,
        "output": feedback(problem.verdict),
    }
    if (picture := problem.verdict.picture) and len(picture) <= _LONGEST_PICTURE:
        image = f'<img src="data:image/png;base64,{escape(picture)}">'
        test |= {"output": f"{escape(problem.verdict.message)}<br>{image}", "output_format": "html"}
    return test


def _lateness(late: Lateness) -> Iterator[str]:
    if late.days:
        slip = f" Slip days used: {late.slip_days}." if late.slip_days else ""
        cost = f"{late.percent:g}% is taken off." if late.percent else "Nothing is taken off here."
        yield f"It is {late.days} day{'s' * (late.days > 1)} late.{slip} {cost}"


def _summary(result: Result, visibility: Mapping[str, Visibility]) -> Iterator[str]:
    """Always shown, so it must not say whether any answer is right."""
    tests = tested(result)
    unseen = {name: p for name, p in tests.items() if visibility[name] != "visible"}
    waiting = {name for name, p in tests.items() if p.score is None and name not in unseen}
    if unseen:
        yield f"Scores for these, and so your total, are not shown yet: {', '.join(unseen)}."
    if by_hand := [name for name in result.problems if name not in tests or name in waiting]:
        yield f"Staff will mark: {', '.join(by_hand)}."
    if blank := [name for name, problem in unseen.items() if problem.verdict.unanswered]:
        yield f"No answer was found for: {', '.join(blank)}."
    failures = [*result.faults, *filter(None, (p.verdict.failure for p in unseen.values()))]
    if failures:
        yield "These lines failed. The rest of the notebook still ran."
        yield from map(_stopped, dict.fromkeys(failures))


def feedback(verdict: Verdict) -> str:
    said = [verdict.message, _stopped(verdict.failure) if verdict.failure else ""]
    if example := verdict.example:
        if example.inputs:
            said.append("A small example, which was not scored:")
        yours = "Your result" if example.inputs else "Your answer"
        shown = [*example.inputs.items(), (yours, example.got), ("Expected", example.expected)]
        said += [f"{caption}:\n{text}" for caption, text in shown if text]
    return fitted("\n\n".join(filter(None, said)) or "Right.")


def _stopped(failure: Failure) -> str:
    reason = ": ".join(filter(None, (failure.place.capitalize(), failure.reason)))
    return f"{reason}\n    {failure.source}" if failure.source else reason


def fitted(text: str) -> str:
    """Gradescope's JSON parser and database take neither a lone surrogate nor a NUL."""
    text = text.encode(errors="replace").decode().replace("\0", "?")
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}\n[The rest is cut.]"
