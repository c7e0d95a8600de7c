"""Read an answer in the form that a problem needs, however the student happened to hold it.

A form is shown by a template: a float, an array, text, a list of parts, a dict or a table.
"""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from .drawing import Drawing
from .plain import Floats, Opaque, Plain


class FormError(Exception):
    """The answer cannot be read in the needed form. The message continues "`name` is ..."."""


def simplify(text: str) -> str:
    """Drop case, accents, spacing and punctuation, except what changes a number."""
    folded = unicodedata.normalize("NFKD", text).casefold().replace("−", "-")
    return "".join(re.findall(r"(?<!\w)-(?=\d)|(?<=\d)[./](?=\d)|[^\W_]", folded))


def as_template(value: Plain) -> Plain:
    """A reference's answer in its standard form."""
    if isinstance(value, dict):
        return {key: as_template(item) for key, item in value.items()}
    if isinstance(value, pd.Series):
        return as_template(value.tolist())
    if isinstance(value, pd.DataFrame):
        labelled = not isinstance(value.index, pd.RangeIndex)
        return value.reset_index() if labelled else value
    if isinstance(value, list) and not all(_is_number(item) for item in value):
        return [as_template(item) for item in value]
    if isinstance(value, str):
        return value
    numbers = _numbers(value)
    if numbers is None:
        raise FormError(f"{describe(value)}, which cannot be compared")
    return numbers if numbers.ndim else float(numbers)


def blanked(template: Plain, fill: float = 0.0) -> Plain:
    """The form without its contents."""
    if isinstance(template, dict):
        return {key: blanked(item, fill) for key, item in template.items()}
    if isinstance(template, list):
        return [blanked(item, fill) for item in template]
    if isinstance(template, pd.DataFrame):
        blanks = {name: fill if is_numeric(column) else "" for name, column in template.items()}
        return pd.DataFrame(blanks, index=range(len(template)))
    if isinstance(template, np.ndarray):
        return np.full(template.shape, fill)
    return "" if isinstance(template, str) else fill


def conform(answer: Plain, template: Plain, any_length: bool = False) -> Plain:
    """The answer as the same types and shapes as the template."""
    if isinstance(template, pd.DataFrame):
        read = _table(answer, template)
    elif isinstance(template, dict):
        read = _labelled(answer, template, any_length)
    elif isinstance(template, list):
        read = _parts(answer, template, any_length)
    elif isinstance(template, str):
        read = only if isinstance(only := unwrap(answer), str) else None
    else:
        read = _array(answer, np.shape(template), any_length)
    if read is None:
        raise FormError(f"{describe(answer)}; it needs to be {_need(template, any_length)}")
    return read


def unwrap(answer: Plain) -> Plain:
    """The entry of a container that holds only one, as a filtered column does."""
    while isinstance(answer, list | np.ndarray | pd.Series | pd.DataFrame):
        entries = answer if isinstance(answer, list) else np.ravel(answer).tolist()
        if len(entries) != 1:
            break
        answer = entries[0]
    return answer


def flatten(value: Plain) -> tuple[Floats, list[str]]:
    """All the numbers and all the words of a conformed value, in a fixed order."""
    if isinstance(value, str):
        return np.empty(0), [simplify(value)]
    if isinstance(value, pd.DataFrame):
        numeric = [name for name, column in value.items() if is_numeric(column)]
        words = value.drop(columns=numeric).to_numpy().ravel()
        return value[numeric].to_numpy(float).ravel(), [simplify(str(word)) for word in words]
    if isinstance(value, dict | list):
        parts = [flatten(part) for part in (value.values() if isinstance(value, dict) else value)]
        numbers = np.concatenate([np.empty(0), *(numbers for numbers, _ in parts)])
        return numbers, [word for _, words in parts for word in words]
    return np.ravel(value), []


def is_numeric(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column))


