"""Tables as people save them, in CSV or xlsx: read as text, changed in place, or written anew."""

import codecs
import csv
import io
import math
import re
import statistics
import sys
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

from charset_normalizer import CharsetMatch, from_bytes

from graders.errors import GraderError

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
MAX_CELLS = 3_000_000

Value = str | float | None
"""What is written to a cell. Text stays text, a number stays a number, and None is blank."""

_SIGNS = str.maketrans("−．，", "-.,")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # How people keep leading zeros in a CSV file.


@dataclass(frozen=True)
class Sheet:
    """`rows[i]` is row i + 1 of the file. Cells are stripped text, and all rows are as long."""

    name: str
    rows: tuple[tuple[str, ...], ...] = field(repr=False)
    data: bytes = field(repr=False)
    delimiter: str = ""  # An xlsx workbook has none.
    decimal: str = "."

    @property
    def suffix(self) -> str:
        return (PurePath(self.name).suffix.lower() or ".csv") if self.delimiter else ".xlsx"

    def number(self, text: str) -> float | None:
        """The number in a cell, with either decimal mark. None for anything else, or for a
        number such as 1,250 that the rest of the sheet gives reason to read in two ways."""
        text = text.translate(_SIGNS)
        grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}([.,])\d{3}", text)
        if grouped and grouped[1] != self.decimal:
            return None
        plain = re.fullmatch(r"[-+]?(\d{1,30}[.,]?\d*|[.,]\d+)", text)
        return float(text.replace(",", ".")) if plain else None


def decode(data: bytes) -> str:
    return str(_as_text(data))


def _as_text(data: bytes) -> CharsetMatch:
    # With so small a sample the first encoding that fits wins; guesses by style misread UTF-8.
    return from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"],
        preemptive_behaviour=False,
    )[0]


def open_sheet(path: Path) -> Sheet:
    try:
        with path.open("rb") as stream:
            return read_sheet(stream.read(MAX_BYTES + 1), path.name)
    except OSError as fault:
        raise GraderError(f"{path} cannot be opened: {fault.strerror}.") from fault


def read_sheet(data: bytes, name: str) -> Sheet:
    """Read CSV with any usual delimiter and encoding, or the open sheet of an xlsx workbook."""
    _require(len(data) <= MAX_BYTES, name, f"is larger than {MAX_BYTES:,} bytes")
    if data.startswith(b"PK\x03\x04"):
        return Sheet(name, _table(_workbook_rows(data, name), name), data)
    text = decode(data)
    is_text = "\0" not in text and not text.startswith("%PDF")
    _require(is_text, name, "holds binary data, and is neither CSV nor xlsx. Save it as either")
    delimiter = min("\t;,|", key=lambda delimiter: _unevenness(text, delimiter))
    try:
        rows = _table((map(_unguarded, cells) for cells, _ in _records(text, delimiter)), name)
    except csv.Error as fault:
        raise GraderError(f"{name} cannot be read as CSV: {fault}.") from fault
    return Sheet(name, rows, data, delimiter, _decimal_mark(rows, delimiter))


def edit_sheet(sheet: Sheet, changes: Mapping[tuple[int, int], Value]) -> bytes:
    """The same file with new values at some (row, column) places of its existing rows."""
    if not sheet.delimiter:
        return _edit_workbook(sheet.data, changes)
    by_row: dict[int, dict[int, str]] = {}
    for (row, column), value in changes.items():
        by_row.setdefault(row, {})[column] = _spelled(value, sheet.decimal)
    text = _as_text(sheet.data)
    encoding = "utf_8_sig" if sheet.data.startswith(codecs.BOM_UTF8) else text.encoding
    records = (
        _edit_record(cells, source, by_row[row], sheet.delimiter) if row in by_row else source
        for row, (cells, source) in enumerate(_records(str(text), sheet.delimiter))
    )
    return "".join(records).encode(encoding, errors="replace")


def write_csv(rows: Iterable[Sequence[Value]], delimiter: str = ",") -> bytes:
    """A new CSV file in UTF-8, in which no text can become a formula."""
    data = io.BytesIO()
    with io.TextIOWrapper(data, "utf-8", errors="replace", newline="", write_through=True) as out:
        writer = csv.writer(out, delimiter=delimiter)
        writer.writerows([_spelled(value, ".") for value in row] for row in rows)
        return data.getvalue()


def guarded(text: str) -> str:
    """Text with an apostrophe in front where a spreadsheet would run it. Reading takes it off."""
    return f"'{text}" if _FORMULA.match(text) else text


def _unguarded(text: str) -> str:
    if quoted := _TEXT_FORMULA.fullmatch(text):
        return quoted[1]
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _spelled(value: Value, decimal: str) -> str:
    if value is None or isinstance(value, str):
        return guarded(value or "")
    return f"{round(value, 6) + 0:f}".rstrip("0").rstrip(".").replace(".", decimal)


