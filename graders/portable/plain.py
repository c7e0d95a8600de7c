"""Reduce any Python object to plain data, the only thing that is ever judged."""

import numbers
import sys
from collections.abc import Mapping, Set, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .drawing import Drawing, read_drawing

# None, bool, int, float, str, list, dict with text keys, ndarray of bool, int64 or float64,
# Series with text labels, DataFrame with text column names, Drawing or Opaque.
Plain: TypeAlias = Any
Floats: TypeAlias = NDArray[np.float64]

MAX_DEPTH = 12
MAX_ENTRIES = 2_000_000


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that has no plain form, such as "a generator"."""

    description: str


BLANK = Opaque("the placeholder `...`")
TOO_LARGE = Opaque(f"more than {MAX_ENTRIES:,} entries")


class _TooLargeError(Exception):
    pass


def to_plain(value: object) -> Plain:
    """A copy of `value` that holds no behaviour, so later changes to it cannot be seen."""
    try:
        return _Reducer().reduce(value, MAX_DEPTH)
    except _TooLargeError:
        return TOO_LARGE


class _Reducer:
    """Counts entries over the whole value: a short list can hold the same long one many times."""

    def __init__(self) -> None:
        self.room = MAX_ENTRIES

    def spend(self, entries: int) -> None:
        self.room -= entries
        if self.room < 0:
            raise _TooLargeError

    def reduce(self, value: Any, depth: int) -> Plain:
        self.spend(1)
        if depth == 0:
            return Opaque("something nested too deeply")
        if value is None or value is pd.NA:
            return None
        if type(value) is np.ndarray and value.dtype != object:
            return self.array(value, depth)
        if isinstance(value, Opaque | Drawing):
            return value
        if isinstance(value, str):
            return "".join(value)
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if isinstance(value, numbers.Number | Decimal):
            return _number(value)
        if isinstance(value, pd.DataFrame):
            return self.table(value)
        if isinstance(value, pd.Series):
            return self.series(value, depth)
        if isinstance(value, Mapping):
            return {str(key): self.reduce(item, depth - 1) for key, item in value.items()}
        if isinstance(value, Set):
            return sorted((self.reduce(item, depth - 1) for item in value), key=repr)
        if drawing := read_drawing(value):
            return drawing
        if isinstance(value, list | tuple | range | ValuesView):
            return [self.reduce(item, depth - 1) for item in value]
        return self.library_object(value, depth)

    def library_object(self, value: Any, depth: int) -> Plain:
        sympy, sparse = sys.modules.get("sympy"), sys.modules.get("scipy.sparse")
        if sympy and isinstance(value, sympy.MatrixBase | sympy.NDimArray):
            return self.reduce(value.tolist(), depth)
        if sympy and isinstance(value, sympy.Expr):
            return _number(value) if value.is_number else Opaque("an expression with symbols")
        if sparse and sparse.issparse(value):
            self.spend(int(np.prod(value.shape)))
            return self.array(value.toarray(), depth)
        if hasattr(type(value), "__array__") and not isinstance(value, np.generic):
            return self.array(np.asarray(value), depth)
        if value is ...:
            return BLANK
        kind = "function" if callable(value) else type(value).__name__[:40]
        return Opaque(f"{'an' if kind[0] in 'aeiouAEIOU' else 'a'} {kind}")

    def array(self, array: NDArray[Any], depth: int) -> Plain:
        self.spend(array.size)
        if array.dtype.kind == "c":
            return _real_part(array)
        if dtype := {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}.get(array.dtype.kind):
            return array.astype(dtype)
        return self.reduce(array.tolist(), depth - 1)

    def column(self, column: pd.Series) -> Plain:
        """Numbers as an array; anything else as a list of scalars."""
        entries = self.array(column.to_numpy(), depth=3)
        if isinstance(entries, np.ndarray):
            return entries
        return [
            entry if isinstance(entry, bool | int | float | None) else str(original)
            for entry, original in zip(
                entries if isinstance(entries, list) else column, column, strict=True
            )
        ]

    def series(self, series: pd.Series, depth: int) -> Plain:
        if isinstance(series.index, pd.RangeIndex):
            return self.array(series.to_numpy(), depth)
        return pd.Series(self.column(series), index=[str(label) for label in series.index])

    def table(self, table: pd.DataFrame) -> pd.DataFrame:
        """Row labels are kept as text, with their name: `groupby` puts a whole column there."""
        if table.index.nlevels > 1:
            table = table.reset_index(allow_duplicates=True)
        plain = pd.DataFrame(
            {at: self.column(column) for at, (_, column) in enumerate(table.items())}
        )
        plain.columns = [str(name) for name in table.columns]
        named = table.index.name is not None
        if table.shape[1] and (named or not pd.api.types.is_integer_dtype(table.index)):
            name = str(table.index.name) if named else None
            plain.index = pd.Index(self.column(table.index.to_series()), name=name)
        return plain


def _number(value: Any) -> Plain:
    if isinstance(value, float):
        return float(value)
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    try:
        real = _real_part(np.asarray(complex(value)))
    except OverflowError:
        return Opaque("a number too large to hold")
    return real if isinstance(real, Opaque) else float(real)


def _real_part(array: NDArray[Any]) -> Floats | Opaque:
    """`np.linalg.eig` gives right, real answers a complex type and a trace of rounding."""
    if np.abs(array.imag).max(initial=0) > 1e-9 * np.abs(array.real).max(initial=0):
        return Opaque("complex numbers")
    return np.array(array.real, dtype=float)