def describe(value: Plain) -> str:
    """What came, in a student's words. It gives sizes and never numbers."""
    if value is None:
        return "None"
    if isinstance(value, Opaque):
        return value.description
    if isinstance(value, pd.DataFrame):
        return f"a table of {_count(len(value), 'row')} and {_count(value.shape[1], 'column')}"
    if isinstance(value, dict):
        return f"a dict with {_count(len(value), 'key')}"
    if isinstance(value, str | Drawing):
        return "text" if isinstance(value, str) else "a plot"
    in_parts = isinstance(value, list) and not all(_is_number(item) for item in value)
    if in_parts or (numbers := _numbers(value)) is None:
        parts = list(value) if len(value) <= 4 else []
        inside = f" ({', '.join(describe(part) for part in parts)})" if parts else ""
        return f"a sequence of {_count(len(value), 'item')}{inside}"
    if numbers.ndim < 2:
        return f"a vector of {_count(numbers.size, 'number')}" if numbers.ndim else "a number"
    kind = "matrix" if numbers.ndim == 2 else "array"
    return f"a {' × '.join(map(str, numbers.shape))} {kind}"


def _need(template: Plain, any_length: bool) -> str:
    if isinstance(template, dict):
        return f"a dict or Series with the keys {', '.join(template)}"
    if isinstance(template, pd.DataFrame):
        return f"a DataFrame with the columns {', '.join(template.columns)}"
    if isinstance(template, list):
        return f"{len(template)} items ({', '.join(_need(part, any_length) for part in template)})"
    if any_length and np.ndim(template):
        return "a sequence of numbers" if np.ndim(template) == 1 else "a matrix"
    return describe(template)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _is_number(value: Plain) -> bool:
    return isinstance(value, (int, float, np.number, np.bool_))


def _numbers(value: Plain) -> Floats | None:
    if _is_number(value) or isinstance(value, np.ndarray):
        return np.asarray(value, dtype=float)
    if isinstance(value, pd.Series | pd.DataFrame):
        return _numbers(value.to_numpy().tolist())
    if not isinstance(value, list):
        return None
    if all(_is_number(item) for item in value):
        return np.array(value, dtype=float)
    rows: list[Any] = [_numbers(item) for item in value]
    if any(row is None for row in rows) or len({row.squeeze().shape for row in rows}) > 1:
        return None
    return np.array([row.squeeze() for row in rows])


def _array(answer: Plain, shape: tuple[int, ...], any_length: bool) -> Plain:
    numbers = _numbers(answer)
    if numbers is None:
        return None
    squeezed = numbers.squeeze()
    if any_length and shape:
        if numbers.ndim == len(shape):
            return numbers
        return np.atleast_1d(squeezed) if len(shape) == 1 and squeezed.ndim <= 1 else None
    if squeezed.shape != tuple(length for length in shape if length != 1):
        return None
    return numbers.reshape(shape) if shape else float(squeezed)


def _parts(answer: Plain, template: list[Plain], any_length: bool) -> Plain:
    if isinstance(answer, pd.Series):
        answer = answer.tolist()
    is_sequence = isinstance(answer, list) or (isinstance(answer, np.ndarray) and answer.ndim)
    if not is_sequence or len(answer) != len(template):
        return None
    try:
        return [conform(*pair, any_length) for pair in zip(answer, template, strict=True)]
    except FormError:
        return None


def _labelled(answer: Plain, template: dict[str, Plain], any_length: bool) -> Plain:
    if isinstance(answer, dict | pd.Series):
        by_label = {simplify(label): item for label, item in answer.items()}
        if len(answer) != len(template) or set(by_label) != set(map(simplify, template)):
            return None
        answer = [by_label[simplify(label)] for label in template]
    parts = _parts(answer, list(template.values()), any_length)
    return None if parts is None else dict(zip(template, parts, strict=True))


def _table(answer: Plain, template: pd.DataFrame) -> Plain:
    if not isinstance(answer, pd.DataFrame):
        return None
    columns = {simplify(name): column.tolist() for name, column in answer.items()}
    wanted = {simplify(name): name for name in template.columns}
    missing = [key for key in wanted if key not in columns]
    if len(missing) == 1 and not isinstance(answer.index, pd.RangeIndex):
        columns[missing.pop()] = answer.index.tolist()
    if missing or len(columns) != len(wanted) or answer.columns.has_duplicates:
        had = ", ".join(name[:30] for name in answer.columns[:12])
        raise FormError(f"a table with the columns {had}; it needs {', '.join(template.columns)}")
    if len(answer) != len(template):
        raise FormError(f"{describe(answer)}; it needs {_count(len(template), 'row')}")
    table = {}
    for key, name in wanted.items():
        numeric = is_numeric(template[name])
        table[name] = _numbers(columns[key]) if numeric else [str(word) for word in columns[key]]
        if table[name] is None:
            raise FormError(f"a table whose column {name} is not all numbers")
    return pd.DataFrame(table)
