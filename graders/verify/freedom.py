"""What a library is free to choose, chosen otherwise. Each result is as right as its own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from graders.portable.plain import Floats

# Which of n vectors to reverse. Between them, they reverse any one and any neighbours' product.
Signs = Callable[[int], Floats]
SIGNS: tuple[Signs, ...] = (lambda n: -np.ones(n), lambda n: np.resize([1.0, -1.0], n))


def _columns(vectors: Any, signs: Signs) -> Any:
    return vectors * signs(vectors.shape[-1])


def _rows(vectors: Any, signs: Signs) -> Any:
    return vectors * signs(vectors.shape[-2])[:, None]


def _svd(factors: Any, signs: Signs) -> Any:
    if not isinstance(factors, tuple):  # The singular values alone.
        return factors
    U, d, Vt = factors
    return _same_type(factors, _columns(U, signs), d, _rows(Vt, signs))


def _qr(factors: Any, signs: Signs) -> Any:
    if not isinstance(factors, tuple):  # R alone, from NumPy.
        return _rows(factors, signs)
    if len(factors) == 1:  # R alone, from SciPy.
        return (_rows(factors[0], signs),)
    Q, R, *pivots = factors
    return _same_type(factors, _columns(Q, signs), _rows(R, signs), *pivots)


def _eigh(pairs: Any, signs: Signs) -> Any:
    if not isinstance(pairs, tuple):  # The eigenvalues alone.
        return pairs
    values, vectors = pairs
    return _same_type(pairs, values, _columns(vectors, signs))


def _eig(pairs: Any, signs: Signs) -> Any:
    """Unlike `eigh`, it promises no order."""
    if not isinstance(pairs, tuple):
        return pairs[..., ::-1]
    values, *vectors = pairs
    reversed_vectors = (_columns(each[..., ::-1], signs) for each in vectors)
    return _same_type(pairs, values[..., ::-1], *reversed_vectors)


def _basis(columns: Any, signs: Signs) -> Any:
    """Reflected as well, since a convention for signs does not settle a basis."""
    normal = np.arange(1.0, columns.shape[1] + 1)
    reflected = columns - 2 * np.outer(columns @ normal, normal) / (normal @ normal or 1)
    return _columns(reflected, signs)


def _same_type(result: Any, *parts: Any) -> Any:
    """NumPy names the parts of a result, and SciPy does not."""
    return result._make(parts) if hasattr(result, "_make") else parts


# By the name of the function or attribute, in NumPy, SciPy or scikit-learn.
OTHERWISE: dict[str, Callable[..., Any]] = {
    "svd": _svd,
    "qr": _qr,
    "eigh": _eigh,
    "eig": _eig,
    "eigvals": _eig,
    "null_space": _basis,
    "orth": _basis,
    "components_": _rows,
}
