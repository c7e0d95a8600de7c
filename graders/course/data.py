"""An author's data file, however it was saved, as the plain CSV that students are handed."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pandas as pd

from graders.errors import AuthorError, GraderError
from graders.sheets import Sheet, read_sheet

_SAMPLE_LINES = 10_000
_MISSING = {"", "NA", "N/A", "#N/A", "NaN", "nan", "NULL"}
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+−]?\d+)?")
# A separator of thousands, where it cannot be a decimal mark: 1 234 or 1,234.5 or 1.234.567.
_GROUPED = re.compile(
    r"[-+−]?[1-9]\d{0,2}(?![.,]\d{3}$)(?P<mark>[.,'’\s])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?"
)

Rows = dict[int, list[str]]  # By their number in the file.


def read_table(data: bytes) -> pd.DataFrame:
    """With pandas' defaults, as the handout does, so that both see the same table."""
    return pd.read_csv(io.BytesIO(data))


def plain_csv(path: Path) -> bytes:
    """A file that `read_table` already reads rightly stays byte for byte."""
    data, name = path.read_bytes(), f"assignments/data/{path.name}"
    if data.startswith(b"PK\x03\x04"):
        raise AuthorError(f"{name} is a workbook. Save it as CSV.")
    # A long file is judged by its start, since it may be too long to rewrite.
    sample = b"".join(islice(io.BytesIO(data), _SAMPLE_LINES))
    with suppress(GraderError, ValueError):
        is_plain = read_table(sample).equals(read_table(_rewritten(sample, name)))
        if is_plain and not read_table(data).isna().all(axis=1).any():
            return data
    return _rewritten(data, name)


def _rewritten(data: bytes, name: str) -> bytes:
    sheet = read_sheet(data, name)
    header, body = _header_and_body(sheet)
    for column in range(len(header)):
        cells = {line: row[column] for line, row in body.items() if row[column] not in _MISSING}
        if all(_NUMBER.fullmatch(cell) or _GROUPED.fullmatch(cell) for cell in cells.values()):
            for line, cell in cells.items():
                body[line][column] = _plain_number(cell, sheet, line)
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([header, *body.values()])
    return out.getvalue().encode()


def _header_and_body(sheet: Sheet) -> tuple[list[str], Rows]:
    """Without titles, or empty rows and columns. Only a column of row labels may lack a name."""
    used = [at for at, column in enumerate(zip(*sheet.rows, strict=True)) if any(column)]
    rows = {n: [row[at] for at in used] for n, row in enumerate(sheet.rows, start=1) if any(row)}
    for line in list(rows):
        row = rows.pop(line)
        if all(row[1:]) and rows:
            return row, rows
        if 2 * sum(map(bool, row)) > len(row) and not all(row[1:]):
            raise AuthorError(f"{sheet.name}:{line}: this row does not name every column.")
    raise AuthorError(f"{sheet.name}: it needs a row that names every column, and data below that.")


def _plain_number(cell: str, sheet: Sheet, line: int) -> str:
    if grouped := _GROUPED.fullmatch(cell):
        cell = cell.replace(grouped["mark"], "")
    elif re.fullmatch(r"\S{1,4}[.,]\d{3}", cell) and sheet.number(cell) is None:
        raise AuthorError(
            f"{sheet.name}:{line}: {cell} may be a fraction, or a number in the thousands. Save "
            "the file with no separator of thousands, and one decimal mark throughout."
        )
    return cell.replace(",", ".").replace("−", "-")
