"""Measure how far a right answer may lie from the reference's. See docs/tolerance.md."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graders.checks.instances import IllConditionedError, Instance
from graders.errors import AuthorError
from graders.portable.compare import Expected, is_whole
from graders.portable.forms import FormError, as_template, flatten
from graders.portable.plain import Floats, Plain, to_plain

RELATIVE = 1e-6
NUDGE = 1e-13
NUDGES = 3
SAFETY = 1e4
ZERO = 1e-9  # Room for an entry that is zero in exact arithmetic, relative to the largest.
LOOSEST = 1e-4  # The most that the measured part may be, relative to the largest entry.
COARSEST = 1e-2  # The most that an entry which is not zero may go unchecked, relative to itself.
_EXACT = ". If an input is singular on purpose, draw it as integers, which are never moved"

Compute = Callable[[Instance], Plain]


@dataclass(frozen=True)
class Standard:
    """How strictly a problem's answers are compared."""

    relative: float = RELATIVE
    may_round: bool = False
    ordered: bool = False
    any_length: bool = False


def measure(
    compute: Compute, instance: Mapping[str, Any], standard: Standard = Standard()
) -> Expected:
    """Run `compute`, and again on nudged inputs: what moves with rounding error gets room."""
    value = template_of(compute(dict(instance)))
    numbers, _ = flatten(value)
    if not np.isfinite(numbers).all():
        raise IllConditionedError("its answer holds NaN or infinity")
    # Whole-number types are counts and labels, and stay as they are.
    movement = _movement(compute, instance, value, dtypes="f")
    room = _room(numbers, movement, instance, standard.relative)
    size = np.abs(numbers)
    tiny = _is_steady(size, movement) & (size <= ZERO * size.max(initial=1))
    if tiny.any():
        # Rounding noise from whole numbers holds as still as a p-value does, until they move too.
        with suppress(AuthorError), np.errstate(all="ignore"):
            freer = _movement(compute, instance, value, dtypes="fi")
            room[tiny] = _room(numbers, freer, instance, standard.relative)[tiny]
            movement = freer
        _refuse_unchecked(size[tiny], movement[tiny], room[tiny])
    tolerance = standard.relative * size + room
    if standard.may_round and standard.relative == RELATIVE:
        tolerance[is_whole(numbers)] = np.minimum(tolerance, 1e-3)[is_whole(numbers)]
    return Expected(value, tolerance, standard.may_round, standard.ordered)


def rough(compute: Compute, instance: Mapping[str, Any], standard: Standard) -> Expected:
    """For an answer that need not be stable: one of many right ones, or a mistake's."""
    value = template_of(compute(dict(instance)))
    size = np.abs(flatten(value)[0])
    tolerance = standard.relative * size + 1e-12 * size.max(initial=0) + np.finfo(float).tiny
    return Expected(value, tolerance, standard.may_round, standard.ordered)


def template_of(answer: object) -> Plain:
    try:
        return as_template(to_plain(answer))
    except FormError as error:
        raise AuthorError(f"it returned {error}") from None


def _movement(compute: Compute, instance: Mapping[str, Any], value: Plain, dtypes: str) -> Floats:
    """How far each entry of `value` moves when the inputs of these NumPy kinds are nudged."""
    rng = np.random.default_rng(0)
    numbers, words = flatten(value)
    movement = np.zeros(numbers.size)
    for _ in range(NUDGES):
        moved, moved_words = flatten(template_of(compute(_nudged(dict(instance), rng, dtypes))))
        if moved.shape != numbers.shape or moved_words != words or not np.isfinite(moved).all():
            raise IllConditionedError(f"its answer jumps when the inputs move by {NUDGE:g}{_EXACT}")
        movement = np.maximum(movement, np.abs(moved - numbers))
    return movement


def _room(numbers: Floats, movement: Floats, inputs: Mapping[str, Any], relative: float) -> Floats:
    size = np.abs(numbers)
    largest, moved = size.max(initial=0), movement.max(initial=0)
    if moved == 0 and largest < 1e-12:
        return np.full(size.shape, ZERO)
    # Nothing in an answer that is all zero but for rounding gives a scale, so the inputs must.
    scales = (max(1, _largest(value)) for value in inputs.values())
    if largest <= 10 * moved and largest < 1e-11 * math.prod(scales):
        return np.full(size.shape, SAFETY * moved)
    if not SAFETY * moved <= max(LOOSEST, relative) * largest:
        raise IllConditionedError(
            f"the instance is too ill-conditioned to grade: moving the inputs by {NUDGE:g} moves "
            f"the answer by {moved / (largest or 1):.0e} of its size, so right methods disagree"
            + _EXACT
        )
    # A tiny entry that moves only in its late digits, such as a p-value, is a number like others.
    is_noise = size <= (1e-14 if moved else 1e-12) * largest
    is_zero = np.where(movement > 0, size <= SAFETY * movement, is_noise)
    floor: Floats = np.where(is_zero, ZERO, 2 * np.finfo(float).eps) * largest
    return SAFETY * movement + floor


def _is_steady(size: Floats, movement: Floats) -> NDArray[np.bool_]:
    return SAFETY * movement < COARSEST * size


def _refuse_unchecked(size: Floats, movement: Floats, room: Floats) -> None:
    """No tolerance suits a p-value of 1e-20: `1 - cdf` rightly gives 0, and so does a guess."""
    unchecked = size[_is_steady(size, movement) & (movement > 0) & (room > COARSEST * size)]
    if unchecked.size:
        raise IllConditionedError(
            f"an entry of its answer is {unchecked.min():.0e}, too near zero to be checked. Ask "
            "for its logarithm; or, if anything so small is right, round it to 0 in the reference"
        )


def _nudged(value: Any, rng: np.random.Generator, dtypes: str) -> Any:
    if isinstance(value, pd.DataFrame):
        return pd.DataFrame(_nudged(dict(value.items()), rng, dtypes))
    if isinstance(value, dict):
        return {key: _nudged(item, rng, dtypes) for key, item in value.items()}
    if isinstance(value, list):
        return [_nudged(item, rng, dtypes) for item in value]
    is_array = isinstance(value, np.ndarray | pd.Series)
    if not (isinstance(value, float) or (is_array and value.dtype.kind in dtypes)):
        return value
    noise = rng.uniform(-1, 1, np.shape(value))
    return value * (1 + NUDGE * (noise + np.sign(noise) / 2))


def _largest(value: Any) -> float:
    if isinstance(value, pd.DataFrame):
        value = value.select_dtypes("number").to_numpy(float)
    if isinstance(value, Mapping | list):
        return max(
            map(_largest, value.values() if isinstance(value, Mapping) else value), default=0
        )
    if isinstance(value, np.ndarray | float | int):
        return float(np.nanmax(np.abs(np.asarray(value, dtype=float)), initial=0))
    return 0
