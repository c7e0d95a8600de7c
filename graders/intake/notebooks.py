"""Jupyter's JSON becomes cells. Anything that Jupyter would not need may be missing or wrong."""

import json
import re
from typing import Any

from graders.errors import UnreadableError
from graders.grading.submission import Cell, Submission
from graders.intake import limits
from graders.sheets import decode

SHOWN_CHARACTERS = 2_000
_SHOWN_OUTPUTS = 50
_NAME = re.compile(r"\.ipynb[^./]*(\.json|\.txt)*$", re.IGNORECASE)
_START = re.compile(rb'\W{0,100}\{\s*"(cells|nbformat|nbformat_minor|metadata)"')
_AGAIN = "Save the notebook as .ipynb and hand it in again."


def is_notebook(name: str, data: bytes) -> bool:
    return bool(_NAME.search(name) or (_START.match(data) and b'"cell_type"' in data))


def read_notebook(name: str, data: bytes) -> Submission:
    notebook = _parse(data)
    cells = _items(notebook, "cells") or [
        cell for sheet in _items(notebook, "worksheets") for cell in _items(sheet, "cells")
    ]
    if not cells:
        raise UnreadableError(f"The file has no notebook cells. {_AGAIN}")
    limits.require_within(len(cells), limits.CELLS, "The notebook has more than {} cells.")
    metadata = field_of(notebook, "metadata")
    kernel = field_of(metadata, "kernelspec")
    language = field_of(kernel, "language") or field_of(metadata, "language_info", "name")
    is_r = language in ("R", "r") or field_of(kernel, "name") == "ir"
    return Submission(
        cells=tuple(_cell(cell) for cell in cells),
        file_name=name,
        language="r" if is_r else "python",
        metadata_mark=text_of(field_of(metadata, "homework_grader", "release")),
    )


def _parse(data: bytes) -> object:
    remedy = "Clear its outputs, save it and hand it in again."
    too_large = f"The notebook is larger than {limits.NOTEBOOK_BYTES // limits.MB} MB. {remedy}"
    limits.require_within(len(data), limits.NOTEBOOK_BYTES, too_large)
    if len(data) > limits.JSON_VALUES:  # A value of two bytes can take a hundred in memory.
        too_many = f"The notebook holds more than {{}} values. {remedy}"
        limits.require_within(sum(map(data.count, b",[{")), limits.JSON_VALUES, too_many)
    try:
        return json.loads(decode(data), strict=False)
    except RecursionError:
        raise UnreadableError(f"The notebook's JSON is nested too deeply. {remedy}") from None
    except ValueError as fault:
        raise UnreadableError(f"{_diagnose(data, fault)} {_AGAIN}") from None


def _diagnose(data: bytes, fault: ValueError) -> str:
    start = data[:1000].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not start:
        return "The file is empty."
    if start.startswith((b"%PDF", b"<")):
        kind = "an HTML page" if start.startswith(b"<") else "a PDF"
        return f"The file is {kind} with a notebook's name."
    if not start.startswith(b"{") or not isinstance(fault, json.JSONDecodeError):
        return "The file is not a notebook: it does not hold JSON."
    if b"\n<<<<<<< " in data:
        return "The notebook holds an unresolved Git merge conflict."
    return f"The notebook is cut off or damaged: its JSON breaks at line {fault.lineno}."


def _cell(cell: object) -> Cell:
    kind = field_of(cell, "cell_type")
    source = text_of(field_of(cell, "source") or field_of(cell, "input"))  # As in nbformat 3.
    if kind in ("markdown", "heading"):
        return Cell("markdown", source)
    if kind not in ("code", None):
        return Cell("raw", source)
    outputs = (
        field_of(output, "text") or field_of(output, "data", "text/plain")
        for output in _items(cell, "outputs")[:_SHOWN_OUTPUTS]
    )
    return Cell("code", source, "\n".join(filter(None, map(text_of, outputs)))[:SHOWN_CHARACTERS])


def field_of(value: object, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _items(value: object, key: str) -> list[object]:
    items = field_of(value, key)
    return items if isinstance(items, list) else []


def text_of(value: object) -> str:
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    # JSON can spell half a surrogate pair, which no UTF-8 file or page could hold.
    return text.encode(errors="replace").decode().replace("\r\n", "\n")
