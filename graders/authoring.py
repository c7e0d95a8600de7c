"""Everything that a solution module imports. See docs/authoring.md."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from graders.checks.definition import Decorated, Definition, Function, parameters
from graders.checks.instances import TidyGenerator
from graders.checks.properties import (
    as_good_as,
    close,
    differs,
    histogram_of,
    orthonormal,
    positive_semidefinite,
    same_column_space,
    same_columns,
    within_chance,
)

__all__ = [
    "as_good_as",
    "assumes",
    "close",
    "differs",
    "histogram_of",
    "orthonormal",
    "positive_semidefinite",
    "problem",
    "same_column_space",
    "same_columns",
    "unit",
    "within_chance",
]


def problem(function: Function | None = None, *, unique: bool = True, finite: bool = True) -> Any:
    """Mark a reference: `@problem`, or `@problem(generator)` where its inputs are drawn.

    With `unique=False` the problem's rules alone decide what is right. With `finite=False` an
    infinite answer reaches them.
    """
    if function is not None and "rng" not in parameters(function):
        return Definition(function, None, unique, finite)
    return lambda reference: Definition(reference, function, unique, finite)


def unit(rng: np.random.Generator) -> float:
    """A power of ten to multiply one whole array by. Examples that students read keep 1."""
    return 1.0 if isinstance(rng, TidyGenerator) else float(10.0 ** rng.integers(-2, 4))


def assumes(**shapes: Literal["square", "symmetric"]) -> Callable[[Decorated], Decorated]:
    """Tell `verify` that a generator's matrix is square or symmetric on purpose."""

    def mark(generator: Decorated) -> Decorated:
        vars(generator)["assumes"] = shapes
        return generator

    return mark
