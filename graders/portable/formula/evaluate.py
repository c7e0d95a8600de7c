"""The value of a tree on one instance, under one reading of its ambiguous signs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from . import algebra
from .algebra import Array, Identity, ShapeError, Value, is_column, is_matrix, is_number
from .tree import ALL, ONE, ZERO, FormulaError, Node, apply
from .typeset import typeset

# textbook: vectors are columns, and `*` is the matrix product.
# rows: the same, but `X_i` is a row and not a column.
# numpy: vectors have no direction, and `*` goes entry by entry.
# r: the same, but a vector runs down a matrix's columns.
Reading = Literal["textbook", "rows", "numpy", "r"]

MAX_ENTRIES = 3_000_000
_MAX_STACK = 20_000
_TOO_COSTLY = "This formula takes too much work to evaluate. Nest fewer sums or derivatives."
_SAMPLE = "E"  # The index over which an expectation runs.
# A five-point difference, which is exact for polynomials up to the fourth degree.
_STEP, _OFFSETS, _WEIGHTS = 2e-3, np.array([-2, -1, 1, 2]), np.array([1, -8, 8, -1]) / 12


def as_matrices(instance: Mapping[str, Any]) -> dict[str, Array]:
    arrays = {name: np.asarray(value, dtype=float) for name, value in instance.items()}
    return {name: a if a.ndim == 2 else a.reshape(-1, 1) for name, a in arrays.items()}


@dataclass
class Evaluation:
    """Evaluates one tree, and keeps what it learned of each node."""

    symbols: dict[str, Array]
    reading: Reading = "textbook"
    random: Sequence[str] = ()  # Symbols whose rows are the draws that `E` averages over.
    variable: str = ""  # What a bare `∇` differentiates by.
    values: dict[int, Value] = field(default_factory=dict)  # By the node's id.
    entrywise: set[Node] = field(default_factory=set)
    _axes: list[int] = field(default_factory=list)  # The stack's lengths, outermost first.
    _indices: dict[str, int] = field(default_factory=dict)  # The place of each in `_axes`.
    _spent: int = 0

    def run(self, tree: Node) -> Value:
        with np.errstate(all="ignore"):
            return self.value(tree)

    def value(self, node: Node) -> Value:
        try:
            if method := getattr(self, f"_{node.op}", None):
                value = method(node)
            else:
                value = algebra.FUNCTIONS[node.op](self.sized(node.args[0]))
        except ShapeError as error:
            raise self.misfit(error, *node.args) from None
        except np.linalg.LinAlgError:
            raise FormulaError("This formula's numbers are too large to evaluate.") from None
        self.values[id(node)] = value
        self._spent += getattr(value, "size", 1)
        if self._spent > MAX_ENTRIES:
            raise FormulaError(_TOO_COSTLY)
        return value

    def misfit(self, error: ShapeError, *operands: Node) -> FormulaError:
        named = [
            f"${typeset(node, self.entrywise)}$ ({algebra.describe(self.values[id(node)].shape)})"
            for node in operands
            if id(node) in self.values
        ]
        return FormulaError("The shapes do not conform: " + str(error).format(*named))

    def sized(self, node: Node) -> Array:
        if isinstance(value := self.value(node), Identity):
            raise FormulaError("The size of `I` is not clear here. Write it as in `eye(len(y))`.")
        return value

    def count(self, node: Node) -> int | None:
        """The size that a formula states, unless its letter stands for something else."""
        value = self.sized(node)
        if value.size > 1:
            return None
        if value.item() not in range(1, 2 * self.longest + 1):
            raise FormulaError(f"${typeset(node)}$ is not a size that occurs in this problem.")
        return int(value.item())

    @property
    def longest(self) -> int:
        return max((max(value.shape[-2:]) for value in self.symbols.values()), default=1)

    @property
    def flat(self) -> bool:
        return self.reading in ("numpy", "r")

    def _number(self, node: Node) -> Value:
        return algebra.number(float(node.text))

    def _symbol(self, node: Node) -> Value:
        value = self.symbols[node.text]
        if node.text not in self.random:
            return value
        if _SAMPLE not in self._indices:
            raise FormulaError(f"`{node.text}` is random, so it belongs inside `E[...]`.")
        return self.pick(value, Node("at", text=_SAMPLE))

    def _eye(self, node: Node) -> Value:
        size = self.count(node.args[0]) if node.args else None
        return np.eye(size) if size else Identity(algebra.number(1))

    def _ones(self, node: Node) -> Value:
        size = self.count(node.args[0]) if node.args else None
        return np.ones((size or self.longest, 1))

    def _list(self, node: Node) -> Value:
        raise FormulaError("A comma or a colon is out of place. Give one formula.")

    _all = _list

    def _blank(self, node: Node) -> Value:
        raise FormulaError("Write the formula out in full, without `...`.")

    def _negate(self, node: Node) -> Value:
        value = self.value(node.args[0])
        return Identity(-value.scale) if isinstance(value, Identity) else -value

    def _add(self, node: Node) -> Value:
        result = self.value(node.args[0])
        for term in node.args[1:]:
            try:
                result = algebra.add(result, self.value(term))
            except ShapeError as error:
                raise self.misfit(error, node.args[0], term) from None
        return result

    def _transpose(self, node: Node) -> Value:
        value = self.value(node.args[0])
        if node.args[0] == ONE:
            value = self.values[id(node.args[0])] = self._ones(ONE)
        return value if self.flat and is_column(value) else algebra.transpose(value)

    def _inv(self, node: Node) -> Value:
        return algebra.inverse(self.value(node.args[0]))

    def _power(self, node: Node) -> Value:
        return algebra.power(*map(self.value, node.args))

    def _outer(self, node: Node) -> Value:
        left, right = map(self.sized, node.args)
        return algebra.multiply(left, algebra.transpose(right))

    def _divide(self, node: Node) -> Value:
        above, below = map(self.value, node.args)
        if is_number(below):
            return algebra.multiply(above, 1 / below)
        if is_matrix(below):
            if not algebra.is_diagonal(below):
                raise ShapeError("{} cannot be divided by {}. Multiply by an inverse.")
            factors = (above, algebra.inverse(below))
            return algebra.multiply(*(factors[::-1] if is_column(above) else factors))
        if (quotient := self.by_entries(node, above, 1 / below)) is None:
            raise ShapeError("{} cannot be divided by {}.")
        return quotient

    def _times(self, node: Node) -> Value:
        left, right = self.factors(node)
        if is_number(left) or is_number(right):
            if self.reading == "numpy" and node.text == "@":
                raise ShapeError("{} cannot be multiplied by {}.")
            return algebra.multiply(left, right)
        columns = is_column(left) and is_column(right)
        if node.text == "⊙" or (node.text == "*" and self.flat) or (columns and node.text in "*"):
            if (product := self.by_entries(node, left, right)) is not None:
                self.entrywise.add(node)
                return product
            if node.text == "⊙":
                raise ShapeError("{} and {} cannot be multiplied entry by entry.")
        if is_column(left) and (self.flat or (columns and node.text in ("·", "dot"))):
            return algebra.transpose(algebra.multiply(algebra.transpose(left), right))
        return algebra.multiply(left, right)

    def factors(self, node: Node) -> tuple[Value, Value]:
        """The two sides of a product, where `1` or `0` may be a vector as long as is needed."""
        (first, second), (left, right) = node.args, map(self.value, node.args)
        ones = (apply("transpose", ONE), apply("transpose", Node("ones")))
        row_first = left.shape[-2] == 1 or first.op == "transpose"
        beside = node.text in ("", "@") or (row_first and not is_matrix(left))
        if first in ones and right.shape[-2] > 1:
            left = np.ones((1, right.shape[-2]))
        elif second in (ONE, Node("ones")) and left.shape[-1] > 1 and beside:
            right = np.ones((left.shape[-1], 1))
        elif second == ZERO and left.shape[-1] > 1:
            right = np.zeros((left.shape[-1], 1))
        elif second in ones and is_number(left) and (first == ONE or first.args[-1:] == (ONE,)):
            left = left * self._ones(ONE)
        self.values |= {id(first): left, id(second): right}
        return left, right

    def by_entries(self, node: Node, left: Value, right: Value) -> Value | None:
        """The product entry by entry, with a vector spread over a matrix; None if none exists."""
        if isinstance(left, Identity) or isinstance(right, Identity):
            return None
        if left.shape[-2:] == right.shape[-2:] or is_number(left):
            return left * right
        side = int(is_column(right))
        vector, matrix = (right, left) if side else (left, right)
        if not (is_column(vector) and is_matrix(matrix)):
            return None
        ways = [(-1, algebra.transpose(vector)), (-2, vector)]
        if self.reading == "r" or any(part.op == "column" for part in node.args[side].walk()):
            ways.reverse()
        fitting = (way for axis, way in ways if matrix.shape[axis] == vector.shape[-2])
        return next((matrix * way for way in fitting), None)

    def _index(self, node: Node) -> Value:
        base, *places = node.args
        value = self.sized(base)
        if places[0] == ALL or (value.shape[-2] == 1 and len(places) == 1):
            value = algebra.transpose(value)
        for place in places:
            value = value if place == ALL else self.pick(value, place)
        is_row = self.reading == "rows" and places[0] != ALL
        return algebra.transpose(value) if is_row else value

    def pick(self, value: Array, place: Node) -> Array:
        """One row of `value`, as a column. For a running index, the stack of all its rows."""
        rows = value.shape[-2]
        if place.op == "number":
            if float(place.text) not in range(1, rows + 1):
                raise ShapeError("{} has no such entry.")
            return value[..., int(float(place.text)) - 1, :, None]
        if place.text not in self._indices:
            raise FormulaError(f"The index `{place.text}` needs a sum, as in `sum_{place.text}`.")
        depth = self._indices[place.text]
        if self._axes[depth] not in (0, rows):
            raise ShapeError(f"`{place.text}` takes {self._axes[depth]} values, unlike in {{}}.")
        self.stretch(depth, rows)
        return algebra.transpose(np.eye(rows).reshape(rows, *[1] * depth, 1, rows) @ value)

    def stretch(self, depth: int, length: int) -> None:
        self._axes[depth] = length
        if math.prod(filter(None, self._axes)) > _MAX_STACK:
            raise FormulaError(_TOO_COSTLY)

    def stacked(self, body: Node, index: str, length: int = 0) -> Array:
        """The body's value at each value of a new index, along the first axis."""
        outer, depth = self._indices, len(self._axes)
        self._indices = outer | {index: depth}
        self._axes.append(0)
        self.stretch(depth, length)
        value = self.sized(body)
        self._indices, length = outer, self._axes.pop()
        value = value.reshape((1,) * (depth + 3 - value.ndim) + value.shape)
        return np.broadcast_to(value, (length or self.longest, *value.shape[1:]))

    def _sum(self, node: Node) -> Value:
        length = self.count(node.args[1]) if node.args[1:] else None
        return self.stacked(node.args[0], node.text, length or 0).sum(axis=0)

    def _E(self, node: Node) -> Value:
        if not self.random:
            raise FormulaError("Nothing is random in this problem, so `E` cannot be used.")
        return self.stacked(node.args[0], _SAMPLE).mean(axis=0)

    def _grad(self, node: Node) -> Value:
        name, outer = node.text or self.variable, self.symbols
        if name not in outer or name in self.random or outer[name].shape[-1] > 1:
            raise FormulaError("Name the vector or number to differentiate by, as in `grad_w`.")
        size, step = outer[name].shape[-2], _STEP * (np.abs(outer[name]).max() or 1)
        moves = np.kron(np.eye(size), step * _OFFSETS[:, None])
        moved = outer[name] + moves.reshape(-1, *[1] * len(self._axes), size, 1)
        self.symbols = outer | {name: moved}
        values = self.stacked(node.args[0], "∇", len(moves))
        self.symbols = outer
        slopes = np.tensordot(_WEIGHTS / step, values.reshape(size, 4, *values.shape[1:]), (0, 1))
        if size == 1:
            return slopes[0]
        if is_matrix(slopes):
            raise ShapeError("{} cannot be differentiated by a vector.")
        jacobian = np.moveaxis(slopes.reshape(*slopes.shape[:-2], -1), 0, -1)
        return algebra.transpose(jacobian) if is_number(slopes) else jacobian
