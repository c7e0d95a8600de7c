"""Settle what a formula means, from its spelling and its shapes and never from the answer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np

from .algebra import Array, Identity, describe
from .evaluate import Evaluation, Reading, as_matrices
from .outline import Outline, outline
from .parse import Named, parse, tokenise
from .tree import FormulaError, Node
from .typeset import typeset

Shape = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Notation:
    """The symbols of a problem, with their values on one unscored instance."""

    example: Mapping[str, Any]
    random: Sequence[str] = ()
    variable: str = ""
    named: Named = ()

    @cached_property
    def matrices(self) -> dict[str, Array]:
        return as_matrices(self.example)

    def evaluation(self, reading: Reading, matrices: dict[str, Array]) -> Evaluation:
        return Evaluation(matrices, reading, self.random, self.variable)

    def parse(self, text: str, narrow: bool = False) -> Node:
        symbols = tuple(self.example)
        return parse(tokenise(text, symbols, self.named), symbols, narrow)


@lru_cache(maxsize=256)
def naming(notation: Notation, name: str, text: str) -> Notation:
    """The notation after a line such as `z = Xw`."""
    tokens = tokenise(text, tuple(notation.example), notation.named)
    return replace(notation, named=(*notation.named, (name, tokens)))


@dataclass(frozen=True, eq=False)
class Meaning:
    """A formula as it was read."""

    tree: Node
    notation: Notation
    reading: Reading
    shape: Shape
    latex: str
    outline: Outline
    entrywise: bool
    is_row: bool

    @cached_property
    def is_zero(self) -> bool:
        """Written in numbers alone, as in `0` or `-1/2 * 0`, so it shows no shape."""
        if self.shape != (1, 1) or any(node.op == "symbol" for node in self.tree.walk()):
            return False
        evaluation = self.notation.evaluation(self.reading, self.notation.matrices)
        return not evaluation.run(self.tree).any()

    def fits(self, shape: Shape) -> bool:
        """A row counts as its column. A bare `0`, `1` or `I` takes the size that is needed."""
        if self.shape == Identity.shape:
            return shape[0] == shape[1]
        if self.is_zero or (self.tree.op == "number" and 1 in shape):
            return True
        return self.shape == shape

    def on(self, matrices: dict[str, Array], shape: Shape | None = None) -> Array:
        value = self.notation.evaluation(self.reading, matrices).run(self.tree)
        if isinstance(value, Identity):
            return value.scale * np.eye(shape[0] if shape else 1)
        if shape and (self.is_zero or self.tree.op == "number"):
            return np.broadcast_to(value, shape)
        return value.T if len(value) == 1 else value


@lru_cache(maxsize=4096)
def read(text: str, notation: Notation, shape: Shape | None = None) -> Meaning:
    """The likeliest reading that has this shape; failing that, the likeliest that conforms."""
    meanings, errors = [], []
    for tree, reading in _candidates(text, notation):
        try:
            meanings.append(_read_as(tree, notation, reading))
        except FormulaError as error:
            errors.append(error)
            continue
        # A row may only mean that `X_i` was taken the wrong way round, so look further.
        if shape is None or (meanings[-1].fits(shape) and not meanings[-1].is_row):
            return meanings[-1]
    if not meanings:
        raise errors[0]
    return next((each for each in meanings if shape and each.fits(shape)), meanings[0])


def _candidates(text: str, notation: Notation) -> Iterator[tuple[Node, Reading]]:
    tree = notation.parse(text)
    yield from product([tree], readings := _readings(text, tree))
    if any(node.op == "grad" for node in tree.walk()):
        with suppress(FormulaError):  # As in `grad_w(f)' h`.
            yield from product([notation.parse(text, narrow=True)], readings)


def _readings(text: str, tree: Node) -> list[Reading]:
    rows: list[Reading] = ["rows"] if any(node.op == "index" for node in tree.walk()) else []
    if "%*%" in text:
        return ["r", "textbook", *rows]
    if re.search(r"@|\b(dot|matmul)\s*\(", text):
        return ["numpy", "textbook", *rows]
    if "*" in text.replace("**", ""):
        return ["textbook", *rows, "numpy"]
    return ["textbook", *rows]


def _read_as(tree: Node, notation: Notation, reading: Reading) -> Meaning:
    evaluation = notation.evaluation(reading, notation.matrices)
    rows, columns = evaluation.run(tree).shape
    return Meaning(
        tree,
        notation,
        reading,
        shape=(columns, rows) if rows == 1 else (rows, columns),
        latex=typeset(tree, evaluation.entrywise),
        outline=outline(tree, evaluation),
        entrywise=bool(evaluation.entrywise),
        is_row=rows == 1 < columns,
    )


def typeset_if_parsed(text: str, notation: Notation) -> list[str]:
    """For a formula whose shapes do not conform, seeing how it was read helps most."""
    try:
        return [typeset(notation.parse(text))]
    except FormulaError:
        return []


def shape_complaint(meaning: Meaning, shape: Shape) -> str:
    sizes = ", ".join(
        f"`{name}` is {describe(value.shape)}"
        for name, value in meaning.notation.matrices.items()
        if value.size > 1 and name not in meaning.notation.random
    )
    complaint = f"this is {describe(meaning.shape)}, but it should be {describe(shape)}."
    return f"When {sizes}, {complaint}" if sizes else complaint.capitalize()
