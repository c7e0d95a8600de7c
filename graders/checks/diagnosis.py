"""Recognise the ways of being wrong that any problem has, with no help from its author."""

from collections.abc import Callable, Sequence

import numpy as np

from graders.portable.compare import FEWEST_DIGITS, Expected, is_rounding, read
from graders.portable.forms import FormError, flatten
from graders.portable.plain import Floats, Plain

Pairs = Sequence[tuple[Plain, Expected]]
Diagnosis = tuple[str, str]


def diagnose(pairs: Pairs, reveal: bool) -> Diagnosis | None:
    """A name and a message for what (answer, expected) pairs have in common.

    Without `reveal` no number is given, since a factor or an offset would give the answer away.
    """
    right = [expected.distance(answer) <= 1 for answer, expected in pairs]
    if all(right):
        return None
    if all(_is_transposed(answer, expected) for answer, expected in pairs):
        return "transpose", "This is the transpose of the answer: check what its rows stand for."
    if all(_is_reordered(answer, expected) for answer, expected in pairs):
        return "order", "The right values are here, but in another order."
    try:
        numbers = [(flatten(read(answer, each.value))[0], each) for answer, each in pairs]
    except FormError:
        numbers = []
    with np.errstate(all="ignore"):
        if numbers and numbers[0][0].size and (found := _by_arithmetic(numbers, reveal)):
            return found
    if any(right) and len(pairs) > 1:
        return "some shapes", (
            f"This is right on {sum(right)} of {len(pairs)} inputs. Look for a size that is "
            "written as a number, or a step that holds only for some shapes or values."
        )
    return None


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


def _by_arithmetic(pairs: list[tuple[Floats, Expected]], reveal: bool) -> Diagnosis | None:
    def undone_by(undo: Callable[[Floats, Floats], Floats]) -> bool:
        return all(each.distance_of_numbers(undo(got, each.flat[0])) <= 1 for got, each in pairs)

    if undone_by(lambda got, _: got):
        return None
    if undone_by(lambda got, _: -got):
        return "sign", "The sign is reversed: check the order of a subtraction."
    got = np.concatenate([got for got, _ in pairs])
    expected = np.concatenate([each.flat[0] for _, each in pairs])
    if pairs[0][1].may_round and is_rounding(got, expected, np.zeros(1), fewest=1).all():
        return "rounding", (
            f"This looks rounded too far: keep at least {FEWEST_DIGITS} significant digits, "
            "and give whole numbers exactly."
        )
    # One number is a multiple of any other, so these need two.
    if np.unique(expected[expected != 0]).size > 1:
        factor = _factor(got, expected)
        offset = np.median(got - expected)
        if undone_by(lambda got, _: got / factor):
            size = f"{factor:.4g} times the right answer" if reveal else "off by a constant factor"
            return "factor", f"Every entry is {size}."
        if undone_by(lambda got, _: got - offset):
            size = f"{offset:+.4g}" if reveal else "the same amount"
            return "offset", f"Every entry is off by {size}."
    several = len(pairs) > 1 and all(got.size > 1 for got, _ in pairs)
    if several and undone_by(lambda got, expected: got / _factor(got, expected)):
        return "factor", "This is right up to a factor that changes with the input, such as n."
    if several and undone_by(lambda got, expected: got - np.median(got - expected)):
        return "offset", "On each input, every entry is off by the same amount."
    if (np.abs(got - expected) <= 5e-3 * np.abs(expected)).all():
        return "rounding", "This is close, but not exact: do not round along the way."
    return None


def _factor(got: Floats, expected: Floats) -> float:
    largest = np.abs(expected).argmax()
    return float(got[largest] / expected[largest])
