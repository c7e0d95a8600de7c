"""Whose score moved since the last run, and why."""

from collections.abc import Sequence
from dataclasses import replace

from graders.batch.folder import Published
from graders.course.outline import Outline
from graders.grading.result import fingerprint
from graders.policy import Grade


def described(outline: Outline, source: Published, group: Sequence[Grade]) -> Published:
    """In text, so that thousands of them take little room."""
    result = group[0].result
    basis = result.inputs | {
        "marks": fingerprint(
            *(repr([(m.problem, m.total) for m in g.marks.values()]) for g in group)
        ),
        "lateness": fingerprint(*(repr(grade.late.percent) for grade in group)),
        "waivers": fingerprint(repr((outline.spec.drop, outline.spec.free))),
    }
    unscored = "held" if result.status == "graded" else result.status
    finals = (unscored if grade.final is None else f"{grade.final:g}" for grade in group)
    scores = {name: p.score for name, p in result.problems.items() if p.score is not None}
    return replace(
        source,
        score=" and ".join(dict.fromkeys(finals)),
        problems=",".join(f"{name}={score:g}" for name, score in scores.items()),
        basis=",".join(f"{name}={value[:6]}" for name, value in basis.items()),
    )


def movement(before: Published, now: Published) -> str:
    old, new = _pairs(before.problems), _pairs(now.problems)
    problems = [
        f"{name} {old.get(name, '-')} -> {new.get(name, '-')}"
        for name in (old | new if old and new else ())
        if old.get(name) != new.get(name)
    ]
    basis = _pairs(before.basis)
    causes = [name for name, value in _pairs(now.basis).items() if basis.get(name) != value]
    detail = f" ({', '.join(problems)})" if problems else ""
    why = f"changed: {', '.join(causes)}" if causes else "it was tried again"
    return f"{before.score} -> {now.score}{detail}; {why}"


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split(",") if pair)
