"""The form of an answer that is one formula."""

import re
from typing import Any, NamedTuple

from .lines import split_chain
from .reading import Meaning, Notation, Shape, read, shape_complaint, typeset_if_parsed
from .tree import FormulaError

_LABEL = re.compile(r"[\w\s\\{}^*\u0302]+")


class Inspected(NamedTuple):
    complaint: str | None
    latex: list[str]
    meaning: Meaning | None = None


def inspect_formula(answer: Any, notation: Notation, shape: Shape | None) -> Inspected:
    """Of `name = working = formula`, the last part is the answer; `formula = name` also works."""
    try:
        runs = split_chain(answer, tuple(notation.example))
    except FormulaError as error:
        return Inspected(str(error), [])
    if len(runs) > 1:
        return Inspected("Give one formula, with no names of your own defined before it.", [])
    *earlier, text = runs[0]
    if earlier and _LABEL.fullmatch(text) and not typeset_if_parsed(text, notation):
        text = earlier[-1] if typeset_if_parsed(earlier[-1], notation) else text
    try:
        meaning = read(text, notation, shape)
    except FormulaError as error:
        return Inspected(str(error), typeset_if_parsed(text, notation))
    complaint = shape_complaint(meaning, shape) if shape and not meaning.fits(shape) else None
    return Inspected(complaint, [meaning.latex], meaning)
