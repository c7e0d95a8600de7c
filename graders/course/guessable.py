"""The problems whose score, with another attempt, would be as good as their key."""

import numpy as np

from graders.course.release import Release


def guessable(release: Release) -> list[str]:
    """Those with few possible answers, and those whose answer follows from one of them."""
    assignment, bindings, found = release.assignment, release.bindings(), set[str]()
    for name, check in assignment.checks.items():
        if name in assignment.spec.waived:
            continue
        is_value = check.spec.answer == "value"
        if (
            check.spec.answer in ("choice", "text")
            or found.intersection(bindings.ancestors(name))
            or (is_value and _is_count(check.model_answer(bindings.known(name))))
        ):
            found.add(name)
    return sorted(found)


def _is_count(answer: object) -> bool:
    """Up to three small whole numbers."""
    parts = answer.ravel().tolist() if isinstance(answer, np.ndarray) else answer
    if isinstance(parts, list):
        return len(parts) <= 3 and all(map(_is_count, parts))
    return isinstance(parts, int | float) and parts % 1 == 0 and abs(parts) < 1000
