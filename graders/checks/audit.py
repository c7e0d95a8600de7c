"""Try a problem's own listed answers on it. `verify` reports the flaws; `release` redraws."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from graders.checks.base import Check, Known
from graders.checks.verdict import Verdict


@dataclass(frozen=True)
class Trial:
    meant_right: bool
    verdict: Verdict
    flaw: str | None


def right_trials(check: Check[Any], known: Known) -> Iterator[Trial]:
    for solution in (check.definition.reference, *check.definition.alternatives):
        verdict = check.judge(check.answer_of(solution, known), known)
        why = verdict.failure.reason if verdict.failure else verdict.message
        flaw = f"the right solution `{solution.__name__}` loses points: {why}"
        yield Trial(True, verdict, None if verdict.right else flaw)


def wrong_trials(check: Check[Any], known: Known) -> Iterator[Trial]:
    for mistake in check.definition.mistakes:
        verdict = check.judge(check.answer_of(mistake.function, known), known)
        flaw = None
        if verdict.right:
            flaw = f"the mistake `{mistake.name}` earns full credit"
        elif verdict.message != mistake.message and verdict.mistake != mistake.name:
            seen = f"is taken for `{verdict.mistake}`" if verdict.mistake else "is not recognised"
            flaw = f"the mistake `{mistake.name}` {seen}"
        yield Trial(False, verdict, flaw)
    for description, answer in check.empty_answers(known):
        verdict = check.judge(answer, known)
        yield Trial(False, verdict, f"{description} earns credit" if verdict.credit else None)
