"""Recognise the ways of being wrong that any problem has, with no help from its author."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graders.checks.verdict import Verdict
from graders.portable.compare import FEWEST_DIGITS, Expected, is_rounding, read
from graders.portable.forms import FormError, flatten
from graders.portable.plain import Floats, Plain

Pairs = Sequence[tuple[Plain, Expected]]
Numbers = list[tuple[Floats, Expected]]


class Diagnosis(NamedTuple):
    name: str
    message: str

    def added_to(self, verdict: Verdict) -> Verdict:
        return replace(verdict, message=f"{verdict.message} {self.message}", mistake=self.name)


_TRANSPOSED = "This is the transpose of the answer: check what its rows stand for."
_ROUNDED = (
    f"This looks rounded too far: keep at least {FEWEST_DIGITS} significant digits, "
    "and give whole numbers exactly."
)


def diagnose(pairs: Pairs, reveal: bool) -> Diagnosis | None:
    """A name and a message for what (answer, expected) pairs have in common.

    Without `reveal` no number is given, since a factor or an offset would give the answer away.
    """
    right = [expected.distance(answer) <= 1 for answer, expected in pairs]
    if all(right):
        return None
    if all(_is_transposed(answer, expected) for answer, expected in pairs):
        return Diagnosis("transpose", _TRANSPOSED)
    if all(_is_reordered(answer, expected) for answer, expected in pairs):
        return Diagnosis("order", "The right values are here, but in another order.")
    with suppress(FormError), np.errstate(all="ignore"):
        numbers = [(flatten(read(answer, each.value))[0], each) for answer, each in pairs]
        if found := _by_arithmetic(numbers, reveal):
            return found
    if not any(right):
        return None
    return Diagnosis(
        "some shapes",
        f"This is right on {sum(right)} of {len(pairs)} inputs. Look for a size that is "
        "written as a number, or a step that holds only for some shapes or values.",
    )


def _is_transposed(answer: Plain, expected: Expected) -> bool:
    try:
        is_matrix = isinstance(expected.value, np.ndarray) and expected.value.ndim == 2
        return is_matrix and expected.distance(read(answer, expected.value.T).T) <= 1
    except FormError:
        return False


def _is_reordered(answer: Plain, expected: Expected) -> bool:
    if isinstance(answer, list) and expected.distance(answer[::-1]) <= 1:
        return True
    if not isinstance(expected.value, np.ndarray):
        return False
    try:
        ascending = np.sort(read(answer, expected.value), axis=None)
    except FormError:
        return False
    ranks = np.argsort(np.argsort(expected.flat[0]))
    return expected.distance_of_numbers(ascending[ranks]) <= 1


def _by_arithmetic(pairs: Numbers, reveal: bool) -> Diagnosis | None:
    if _undone(pairs, lambda got, _: got):  # Only its words are wrong.
        return None
    if _undone(pairs, lambda got, _: -got):
        return Diagnosis("sign", "The sign is reversed: check the order of a subtraction.")
    got = np.concatenate([got for got, _ in pairs])
    expected = np.concatenate([each.flat[0] for _, each in pairs])
    may_round = all(each.may_round for _, each in pairs)
    if may_round and is_rounding(got, expected, np.zeros(1), fewest=2).all():
        return Diagnosis("rounding", _ROUNDED)
    # One number is a multiple of any other, so these need two.
    if np.unique(expected[expected != 0]).size > 1:
        factor, offset = _factor(got, expected), np.median(got - expected)
        if _undone(pairs, lambda got, _: got / factor):
            size = f"{factor:.4g} times the right answer" if reveal else "off by a constant factor"
            return Diagnosis("factor", f"Every entry is {size}.")
        if _undone(pairs, lambda got, _: got - offset):
            size = f"{offset:+.4g}" if reveal else "the same amount"
            return Diagnosis("offset", f"Every entry is off by {size}.")
    if found := _input_by_input(pairs):
        return found
    if (np.abs(got - expected) <= 5e-3 * np.abs(expected)).all():
        return Diagnosis("rounding", "This is close, but not exact: do not round along the way.")
    return None


def _input_by_input(pairs: Numbers) -> Diagnosis | None:
    if len(pairs) < 2 or any(got.size < 2 for got, _ in pairs):
        return None
    if _undone(pairs, lambda got, expected: got / _factor(got, expected)):
        message = "This is right up to a factor that changes with the input, such as n."
        return Diagnosis("factor", message)
    if _undone(pairs, lambda got, expected: got - np.median(got - expected)):
        return Diagnosis("offset", "On each input, every entry is off by the same amount.")
    return None


def _undone(pairs: Numbers, undo: Callable[[Floats, Floats], Floats]) -> bool:
    return all(each.distance_of_numbers(undo(got, each.flat[0])) <= 1 for got, each in pairs)


def _factor(got: Floats, expected: Floats) -> float:
    largest = np.abs(expected).argmax()
    return float(got[largest] / expected[largest])
