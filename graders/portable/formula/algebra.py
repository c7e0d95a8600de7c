"""Matrix arithmetic on stacks. The last two axes are rows and columns; a number is 1 × 1.

Each leading axis belongs to an enclosing sum, expectation or derivative, so none of them loops.
A result that does not exist, such as the inverse of a singular matrix, is NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
_ROUNDING = 1e-11
_SINGULAR = 1e13


class ShapeError(Exception):
    """An operation does not apply. The message has a `{}` for each operand that it names."""


@dataclass(frozen=True)
class Identity:
    """A multiple of I, which takes its size from whatever it meets."""

    scale: Array
    shape = (-1, -1)


Value: TypeAlias = Any  # An Array or an Identity.


def number(value: float) -> Array:
    return np.full((1, 1), value, dtype=float)


def is_number(value: Value) -> bool:
    return bool(value.shape[-2:] == (1, 1))


def is_column(value: Value) -> bool:
    return bool(value.shape[-1] == 1 < value.shape[-2])


def is_matrix(value: Value) -> bool:
    return 1 not in value.shape[-2:]


def is_diagonal(value: Value) -> bool:
    if isinstance(value, Identity) or value.shape[-1] != value.shape[-2]:
        return isinstance(value, Identity)
    return _negligible(value * (1 - np.eye(value.shape[-1])), value)


def is_symmetric(value: Value) -> bool:
    if isinstance(value, Identity) or value.shape[-1] != value.shape[-2]:
        return isinstance(value, Identity)
    return _negligible(value - transpose(value), value)


def _negligible(part: Array, whole: Array) -> bool:
    return not np.abs(part).max() > _ROUNDING * np.abs(whole).max()


def describe(shape: tuple[int, ...]) -> str:
    rows, columns = shape[-2:]
    return {1: "a number", -1: "a square matrix"}.get(rows * abs(columns), f"{rows} × {columns}")


def transpose(value: Value) -> Value:
    return value if isinstance(value, Identity) else value.swapaxes(-1, -2)


def add(left: Value, right: Value) -> Value:
    if isinstance(left, Identity) and isinstance(right, Identity):
        return Identity(left.scale + right.scale)
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Identity) and other.shape[-1] == other.shape[-2] > 1:
            return one.scale * np.eye(other.shape[-1]) + other
        if is_number(one) and is_matrix(other):
            if one.any():
                raise ShapeError("{} and {} cannot be added. A number needs an `I` beside it.")
            return other
    if left.shape[-2:] != right.shape[-2:] and not (is_number(left) or is_number(right)):
        raise ShapeError("{} and {} cannot be added.")
    return left + right


def multiply(left: Value, right: Value) -> Value:
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Identity):
            if isinstance(other, Identity):
                return Identity(one.scale * other.scale)
            return Identity(one.scale * other) if is_number(other) else one.scale * other
    if is_number(left) or is_number(right):
        return left * right
    if left.shape[-1] != right.shape[-2]:
        raise ShapeError("{} cannot be multiplied by {}.")
    return left @ right


def square(value: Value) -> Array:
    if value.shape[-1] != value.shape[-2]:
        raise ShapeError("{} is not square.")
    return value


def inverse(value: Value) -> Value:
    if isinstance(value, Identity):
        return Identity(1 / value.scale)
    if is_number(value):
        return 1 / value
    try:
        result = np.linalg.inv(square(value))
    except np.linalg.LinAlgError:
        return value * np.nan
    # Skeel's condition number, which unlike the usual one ignores the units of the rows.
    return result * np.nan if (np.abs(result) @ np.abs(value)).max() > _SINGULAR else result


def power(base: Value, exponent: Value) -> Value:
    """Of a square matrix, the matrix power. Of anything else, entry by entry."""
    if not is_number(exponent):
        raise ShapeError("{} cannot be raised to the power {}.")
    if isinstance(base, Identity):
        return Identity(base.scale**exponent)
    if not is_matrix(base):
        return base**exponent
    times = float(exponent.flat[0])
    if base.shape[-1] != base.shape[-2] and times > 0:
        return base**exponent
    if exponent.size > 1 or not abs(times) <= 64:
        raise ShapeError("{} cannot be raised to the power {}.")
    if times.is_integer():
        return np.linalg.matrix_power(inverse(base) if times < 0 else base, int(abs(times)))
    if not is_symmetric(base):
        raise ShapeError("{} is not symmetric, so it has no root.")
    roots, axes = np.linalg.eigh(np.nan_to_num(base))
    return (axes * roots[..., None, :] ** times) @ transpose(axes) + 0 * base


def diag(value: Array) -> Value:
    if is_number(value):
        return Identity(number(1))  # As in R's `diag(p)`.
    if is_matrix(value):
        return np.diagonal(square(value), axis1=-2, axis2=-1)[..., None]
    return value * np.eye(max(value.shape[-2:]))


def total(value: Array) -> Array:
    return value.sum(axis=(-2, -1), keepdims=True)


FUNCTIONS: dict[str, Callable[[Array], Value]] = {
    "diag": diag,
    "total": total,
    "mean": lambda value: total(value) / (value.shape[-2] * value.shape[-1]),
    "trace": lambda value: total(square(value) * np.eye(value.shape[-1])),
    "det": lambda value: np.linalg.det(square(value))[..., None, None],
    "norm": lambda value: np.sqrt(total(value * value)),
    "pinv": lambda value: np.linalg.pinv(np.nan_to_num(value), _ROUNDING) + 0 * transpose(value),
    "sqrt": lambda value: power(value, number(0.5)),
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "sigmoid": lambda value: 1 / (1 + np.exp(-value)),
    "len": lambda value: number(value.shape[-2]),
    "ncol": lambda value: number(value.shape[-1]),
    "column": lambda value: value,
}
