"""What is left of a formula once its spelling and padding are taken away.

Two lines with the same outline differ by no step: only by brackets, the order of terms and of
numbers, or factors of 1 and I. Multiplying out, transposing and cancelling are steps.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .algebra import is_column, is_diagonal, is_matrix, is_number
from .evaluate import Evaluation
from .tree import Node

_TURNED = "~"  # Ends an inner product that was written the other way round.


class Factor(NamedTuple):
    key: str  # A symbol is marked `§` and an operation `#`.
    matrix: bool = True
    diagonal: bool = False

    def transposed(self) -> "Factor":
        """A vector's direction follows from its place, so it carries no mark."""
        if self.diagonal or not self.matrix:
            return self
        return self._replace(key=self.key[:-1] if self.key[-1] == "'" else self.key + "'")


class Term(NamedTuple):
    weight: float = 1
    numbers: tuple[str, ...] = ()
    factors: tuple[Factor, ...] = ()

    @property
    def key(self) -> str:
        """`w'r` is only a spelling of `r'w`, but turning `w'r r'w` into a square is a step."""
        numbers = (n if n[:-1] in self.numbers else n.removesuffix(_TURNED) for n in self.numbers)
        return " ".join([*numbers, *(factor.key for factor in self.factors)])


@dataclass(frozen=True)
class Outline:
    key: str
    factors: tuple[Factor, ...]  # Its matrices and vectors in order, if it is one product.
    untransposed: str | None  # The key of A, if the whole line is A'.

    @property
    def parts(self) -> list[str]:
        """The symbols, operations and plus signs, whatever their order."""
        return sorted(re.findall(r"[§#]\w+| \+ ", self.key))

    @property
    def names(self) -> set[str]:
        return set(re.findall(r"[§#](\w+)", self.key))


def outline(tree: Node, evaluation: Evaluation) -> Outline:
    with np.errstate(all="ignore"):
        terms = _collect(_Outliner(evaluation).terms(tree))
    untransposed = outline(tree.args[0], evaluation).key if tree.op == "transpose" else None
    return Outline(_key(terms), terms[0].factors if len(terms) == 1 else (), untransposed)


def _key(terms: Iterable[Term]) -> str:
    return " + ".join(f"{term.weight:.9g} {term.key}" for term in terms)


def _collect(terms: list[Term]) -> list[Term]:
    """Gather like terms, unless some cancel: that may be the point, as in `X'y - X'y`."""
    weights: dict[Term, float] = {}
    for term in terms:
        like = term._replace(weight=1)
        weights[like] = weights.get(like, 0) + term.weight
    left = [like._replace(weight=weight) for like, weight in weights.items() if abs(weight) > 1e-12]
    cancelled = any(like.key and abs(weight) <= 1e-12 for like, weight in weights.items())
    return sorted(terms if cancelled else left, key=lambda t: (t.key, t))


def _inverted(key: str) -> str:
    return key[5:-1] if key.startswith("#inv(") and key[-1] == ")" else f"#inv({key})"


def _multiplied(left: Term, right: Term) -> Term:
    numbers = list(left.numbers)
    for key in right.numbers:
        if _inverted(key) in numbers:
            numbers.remove(_inverted(key))
        else:
            numbers.append(key)
    return Term(left.weight * right.weight, tuple(sorted(numbers)), left.factors + right.factors)


