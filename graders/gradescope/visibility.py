"""When each problem's score is shown, so that resubmitting cannot stand in for solving."""

import numpy as np

from graders.course.gradescope import Visibility
from graders.course.release import Release


def visibilities(release: Release) -> dict[str, Visibility]:
    assignment = release.assignment
    guessable: set[str] = set()
    for name, check in assignment.checks.items():
        # The score of a value that builds on a choice can tell which choice is right.
        gives_away = check.generates == "numbers" and guessable & set(check.definition.needs)
        if name not in assignment.spec.waived and (gives_away or _has_few_answers(release, name)):
            guessable.add(name)
    settings = assignment.spec.gradescope
    return {name: settings.visibility_of(name, name in guessable) for name in assignment.checks}


def _has_few_answers(release: Release, name: str) -> bool:
    """A choice, a word, or up to three small whole numbers."""
    check = release.assignment.checks[name]
    if check.spec.answer != "value":
        return check.spec.answer in ("choice", "text")
    answer = check.model_answer(release.bindings().known(name))
    parts = np.ravel(answer).tolist() if isinstance(answer, np.ndarray) else answer
    parts = parts if isinstance(parts, list) else [parts]
    return len(parts) <= 3 and all(
        isinstance(part, int | float) and part % 1 == 0 and abs(part) < 1000 for part in parts
    )
