"""Compare an answer with the expected one. The grader and the self-checks share this code."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .forms import FormError, conform, flatten
from .plain import Floats, Plain

FEWEST_DIGITS = 3
_GAP_BELOW_ONE = 2.0**-53


@dataclass(frozen=True, eq=False)
class Expected:
    value: Plain  # As a template: see forms.py.
    tolerance: Floats  # For each of its numbers, flattened.
    may_round: bool = False
    ordered: bool = False  # Whether a table's rows must come in this order.

    @cached_property
    def flat(self) -> tuple[Floats, list[str]]:
        return flatten(self.value)

    def distance(self, answer: Plain) -> float:
        """The worst entry's error, in tolerances: at most 1 is right."""
        try:
            return self.distance_of_read(read(answer, self.value))
        except FormError:
            return math.inf

    def distance_of_read(self, answer: Plain) -> float:
        numbers, words = flatten(answer)
        if isinstance(answer, pd.DataFrame) and not self.ordered:
            return self._distance_in_any_order(numbers, words)
        if words != self.flat[1]:
            return math.inf
        return self.distance_of_numbers(numbers)

    def distance_of_numbers(self, numbers: Floats) -> float:
        return float(self._errors(numbers, self.flat[0], self.tolerance).max(initial=0))

    def _errors(self, got: Floats, expected: Floats, tolerance: Floats) -> Floats:
        with np.errstate(all="ignore"):
            errors = np.abs(got - expected) / tolerance
            errors[np.isnan(errors)] = math.inf
            if (errors > 1).any():
                errors[_is_one_minus_cdf(got, expected)] = 0
                if self.may_round:
                    errors[is_rounding(got, expected, tolerance) & ~is_whole(expected)] = 0
        return errors

    def _distance_in_any_order(self, numbers: Floats, words: list[str]) -> float:
        """Pair each expected row with the nearest unused row that has the same words."""
        count = len(self.value)
        got, expected, tolerance = (
            entries.reshape(count, entries.size // max(count, 1))
            for entries in (numbers, self.flat[0], self.tolerance)
        )
        width = len(words) // max(count, 1)
        unused: dict[tuple[str, ...], list[int]] = {}
        for row in range(count):
            unused.setdefault(tuple(words[row * width : (row + 1) * width]), []).append(row)
        worst = 0.0
        for row in range(count):
            rows = unused.get(tuple(self.flat[1][row * width : (row + 1) * width]))
            if not rows:
                return math.inf
            errors = self._errors(got[rows], expected[row], tolerance[row]).max(axis=1, initial=0)
            worst = max(worst, float(errors.min()))
            rows.pop(int(errors.argmin()))
        return worst


def read(answer: Plain, template: Plain, any_length: bool = False, finite: bool = True) -> Plain:
    """The answer conformed to the template, and fit to compute with."""
    conformed = conform(answer, template, any_length)
    numbers, words = flatten(conformed)
    if np.isnan(numbers).any():
        raise FormError("NaN (not a number), at least in part; look for 0/0 or a missing value")
    if finite and np.isinf(numbers).any():
        raise FormError("infinite, at least in part; look for a division by zero")
    if any_length and not (numbers.size or words):
        raise FormError("empty")
    return conformed


def is_whole(numbers: Floats) -> np.ndarray:
    """Beyond 1e12 the gaps between floats make nearly anything look whole."""
    nearest = np.round(numbers)
    whole: np.ndarray = (np.abs(numbers - nearest) <= 1e-9) & (nearest != 0) & (abs(nearest) < 1e12)
    return whole


def _is_one_minus_cdf(got: Floats, expected: Floats) -> np.ndarray:
    """That gives a tiny probability only as a whole number of the gaps between floats below 1."""
    gaps, exact = got / _GAP_BELOW_ONE, expected / _GAP_BELOW_ONE
    is_near: np.ndarray = (gaps == np.round(gaps)) & (np.abs(gaps - exact) <= 4) & (exact > 40)
    return is_near


def is_rounding(
    got: Floats, expected: Floats, tolerance: Floats, fewest: int = FEWEST_DIGITS
) -> np.ndarray:
    """Which entries are the expected ones rounded to `fewest` significant digits or more."""
    rounded = np.zeros(got.shape, dtype=bool)
    with np.errstate(all="ignore"):
        leading = np.floor(np.log10(np.abs(expected)))
        for digits in range(fewest, 9):
            step = 10.0 ** (leading - digits + 1)
            on_grid = np.abs(got / step - np.round(got / step)) < 1e-6
            # A true value on a boundary may have been rounded either way.
            rounded |= on_grid & (np.abs(got - expected) <= step / 2 + tolerance)
    return rounded