@dataclass(frozen=True)
class _Outliner:
    evaluation: Evaluation

    def terms(self, node: Node) -> list[Term]:
        terms = getattr(self, f"_{node.op}", self._operation)(node)
        return [self.folded(term, node) for term in terms if term.weight]

    def folded(self, term: Term, node: Node) -> Term:
        """An inner product is a number, and the same number either way round."""
        if not (term.factors and is_number(self.evaluation.values[id(node)])):
            return term
        ways = (term.factors, [factor.transposed() for factor in reversed(term.factors)])
        written, turned = (" ".join(factor.key for factor in way) for way in ways)
        key = f"<{turned}>{_TURNED}" if turned < written else f"<{written}>"
        return _multiplied(term._replace(factors=()), Term(numbers=(key,)))

    def whole(self, key: str, node: Node, weight: float = 1) -> Term:
        value = self.evaluation.values[id(node)]
        if is_number(value):
            return Term(weight, numbers=(key,))
        return Term(weight, factors=(Factor(key, is_matrix(value), is_diagonal(value)),))

    def single(self, terms: list[Term], node: Node) -> Term:
        """A sum as one factor, scaled so that `y - Xw` and `Xw - y` differ only in weight."""
        terms = _collect(terms)
        if len(terms) < 2:
            return terms[0] if terms else Term(0)
        scaled = (term._replace(weight=term.weight / terms[0].weight) for term in terms)
        return self.whole(f"({_key(scaled)})", node, terms[0].weight)

    def _operation(self, node: Node) -> list[Term]:
        inside = (_key(_collect(self.terms(arg))) for arg in node.args)
        return [self.whole(f"#{node.op}({', '.join(inside)})", node)]

    def _number(self, node: Node) -> list[Term]:
        stands_alone = is_number(self.evaluation.values[id(node)])
        return [Term(float(node.text))] if stands_alone else self._ones(node)

    def _ones(self, node: Node) -> list[Term]:
        return [self.whole("#ones", node)]

    def _eye(self, node: Node) -> list[Term]:
        return [Term()]

    def _symbol(self, node: Node) -> list[Term]:
        """Two names for one matrix, such as X and its rows r, are one symbol."""
        symbols, name = self.evaluation.symbols, node.text
        if is_matrix(symbols[name]):
            name = next(twin for twin in symbols if np.array_equal(symbols[twin], symbols[name]))
        return [self.whole(f"§{name}", node)]

    def _index(self, node: Node) -> list[Term]:
        inside = self.single(self.terms(node.args[0]), node.args[0])
        places = "".join(at.text for at in node.args[1:] if at.op == "number")
        return [self.whole(f"#index({inside.key}; {places})", node, inside.weight)]

    def _sum(self, node: Node) -> list[Term]:
        inside = self.single(self.terms(node.args[0]), node.args[0])
        return [self.whole(f"#{node.op}({inside.key})", node, inside.weight)]

    _E = _grad = _sum

    def _column(self, node: Node) -> list[Term]:
        return self.terms(node.args[0])

    def _negate(self, node: Node) -> list[Term]:
        return [term._replace(weight=-term.weight) for term in self.terms(node.args[0])]

    def _add(self, node: Node) -> list[Term]:
        return [term for arg in node.args for term in self.terms(arg)]

    def _times(self, node: Node) -> list[Term]:
        first, second = node.args
        left, right = self.terms(first), self.terms(second)
        if self.turns_left(node, left):
            left = self.transposed(left, first)
        if node.op == "divide":
            right = [self.inverse(self.single(right, second), second)]
        for constant, others in ((left, right), (right, left)):
            if not any(term.key for term in constant):
                weight = sum(term.weight for term in constant)
                return [term._replace(weight=term.weight * weight) for term in others]
        return [_multiplied(self.single(left, first), self.single(right, second))]

    _divide = _outer = _times

    def turns_left(self, product: Node, left: list[Term]) -> bool:
        """Whether it is `(X @ w) @ y` or `(Xw)·y`, in which `Xw` stands for its transpose."""
        values = self.evaluation.values
        is_inner = is_number(values[id(product)]) and is_column(values[id(product.args[0])])
        return is_inner and len(left) == 1 and any(f.matrix for f in left[0].factors[:1])

    def _transpose(self, node: Node) -> list[Term]:
        (inner,) = node.args
        if inner.op == "transpose":
            return self.terms(inner.args[0])
        return self.transposed(self.terms(inner), inner)

    def transposed(self, terms: list[Term], node: Node) -> list[Term]:
        term = self.single(terms, node)
        if len(term.factors) < 2:
            return [term._replace(factors=tuple(f.transposed() for f in term.factors))]
        product = self.whole(f"({Term(factors=term.factors).key})'", node)
        return [term._replace(factors=product.factors)]

    def inverse(self, term: Term, node: Node) -> Term:
        factors = tuple(factor._replace(key=_inverted(factor.key)) for factor in term.factors)
        if len(set(factors)) > 1:
            factors = self.whole(f"#inv({Term(factors=term.factors).key})", node).factors
        numbers = tuple(sorted(map(_inverted, term.numbers)))
        return Term(float(np.divide(1, term.weight)), numbers, factors)

    def _inv(self, node: Node) -> list[Term]:
        if node.args[0].op == "inv":
            return self.terms(node.args[0].args[0])
        return [self.inverse(self.single(self.terms(node.args[0]), node.args[0]), node)]

    def _power(self, node: Node) -> list[Term]:
        base, exponent = node.args
        times = float(self.evaluation.values[id(exponent)].flat[0])
        if times not in range(-4, 5) or any(part.op == "symbol" for part in exponent.walk()):
            return self._operation(node)
        if times == 1:
            return self.terms(base)
        term, result = self.single(self.terms(base), base), Term()
        if len(term.key) > 2000:  # Powers of powers would otherwise grow without bound.
            return [self.whole(f"#power({term.key})", node)]
        term = self.inverse(term, node) if times < 0 else term
        for _ in range(int(abs(times))):
            result = _multiplied(result, term)
        return [result]
