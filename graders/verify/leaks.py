"""Look in what students receive for anything that gives an answer away."""

import ast
import io
import json
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from graders.checks.base import Check, Known
from graders.checks.value import ValueCheck
from graders.course.release import Release
from graders.portable.compare import is_rounding, is_whole
from graders.publish.handout import handout
from graders.publish.kit import kit_archive

_SPAN = re.compile(r"\$\$(.+?)\$\$|\$(.+?)\$|`(.+?)`", re.DOTALL)
_NUMBER = re.compile(r"\d[\d,]*\.?\d*")
_SHORTEST_CODE = 12


def leaks(release: Release) -> Iterator[tuple[str, str]]:
    """A problem's name, and what the handout gives away of it."""
    assignment, bindings = release.assignment, release.bindings()
    sources = ["".join(cell["source"]) for cell in json.loads(handout(release))["cells"]]
    wording = "\n".join(source for source in sources if release.mark not in source)
    with zipfile.ZipFile(io.BytesIO(kit_archive(release))) as kit:
        tests = "".join(kit.read(name).decode() for name in kit.namelist() if "tests/" in name)
    seed = assignment.course.settings.seed
    if len(seed) < 12:
        yield "", "the seed is short enough to guess from the handout's examples; lengthen it"
    elif seed in wording + tests:
        yield "", "the handout holds the course's seed"
    for name, check in assignment.checks.items():
        for leak in _answers_in(wording, release, check, bindings.known(name)):
            yield name, f"the handout gives the answer away: {leak[:80]}"


def _answers_in(wording: str, release: Release, check: Check[Any], known: Known) -> Iterator[str]:
    if check.reads == "markdown" or check.spec.answer == "text":
        answer = " ".join(str(check.model_answer(known)).split())
        if re.search(rf"(?i)(?<!\w){re.escape(answer)}(?!\w)", " ".join(wording.split())):
            yield answer
    elif check.spec.answer == "formula":
        spans = {"".join(groups) for groups in _SPAN.findall(wording)}
        sides = {side.strip(" .,\n") for span in spans for side in span.split("=")}
        formulas = sorted(side for side in sides if side not in check.parameters)
        yield from (formula for formula in formulas if check.judge(formula, known).right)
    elif check.shows_code:
        reference = release.assignment.solution.behind(check.definition.reference)[-1]
        for node in ast.walk(reference):
            code = ast.unparse(node.value) if isinstance(node, ast.Return) and node.value else ""
            is_code = len(code) >= _SHORTEST_CODE and re.search(r"[@*/(]", code)
            is_signature = code.partition("(")[0] in release.assignment.checks
            if is_code and not is_signature and code.replace(" ", "") in wording.replace(" ", ""):
                yield code
        # One of many sets of numbers is bound to match some figure by chance.
        if isinstance(check, ValueCheck) and not release.bindings().generators_behind(check.name):
            yield from _figures_in(wording, check, known)


def _figures_in(wording: str, check: ValueCheck[Any], known: Known) -> Iterator[str]:
    case = check.case(known)
    expected, tolerance = np.abs(case.expected.flat[0]), case.expected.tolerance
    if not case.compared or expected.size > 20:
        return
    for text in dict.fromkeys(_NUMBER.findall(wording)):
        digits = text.replace(",", "")
        if len(digits.replace(".", "").strip("0")) >= 3:
            figure = np.full(expected.shape, float(digits))
            rounded = is_rounding(figure, expected, tolerance) & ~is_whole(expected)
            if (rounded | (np.abs(figure - expected) <= tolerance)).any():
                yield text.rstrip(".,")
