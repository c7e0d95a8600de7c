"""Plain data as strict JSON, which R can read and write too. See docs/architecture.md.

Every JSON object is tagged with its `type`. Arrays hold little-endian bytes in base64, row by
row, so numbers cross exactly. Decoding trusts nothing.
"""

import base64
import json
import math
import re
from collections.abc import Callable
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd

from .drawing import Drawing, Panel
from .plain import MAX_DEPTH, Opaque, Plain

_DTYPES = {"float64": "<f8", "int64": "<i8", "bool": "u1"}
_DTYPE_NAMES = {"f": "float64", "i": "int64", "b": "bool"}
_JSON = json.JSONEncoder(allow_nan=False, separators=(",", ":"))
_PNG = re.compile(r"iVBORw0KGg[A-Za-z0-9+/]{0,400000}={0,2}")


class WireError(ValueError):
    """The bytes are not plain data."""


def dumps(value: Plain) -> bytes:
    return _JSON.encode(_encode(value)).encode()


def loads(data: bytes) -> Plain:
    try:
        # Room for a message's own envelope, and a drawing's parts, around the deepest value.
        return _decode(json.loads(data.decode()), MAX_DEPTH + 10)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise WireError(f"not plain data: {error!r:.200}") from None


def _encode(value: Plain) -> Any:
    if isinstance(value, (str, int, NoneType)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"type": "float", "text": str(value)}
    if isinstance(value, (list, tuple)):
        return [_encode(item) for item in value]
    if isinstance(value, dict):
        return {"type": "dict", "items": {key: _encode(item) for key, item in value.items()}}
    if isinstance(value, np.ndarray):
        dtype = _DTYPE_NAMES[value.dtype.kind]
        data = base64.b64encode(value.astype(_DTYPES[dtype]).tobytes()).decode()
        return {"type": "array", "dtype": dtype, "shape": value.shape, "data": data}
    if isinstance(value, pd.Series):
        return {"type": "series", "labels": list(value.index), "values": _encode_column(value)}
    if isinstance(value, pd.DataFrame):
        labelled = not isinstance(value.index, pd.RangeIndex)
        return {
            "type": "table",
            "names": list(value.columns),
            "columns": [_encode_column(column) for _, column in value.items()],
            "labels": _encode_column(value.index) if labelled else None,
            "labels_name": value.index.name,
        }
    if isinstance(value, Drawing):
        panels = [_encode(vars(panel)) for panel in value.panels]
        return {"type": "drawing", "panels": panels, "picture": value.picture}
    if isinstance(value, Opaque):
        return {"type": "opaque", "description": value.description}
    return value


def _encode_column(column: Any) -> Any:
    entries = column.to_numpy()
    return _encode(entries if entries.dtype.name in _DTYPES else entries.tolist())


def _decode(node: Any, depth: int) -> Plain:
    if depth == 0:
        raise ValueError("nested too deeply")
    if isinstance(node, list):
        return [_decode(item, depth - 1) for item in node]
    if isinstance(node, dict):
        return _DECODERS[node["type"]](node, depth - 1)
    if isinstance(node, str):
        return _text(node)
    if isinstance(node, int) and abs(node) >= 2**63:
        return float(node)
    return node


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}")
    return value


def _text(value: Any) -> str:
    """JSON can spell half a surrogate pair, which no file or page could then hold."""
    text: str = _typed(value, str)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _texts(values: Any) -> list[str]:
    return [_text(value) for value in _typed(values, list)]


def _array(node: Any, depth: int) -> Plain:
    entries = np.frombuffer(base64.b64decode(node["data"]), dtype=_DTYPES[node["dtype"]])
    shape = _typed(node["shape"], list)
    # An empty array could claim a billion rows, and cost that much to walk.
    if not all(0 <= _typed(length, int) <= max(entries.size, 10_000) for length in shape):
        raise ValueError("impossible shape")
    return entries.reshape(shape).astype(node["dtype"])


def _column(node: Any, depth: int) -> Plain:
    column = _decode(node, depth)
    if isinstance(column, np.ndarray) and column.ndim == 1:
        return column
    if not all(
        isinstance(entry, bool | int | float | str | None) for entry in _typed(column, list)
    ):
        raise TypeError("a column holds single values")
    return column


def _table(node: Any, depth: int) -> pd.DataFrame:
    table = pd.DataFrame(dict(enumerate(_column(column, depth) for column in node["columns"])))
    table.columns = _texts(node["names"])
    if node.get("labels") is not None:
        name = None if node.get("labels_name") is None else _text(node["labels_name"])
        table.index = pd.Index(_column(node["labels"], depth), name=name)
    return table


def _panel(fields: dict[str, Any]) -> Panel:
    def rows(value: Any, width: int) -> Any:
        return _typed(value, np.ndarray).astype(float).reshape(-1, width)

    words = ("x_label", "y_label", "x_scale", "y_scale", "title")
    return Panel(
        points=rows(fields["points"], 2),
        lines=[rows(line, 2) for line in _typed(fields["lines"], list)],
        bars=rows(fields["bars"], 3),
        bar_labels=_texts(fields["bar_labels"]),
        layers=tuple(int(size) for size in fields.get("layers", ())),
        **{word: _text(fields[word]) for word in words},
    )


def _picture(text: Any) -> str | None:
    """It is never decoded, and goes into pages as it is: so it may hold nothing but base64."""
    return text if text is None or _PNG.fullmatch(text) else ""


_DECODERS: dict[str, Callable[[Any, int], Plain]] = {
    "float": lambda node, depth: float(node["text"]),
    "dict": lambda node, depth: {
        _text(key): _decode(item, depth) for key, item in _typed(node["items"], dict).items()
    },
    "array": _array,
    "series": lambda node, depth: pd.Series(
        _column(node["values"], depth), index=_texts(node["labels"])
    ),
    "table": _table,
    "drawing": lambda node, depth: Drawing(
        [_panel(_typed(_decode(panel, depth), dict)) for panel in node["panels"]],
        _picture(node.get("picture")),
    ),
    "opaque": lambda node, depth: Opaque(_text(node["description"])[:100]),
}
