"""Whose score moved since the last run, and why."""

from collections.abc import Sequence

from graders.batch.folder import Score
from graders.course.outline import Outline
from graders.grading.result import fingerprint
from graders.policy import Grade


def score_of(outline: Outline, group: Sequence[Grade]) -> Score:
    result = group[0].result
    marks = [[(mark.problem, mark.total) for mark in grade.marks.values()] for grade in group]
    policy = {
        "marks": fingerprint(repr(marks)),
        "lateness": fingerprint(repr([grade.late.percent for grade in group])),
        "waivers": fingerprint(repr((outline.spec.drop, outline.spec.free))),
    }
    unscored = "held" if result.status == "graded" else result.status
    finals = (unscored if grade.final is None else f"{grade.final:g}" for grade in group)
    scores = {name: p.score for name, p in result.problems.items() if p.score is not None}
    return Score(" and ".join(dict.fromkeys(finals)), scores, result.inputs | policy)


def movement(before: Score, now: Score) -> str:
    """Nothing if no score has moved."""
    old, new = before.problems, now.problems
    if before.final == now.final and old == new:
        return ""
    moved = [name for name in old | new if old.get(name) != new.get(name)]
    steps = (f"{name} {_shown(old.get(name))} -> {_shown(new.get(name))}" for name in moved)
    detail = f" ({', '.join(steps)})" if moved and old and new else ""
    causes = [name for name, value in now.basis.items() if before.basis.get(name) != value]
    why = f"changed: {', '.join(causes)}" if causes else "it was tried again"
    return f"{before.final} -> {now.final}{detail}; {why}"


def _shown(score: float | None) -> str:
    return "-" if score is None else f"{score:g}"
