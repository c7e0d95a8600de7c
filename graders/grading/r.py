"""What the judge needs to know of R: its habits of form, and its words."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from graders.checks.base import Check, Known
from graders.course.release import Release
from graders.portable.failure import Failure
from graders.portable.plain import Plain

_WORDS = {
    "a dict or Series with the keys": "a named vector or list with the names",
    "a dict with": "a named list with",
    "DataFrame": "data frame",
    "is None": "is NULL",
    "a matplotlib Figure or Axes": "a plot",
    "the Figure or Axes": "a ggplot",
    "Use pyplot, pandas or seaborn.": "Or draw here with base graphics, which staff mark by eye.",
    "textbook, NumPy or LaTeX": "textbook, R or LaTeX",
    "`inv(A) @ B.T @ c`": "`solve(A) %*% t(B) %*% c`",
    "in the text cell below": "below",
}
_ASKED_NAMES = re.compile(r"`\(([\w, ]+)\)`")
_ABSENT = re.compile(r"there is no package called ‘([\w.]{1,60})’")
_PREDICTED = ["fit", "lwr", "upr"]


def in_r_words(text: str) -> str:
    for python, r in _WORDS.items():
        text = text.replace(python, r)
    return text


def package_flags(faults: Iterable[Failure]) -> list[str]:
    """Right work may have lost points for want of a package that staff could install."""
    absent = {name for fault in faults for name in _ABSENT.findall(fault.reason)}
    return [f"It uses the R package {name}, which is not installed." for name in sorted(absent)]


def setup_file(release: Release) -> str:
    """What the handout sources. Not named `.R`, or it could be taken for the student's work."""
    return f"{release.assignment.name}-setup-{release.id}.dat"


def asked_names(check: Check[Any]) -> list[str]:
    """The names of an answer's parts, where the wording gives them as in `(U, d, V)`."""
    found = _ASKED_NAMES.search(check.spec.ask)
    return re.findall(r"\w+", found[1]) if found else []


def forms_of(public: dict[str, Plain]) -> list[Plain]:
    """The templates in a self-check."""
    return [*public.get("forms", ()), *(example["value"] for example in public.get("examples", ()))]


def as_asked(answer: Any, check: Check[Any], known: Known) -> Any:
    """An answer, or a function's results, without the names that R attaches to everything."""
    template, names = next(iter(forms_of(check.self_check(known))), None), asked_names(check)
    if check.reads != "calls":
        return _arranged(answer, template, names)
    return lambda arguments: [_arranged(got, template, names) for got in answer(arguments)]


def _arranged(answer: Plain, template: Plain, names: list[str]) -> Plain:
    if isinstance(template, pd.DataFrame):
        return answer
    if isinstance(answer, pd.DataFrame) and (len(answer) == 1 or isinstance(template, list | dict)):
        if answer.columns.has_duplicates:
            return answer
        columns = {name: column.tolist() for name, column in answer.items()}
        if len(answer) == 1:
            answer = {name: entries[0] for name, entries in columns.items()}
        elif len(columns) == len(template):
            answer = columns
    if isinstance(template, dict):
        return answer
    if isinstance(answer, dict | pd.Series):
        answer = _in_order(dict(answer.items()), template, names)
    if not isinstance(template, list):
        return answer
    if isinstance(answer, np.ndarray) and answer.ndim == 2 and len(answer) != len(template):
        return answer.T if answer.shape[1] == len(template) else answer  # From `cbind`.
    if isinstance(answer, list) and len(answer) == len(template):
        return [_arranged(*pair, []) for pair in zip(answer, template, strict=True)]
    return answer


def _in_order(parts: dict[str, Plain], template: Plain, names: list[str]) -> Plain:
    if list(parts) == _PREDICTED and isinstance(template, float):
        return parts["fit"]
    if list(parts) == _PREDICTED and isinstance(template, np.ndarray) and template.size == 2:
        return [parts["lwr"], parts["upr"]]
    for spelling in (str, str.casefold):  # `svd` says `u` for `U`.
        by_name = {spelling(name): part for name, part in parts.items()}
        if len(by_name) == len(parts) and sorted(by_name) == sorted(map(spelling, names)):
            return [by_name[spelling(name)] for name in names]
    return list(parts.values())
