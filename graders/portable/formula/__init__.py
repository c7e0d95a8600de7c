"""Read formulas and derivations, and check their form. See docs/formulas.md."""

from collections.abc import Mapping, Sequence
from typing import Any

from .chain import Task
from .reading import Notation
from .single import inspect_formula


def notation_of(
    example: Mapping[str, Any], random: Sequence[str] = (), variable: str = ""
) -> Notation:
    return Notation(example, tuple(random), variable)


def check_formula_form(
    answer: Any, *, shape: Sequence[int], **symbols: Any
) -> tuple[str | None, list[str]]:
    """The complaint or None, and the formula as LaTeX. Whether it is right is not checked."""
    complaint, latex, _ = inspect_formula(answer, notation_of(**symbols), tuple(shape))
    return complaint, latex


def check_derivation_form(
    answer: Any, *, task: Mapping[str, Any], **symbols: Any
) -> tuple[str | None, list[str]]:
    """The complaint or None, and the lines as LaTeX. Whether they are true is not checked."""
    asked = Task(notation_of(**symbols), **task)
    chain = asked.read(answer)
    meanings = [line.meaning for line in chain.lines]
    return chain.complaint or asked.progress(meanings).complaint, chain.latex
