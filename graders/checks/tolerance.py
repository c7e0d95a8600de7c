"""Measure how far a right answer may lie from the reference's. See docs/tolerance.md."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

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
_EXACT = ". If an input is singular on purpose, draw it as integers, which are never moved"


def measure(
    compute: Callable[[Instance], Plain],
    instance: Mapping[str, Any],
    relative: float = RELATIVE,
    *,
    may_round: bool = False,
    ordered: bool = False,
) -> Expected:
    """Run `compute`, and again on nudged inputs: what moves with rounding error gets room."""
    value = template_of(compute(dict(instance)))
    numbers, words = flatten(value)
    if not np.isfinite(numbers).all():
        raise IllConditionedError("its answer holds NaN or infinity")
    movement = np.zeros(numbers.size)
    for nudged in _nudged_instances(instance):
        moved, moved_words = flatten(template_of(compute(nudged)))
        if moved.shape != numbers.shape or moved_words != words:
            raise IllConditionedError(f"its answer jumps when the inputs move by {NUDGE:g}{_EXACT}")
        movement = np.maximum(movement, np.abs(moved - numbers))
    tolerance = relative * np.abs(numbers) + _room(numbers, movement, instance, relative)
    if may_round and relative == RELATIVE:
        tolerance[is_whole(numbers)] = np.minimum(tolerance, 1e-3)[is_whole(numbers)]
    return Expected(value, tolerance, may_round, ordered)


def template_of(answer: object) -> Plain:
    try:
        return as_template(to_plain(answer))
    except FormError as error:
        raise AuthorError(f"it returned {error}") from None


def _room(numbers: Floats, movement: Floats, inputs: Mapping[str, Any], relative: float) -> Floats:
    size = np.abs(numbers)
    largest, moved = size.max(initial=0), movement.max(initial=0)
    if moved == 0 and largest < 1e-12:
        return np.full(size.shape, ZERO)
    # Nothing in an answer that is all zero but for rounding gives a scale, so the inputs must.
    input_scale = math.prod(max(1, _largest(value)) for value in inputs.values())
    if largest <= 10 * moved and largest < 1e-11 * input_scale:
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


def _nudged_instances(instance: Mapping[str, Any]) -> Iterator[Instance]:
    rng = np.random.default_rng(0)

    def nudge(value: Any) -> Any:
        """Whole-number types are counts and labels, and stay as they are."""
        if isinstance(value, pd.DataFrame):
            return value.assign(**{name: nudge(column) for name, column in value.items()})
        if isinstance(value, list):
            return [nudge(item) for item in value]
        if isinstance(value, dict):
            return {key: nudge(item) for key, item in value.items()}
        if not (isinstance(value, float) or getattr(value, "dtype", None) == np.float64):
            return value
        noise = rng.uniform(-1, 1, np.shape(value))
        return value * (1 + NUDGE * (noise + np.sign(noise) / 2))

    return (nudge(dict(instance)) for _ in range(NUDGES))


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