def _require(holds: bool, name: str, fault: str) -> None:
    if not holds:
        raise GraderError(f"{name} {fault}.")


def _table(rows: Iterable[Iterable[str]], name: str) -> tuple[tuple[str, ...], ...]:
    table: list[tuple[str, ...]] = []
    width = 0
    for row in rows:
        # Most cells of a large sheet repeat, so each text is kept once.
        table.append(tuple(sys.intern(cell.strip().strip("\u200b\ufeff")) for cell in row))
        width = max(width, len(table[-1]))
        fits = len(table) <= MAX_ROWS and len(table) * width <= MAX_CELLS
        _require(fits, name, f"has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")
    return tuple(row + ("",) * (width - len(row)) for row in table)


def _records(text: str, delimiter: str) -> Iterator[tuple[list[str], str]]:
    """Each row's cells, with the exact text that they came from."""
    source: list[str] = []

    def lines() -> Iterator[str]:
        for line in (found[0] for found in _LINE.finditer(text)):
            if line.count(delimiter) > MAX_ROWS:
                raise csv.Error(f"a row has more than {MAX_ROWS:,} cells")
            source.append(line)
            yield line
        if source:
            raise csv.Error(f"a quotation mark is never closed, in {source[0].strip()[:60]}")

    for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
        yield cells, "".join(source)
        source.clear()


def _unevenness(text: str, delimiter: str) -> tuple[float, int]:
    """How badly a delimiter splits the first rows. Of two that do as well, more cells wins."""
    widths: list[int] = []
    with suppress(csv.Error):
        records = islice(_records(text[:200_000], delimiter), 100)
        widths.extend(len(cells) for cells, _ in records if cells)
    split = [width for width in widths if width > 1]
    if not split:
        return math.inf, delimiter != ","
    usual = statistics.mode(split)
    whole_below_titles = widths[widths.index(split[0]) :].count(1)
    return len(widths) - widths.count(usual) + whole_below_titles, -usual


def _decimal_mark(rows: Sequence[Sequence[str]], delimiter: str) -> str:
    fraction = re.compile(r"-?\d+([.,])(\d\d?|\d{4,})")
    marks = Counter(found[1] for row in rows for cell in row if (found := fraction.fullmatch(cell)))
    return max(",." if delimiter == ";" else ".,", key=lambda mark: marks[mark])


def _edit_record(cells: list[str], source: str, changes: Mapping[int, str], delimiter: str) -> str:
    body = source.rstrip("\r\n")
    # The reader drops spaces after a delimiter; a row that is rewritten can do without them.
    all_quoted = body.count(f'"{delimiter}"') >= len(cells) - 1 and body.startswith('"')
    cells = cells + [""] * (max(changes) + 1 - len(cells))
    out = io.StringIO()
    writer = csv.writer(
        out, delimiter=delimiter, quoting=csv.QUOTE_ALL if all_quoted else csv.QUOTE_MINIMAL
    )
    writer.writerow(changes.get(column, cell) for column, cell in enumerate(cells))
    return out.getvalue().removesuffix("\r\n") + source[len(body) :]


def _workbook_rows(data: bytes, name: str) -> Iterator[list[str]]:
    try:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        _require(unpacked <= MAX_BYTES, name, f"unpacks to more than {MAX_BYTES:,} bytes")
        sheet = _load(data, read_only=True, data_only=True).active
        sheet.reset_dimensions()  # Some programs record a wrong extent.
        for row in sheet.iter_rows():
            yield [_shown(cell.value, cell.number_format) for cell in row]
    except GraderError:
        raise
    except Exception as fault:  # openpyxl passes on whatever its zip and XML readers raise.
        raise GraderError(f"{name} is not a readable workbook. Save it as xlsx or CSV.") from fault


def _load(data: bytes, **options: bool) -> Any:
    import openpyxl  # Slow to import, and most runs read only CSV.

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about styles.
        return openpyxl.load_workbook(io.BytesIO(data), **options)


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, datetime):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if "%" in (number_format or ""):
        return f"{_spelled(100 * value, '.')}%"
    padded = re.fullmatch("0+", number_format or "")  # An id that is shown with leading zeros.
    return _spelled(value, ".").zfill(len(padded[0]) if padded else 0)


def _edit_workbook(data: bytes, changes: Mapping[tuple[int, int], Value]) -> bytes:
    book = _load(data)
    for (row, column), value in changes.items():
        cell = book.active.cell(row + 1, column + 1)
        if isinstance(value, str):
            cell.value = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "", value)  # XML has no such.
            cell.data_type = "s"
        else:
            cell.value = value
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()
