"""Read formulas and derivations, and check their form. See docs/formulas.md."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .chain import Task, without_labels
from .lines import split_chain
from .reading import Meaning, Notation, Shape, read, shape_complaint, typeset_if_parsed
from .tree import FormulaError

_LABEL = re.compile(r"[\w\s\\{}^*\u0302]+")
_WHERE = re.compile(r"(?s)(.*?) where ([A-Z]) ?=(.*)")


class Inspected(NamedTuple):
    complaint: str | None
    latex: list[str]
    meaning: Meaning | None = None


def inspect_formula(
    answer: Any, notation: Notation, shape: Shape | None = None, most_symbols: int | None = None
) -> Inspected:
    """Of `name = working = formula`, the last part is the answer; `formula = name` also works."""
    where = _WHERE.match(answer) if isinstance(answer, str) and "#" not in answer else None
    if where and where[2] not in (*notation.example, "I"):
        answer = where.expand(r"\2 = \3\n\1")
    try:
        *definitions, run = split_chain(answer, tuple(notation.example))
    except FormulaError as error:
        return Inspected(str(error), [])
    for definition in definitions:
        formulas, notation = without_labels(definition, notation)
        if formulas == definition:
            return Inspected("Give one formula. A line before it may only name a part of it.", [])
    *earlier, text = run
    if earlier and _LABEL.fullmatch(text) and not typeset_if_parsed(text, notation):
        text = earlier[-1] if typeset_if_parsed(earlier[-1], notation) else text
    try:
        meaning = read(text, notation, shape)
    except FormulaError as error:
        return Inspected(str(error), typeset_if_parsed(text, notation))
    complaint = shape_complaint(meaning, shape) if shape and not meaning.fits(shape) else None
    return Inspected(complaint or _too_long(meaning, most_symbols), [meaning.latex], meaning)


def _too_long(meaning: Meaning, most: int | None) -> str | None:
    count = sum(node.op == "symbol" for node in meaning.tree.walk())
    if most and count > most:
        return f"This is written with {count} symbols. Simplify it to {most} or fewer."
    return None


def check_formula_form(
    answer: Any, *, shape: Sequence[int], most_symbols: int | None = None, **symbols: Any
) -> tuple[str | None, list[str]]:
    """The complaint or None, and the formula as LaTeX. Whether it is right is not checked."""
    complaint, latex, _ = inspect_formula(answer, Notation(**symbols), tuple(shape), most_symbols)
    return complaint, latex


def check_derivation_form(
    answer: Any, *, task: Mapping[str, Any], **symbols: Any
) -> tuple[str | None, list[str]]:
    """The complaint or None, and the lines as LaTeX. Whether they are true is not checked."""
    asked = Task(Notation(**symbols), **task)
    chain = asked.read(answer)
    meanings = [line.meaning for line in chain.lines]
    return chain.complaint or asked.progress(meanings).complaint, chain.latex
