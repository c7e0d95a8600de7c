"""A formula, typed as text and judged by its value on random instances."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from pydantic import PositiveInt

from graders.checks.base import Check, Known, Spec
from graders.checks.definition import Function, locate, parameters
from graders.checks.diagnosis import diagnose
from graders.checks.instances import Instance
from graders.checks.tolerance import measure
from graders.checks.verdict import Verdict
from graders.errors import AuthorError
from graders.portable.compare import Expected
from graders.portable.formula import inspect_formula
from graders.portable.formula.algebra import Array
from graders.portable.formula.evaluate import as_matrices
from graders.portable.formula.reading import Meaning, Notation
from graders.portable.formula.tree import FormulaError
from graders.portable.formula.typeset import symbol_latex
from graders.portable.plain import Plain, to_plain

_MUTATIONS = (
    (r"'|\.T\b|\^T", "", "a dropped transpose"),
    (r"\^-", "^", "a dropped inverse"),
    (r"\binv\b", "", "a dropped inverse"),
    (r" \+ ", " - ", "a minus for a plus"),
    (r" - ", " + ", "a plus for a minus"),
    (r"(?<![\w.])2\b", "3", "a 3 for a 2"),
)
UNDEFINED = "It has no value on some inputs: it may invert a singular matrix, or divide by zero."


class SymbolicSpec(Spec):
    random: tuple[str, ...] = ()  # The symbols whose rows are the draws that `E[...]` averages.


class FormulaSpec(SymbolicSpec):
    most_symbols: PositiveInt | None = None  # Counting repeats. For answers to be simplified.


AnySymbolicSpec = TypeVar("AnySymbolicSpec", bound=SymbolicSpec)


@dataclass(frozen=True, eq=False)
class Target:
    """What one formula comes to on each scored instance."""

    cases: list[tuple[dict[str, Array], Array, Expected]]
    _distances: dict[Meaning, float] = field(default_factory=dict)

    def pairs(self, meaning: Meaning) -> Iterator[tuple[Array, Expected]]:
        for matrices, value, expected in self.cases:
            try:
                yield meaning.on(matrices, value.shape), expected
            except FormulaError:
                yield value * np.nan, expected

    def distance(self, meaning: Meaning) -> float:
        """The worst error in tolerances. A class writes the same few lines, so they are kept."""
        if meaning not in self._distances:
            if len(self._distances) > 4096:
                self._distances.clear()
            distances = (expected.distance(value) for value, expected in self.pairs(meaning))
            self._distances[meaning] = max(distances)
        return self._distances[meaning]

    def is_undefined(self, meaning: Meaning) -> bool:
        return not all(np.isfinite(value).all() for value, _ in self.pairs(meaning))


def case_of(meaning: Meaning, symbols: Instance) -> tuple[dict[str, Array], Array, Expected]:
    matrices = as_matrices(symbols)
    expected = measure(lambda nudged: meaning.on(as_matrices(nudged)), symbols)
    return matrices, meaning.on(matrices), expected


@contextmanager
def authored(function: Function) -> Iterator[None]:
    """A formula that cannot be used is here the author's fault."""
    try:
        yield
    except FormulaError as error:
        raise AuthorError(f"{locate(function)}: {error}") from None


