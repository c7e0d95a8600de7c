"""Plain data as R source, on one line of ASCII."""

import math
import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ...portable.plain import Plain

_NEEDS_ESCAPE = re.compile(r'[^ -~]+|["\\]')


def literal(value: Plain) -> str:
    """Every number is a double, since R's integers overflow at 2^31."""
    if value is None:
        return "NULL"
    if isinstance(value, pd.DataFrame):
        columns = {name: column.to_numpy() for name, column in value.items()}
        labelled = not isinstance(value.index, pd.RangeIndex)
        rows = _vector(map(str, value.index)) if labelled else "NULL"
        return f"data.frame({literal(columns)}, row.names = {rows}, check.names = FALSE)"
    if isinstance(value, pd.Series):
        return f"structure({_vector(value.tolist())}, names = {_vector(map(str, value.index))})"
    if isinstance(value, np.ndarray):
        entries = _vector(value.ravel(order="F").tolist())
        return f"array({entries}, {_vector(value.shape)})" if value.ndim > 1 else entries
    if isinstance(value, Mapping):
        return f"structure({_list(value.values())}, names = {literal(list(value))})"
    if isinstance(value, list | tuple):
        is_flat = any(all(isinstance(item, kind) for item in value) for kind in (str, int | float))
        return _vector(value) if is_flat else _list(value)
    return _scalar(value)


def call(function: str, *arguments: Plain) -> str:
    return f"{function}({', '.join(map(literal, arguments))})"


def _list(items: Iterable[Plain]) -> str:
    return call("list", *items)


def _vector(entries: Iterable[Plain]) -> str:
    given = list(entries)
    if any(isinstance(entry, str) for entry in given):  # pandas holds missing text as NaN.
        given = [None if pd.isna(entry) else entry for entry in given]
    return f"c({', '.join(map(_scalar, given))})" if given else "numeric()"


def _scalar(value: Plain) -> str:
    if isinstance(value, str):
        return f'"{_NEEDS_ESCAPE.sub(_escaped, value)}"'
    if value is None or isinstance(value, bool):
        return "NA" if value is None else str(value).upper()
    if not math.isfinite(value):
        return {"nan": "NA_real_", "inf": "Inf", "-inf": "-Inf"}[str(value)]
    # R's reading of decimals can be off in the last bit.
    return str(int(value)) if value == int(value) and abs(value) < 2**53 else float(value).hex()


def _escaped(found: re.Match[str]) -> str:
    return "".join(f"\\x{byte or 32:02x}" for byte in found[0].encode(errors="replace"))
