"""What authors say in rules. Every comparison is relative, and NaN satisfies none."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from graders.checks.tolerance import RELATIVE
from graders.portable.drawing import Panel
from graders.portable.plain import Floats


@dataclass(frozen=True)
class Gap:
    """How far a property is from holding, in tolerances. It is true up to 1."""

    distance: float

    def __bool__(self) -> bool:
        return self.distance <= 1


def _gap(error: Any, allowed: Any) -> Gap:
    if error <= 0:
        return Gap(0)
    return Gap(float(error / allowed) if 0 < allowed < math.inf and error < math.inf else math.inf)


def _size(values: Any) -> float:
    return float(np.abs(_floats(values)).max(initial=0))


def _floats(values: Any) -> Floats:
    return np.asarray(values, dtype=float)


def close(a: Any, b: Any, scale: Any = None, tolerance: float = RELATIVE) -> Gap:
    """`a` equals `b`, relative to the largest entry of `scale`, or else of `b`."""
    if scale is None and type(b) is int and b == 0:
        raise ValueError("nothing is close to 0 without a size to compare with; pass scale=")
    if np.ndim(b) and np.shape(a) != np.shape(b):
        return Gap(math.inf)
    return _gap(_size(_floats(a) - _floats(b)), tolerance * _size(b if scale is None else scale))


def differs(a: Any, b: Any, scale: Any = None) -> bool:
    """`a` is clearly not `b`. With `not close`, a barely degenerate example would slip through."""
    size = max(_size(a), _size(b)) if scale is None else _size(scale)
    return _size(_floats(a) - _floats(b)) > 1e-3 * size


def orthonormal(matrix: Any, tolerance: float = RELATIVE) -> Gap:
    """The columns have length 1 and are perpendicular."""
    columns = _floats(matrix)
    return close(columns.T @ columns, np.eye(columns.shape[1]), tolerance=tolerance)


def positive_semidefinite(matrix: Any, scale: Any = None, tolerance: float = RELATIVE) -> Gap:
    """Symmetric, with no negative eigenvalue."""
    square = _floats(matrix)
    symmetric = close(square.T, square, scale, tolerance)
    if not symmetric:
        return symmetric
    size = _size(square if scale is None else scale)
    return _gap(-np.linalg.eigvalsh(square).min(), tolerance * size)


def same_column_space(a: Any, b: Any, tolerance: float = RELATIVE) -> Gap:
    """The columns of `a` and of `b` span the same space."""
    first, second = _basis(a), _basis(b)
    if first.shape != second.shape:
        return Gap(math.inf)
    return close(second @ (second.T @ first), first, scale=1, tolerance=tolerance)


def _basis(matrix: Any) -> Floats:
    columns = _floats(matrix).reshape(len(matrix), -1)
    sizes = np.abs(columns).max(axis=0)
    left, singular, _ = np.linalg.svd(columns / np.where(sizes, sizes, 1), full_matrices=False)
    return _floats(left[:, singular > 1e-9 * singular.max(initial=0)])


def same_columns(a: Any, b: Any, tolerance: float = RELATIVE) -> bool:
    """`a` has the columns of `b`, in any order."""
    unused = list(_floats(a).T)
    for wanted in _floats(b).T:
        found = [at for at, got in enumerate(unused) if close(got, wanted, tolerance=tolerance)]
        if not found:
            return False
        del unused[found[0]]
    return not unused


def as_good_as(loss: float, optimum: float, scale: Any = None, tolerance: float = RELATIVE) -> Gap:
    """`loss` is no higher than `optimum`. Give a `scale` where the optimum can be zero."""
    return _gap(loss - optimum, tolerance * _size(optimum if scale is None else scale))


def within_chance(estimate: Any, truth: Any, standard_error: Any, errors: float = 6) -> Gap:
    """A normal estimate lies beyond six standard errors twice in a billion tries."""
    return _gap(_size((_floats(estimate) - truth) / standard_error), errors)


def histogram_of(panel: Panel, values: Any) -> bool:
    """The bars count `values`, with any bins, as counts, shares or a density."""
    ordered = np.sort(_floats(values).ravel())
    bars = panel.bars[np.argsort(panel.bars[:, 0])]
    start, width, length = bars[bars[:, 2] > 0].T
    if len(start) < 2:
        return False
    # Bars may be drawn narrower than their bins, which the spacing of their centres then gives.
    centres = start + width / 2
    spacing = np.diff(bars[:, 0] + bars[:, 1] / 2).min()
    half = np.maximum(width, spacing if np.ptp(width) <= 1e-6 * width[0] else 0) / 2
    # A value on an edge, or one computed a little differently, may fall on either side.
    blur = 1e-4 * half

    def counted(margin: Floats) -> Floats:
        above = np.searchsorted(ordered, centres + half + margin)
        return _floats(above - np.searchsorted(ordered, centres - half - margin))

    fewest, most = counted(-blur), counted(blur)
    for heights in (length, length * half):
        counts = heights / heights.sum() * len(ordered)
        if ((fewest - 1e-3 <= counts) & (counts <= most + 1e-3)).all():
            return True
    return False