class Symbolic(Check[AnySymbolicSpec]):
    """What formulas and derivations share: symbols, and instances to try them on."""

    generates = "instances"
    shows_code = False

    def answer_of(self, solution: Function, known: Known) -> Any:
        """The parameters only declare symbols, so they are given no values."""
        try:
            return to_plain(solution(**dict.fromkeys(parameters(solution))))
        except Exception as error:
            raise AuthorError(f"{locate(solution)} must return its formula as text.") from error

    def symbols_of(self, instance: Instance) -> Instance:
        """The reference's parameters, and any size such as `n` that the generator supplies."""
        sizes = [name for name, value in instance.items() if len(name) == 1 and type(value) is int]
        for name in (*self.parameters, *self.spec.random):
            value = np.asarray(instance.get(name) if name in self.parameters else None)
            if value.dtype.kind not in "bif" or value.ndim > 2 or not name.isascii():
                raise AuthorError(
                    f"{locate(self.definition.reference)}: the symbol `{name}` must be one of its "
                    "parameters, named in ASCII, and a number, vector or matrix of the generator's."
                )
        return {name: instance[name] for name in (*self.parameters, *sizes)}

    @property
    def example(self) -> Instance:
        """Equal sizes would hide a shape that does not conform, so the most varied is taken."""

        def variety(symbols: Instance) -> int:
            return len({length for value in symbols.values() for length in np.shape(value)})

        return self.kept("example", lambda: max(self.instances.shown(self.symbols_of), key=variety))

    def target_of(self, meaning: Meaning, function: Function) -> Target:
        with authored(function):
            try:
                return Target(self.instances.scored(lambda i: case_of(meaning, self.symbols_of(i))))
            except AuthorError as error:
                raise type(error)(f"{locate(function)}: {error}") from None

    def symbols_sentence(self) -> str:
        names = (
            f"`{name}`" if (latex := symbol_latex(name)) == name else f"`{name}` (${latex}$)"
            for name in self.example
        )
        return f"You may use {', '.join(names)}, and `I` for an identity matrix."

    @staticmethod
    def mutants(text: str) -> Iterator[tuple[str, str]]:
        for pattern, replacement, description in _MUTATIONS:
            for found in re.finditer(pattern, text):
                mutant = text[: found.start()] + replacement + text[found.end() :]
                yield f"{description}, in `{mutant}`", mutant


class Formula(Symbolic[FormulaSpec]):
    spec_type = FormulaSpec

    def judge(self, answer: Any, known: Known) -> Verdict:
        model, target = self._solved(self.definition.reference)
        mistakes = [(each, *self._solved(each.function)) for each in self.definition.mistakes]
        complaint, latex, meaning = inspect_formula(
            answer, self._notation, model.shape, self.spec.most_symbols
        )
        verdict = Verdict(0, complaint or "", typeset=tuple(latex))
        if meaning is None:
            return verdict
        if complaint is None:
            verdict = replace(verdict, distance=target.distance(meaning))
            if target.distance(meaning) <= 1:
                return replace(verdict, credit=1)
        for mistake, wrong, wrong_target in mistakes:
            if meaning.shape == wrong.shape and wrong_target.distance(meaning) <= 1:
                return replace(
                    verdict, credit=mistake.credit, message=mistake.message, mistake=mistake.name
                )
        return verdict if complaint else _diagnosed(verdict, meaning, target)

    def self_check(self, known: Known) -> dict[str, Plain]:
        return {
            "kind": "formula",
            "shape": list(self._solved(self.definition.reference)[0].shape),
            "most_symbols": self.spec.most_symbols,
            "example": self.example,
            "random": list(self.spec.random),
        }

    def stub(self) -> str:
        return f'{self.name} = r"..."'

    def instructions(self) -> str:
        most = self.spec.most_symbols
        limit = f" Simplify it to at most {most} symbols, counting repeats." if most else ""
        return (
            f"Assign your formula to `{self.name}` as text, in textbook, NumPy or LaTeX spelling, "
            f"such as `A^-1 B'c` or `inv(A) @ B.T @ c`. {self.symbols_sentence()}{limit}"
        )

    def empty_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        yield from super().empty_answers(known)
        model = self._solved(self.definition.reference)[0]
        for text in ("...", "0", "1", "I", "0/0"):
            if text != model.latex:
                yield f"the formula `{text}`", text

    def mutated_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        text = self.answer_of(self.definition.reference, known)
        yield from self.mutants(text)
        yield from (("twice the formula", f"2 ({text})"), ("its negative", f"-({text})"))

    @property
    def _notation(self) -> Notation:
        return self.kept("notation", lambda: Notation(self.example, self.spec.random))

    def _solved(self, function: Function) -> tuple[Meaning, Target]:
        def solve() -> tuple[Meaning, Target]:
            text = self.answer_of(function, Known())
            complaint, _, meaning = inspect_formula(text, self._notation)
            if meaning is None:
                raise AuthorError(f"{locate(function)}: {complaint}")
            return meaning, self.target_of(meaning, function)

        return self.kept(function, solve)


def _diagnosed(verdict: Verdict, meaning: Meaning, target: Target) -> Verdict:
    if target.is_undefined(meaning):
        return replace(verdict, message=UNDEFINED)
    unequal = (None, "This does not equal the quantity asked for. Check how it was read.")
    name, message = diagnose(list(target.pairs(meaning)), reveal=False) or unequal
    if meaning.entrywise:
        message += r" The product shown as $\odot$ was taken entry by entry."
    return replace(verdict, message=message, mistake=name)
