"""Plain data as short text, for a student to read beside their own work."""

import numpy as np
import pandas as pd

from .drawing import Drawing
from .forms import describe
from .plain import Opaque, Plain

_LONGEST = 1500


def show(value: Plain) -> str:
    text = _text(value)
    return text if len(text) <= _LONGEST else text[:_LONGEST] + " …"


def _text(value: Plain) -> str:
    if isinstance(value, np.ndarray):
        if value.size == 0:
            return "[]"
        return np.array2string(value, precision=6, separator=", ", threshold=120, edgeitems=3)
    if isinstance(value, pd.DataFrame | pd.Series):
        return str(value.head(12))
    if isinstance(value, list | dict):
        named = isinstance(value, dict)
        items = list(value.items() if isinstance(value, dict) else enumerate(value))
        parts = [f"{key}: {show(item)}" if named else show(item) for key, item in items[:12]]
        parts += ["…"] * (len(items) > 12)
        joined = (",\n " if any("\n" in part for part in parts) else ", ").join(parts)
        return f"{{{joined}}}" if named else f"({joined})"
    if isinstance(value, Opaque | Drawing):
        return describe(value)
    return f"{value:.8g}" if isinstance(value, float) else repr(value)
