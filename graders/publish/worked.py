"""Each problem's model answer, as the code or text of a notebook cell."""

import ast
import re

from graders.course.release import Release

_ALREADY_IMPORTED = {"import numpy as np", "import pandas as pd"}


def worked_answers(release: Release) -> dict[str, str]:
    assignment, bindings = release.assignment, release.bindings()
    solution, checks = assignment.solution, assignment.checks
    # A value's name is taken by the value, so the function that computes it needs another.
    computed = "|".join(name for name, check in checks.items() if check.reads == "value") or "$^"
    shown: set[ast.stmt] = set()
    answers = {}
    for name, check in checks.items():
        if check.reads == "markdown":
            answers[name] = check.spec.model
        elif not check.shows_code:
            answers[name] = f"{name} = {_literal(check.model_answer(bindings.known(name)))}"
        else:
            behind = solution.behind(check.definition.reference)
            parts = [solution.text(node) for node in behind if node not in shown]
            shown.update(behind)
            if check.reads == "value":
                parts.append(f"{name} = {name}({', '.join(check.parameters)})")
            code = "\n\n\n".join(part for part in parts if part not in _ALREADY_IMPORTED)
            answers[name] = re.sub(rf"(?<![\w.])({computed})\(", r"solve_\1(", code)
    return answers


def _literal(answer: object) -> str:
    if isinstance(answer, str) and "\n" in answer and '"""' not in answer:
        lines = "\n".join(line.strip() for line in answer.strip().splitlines())
        return f'r"""\n{lines}\n"""'
    return repr(answer)
