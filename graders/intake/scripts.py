"""Scripts and Jupytext files become cells."""

import re
from contextlib import suppress
from dataclasses import replace

from graders.errors import UnreadableError
from graders.grading.submission import Cell, Submission
from graders.intake import limits
from graders.intake.documents import read_document
from graders.intake.entries import SCRIPT
from graders.sheets import decode

_CODE_FENCE = re.compile(rb"^```+ ?(python|\{code-cell\})", re.MULTILINE)
_OTHER_FORMAT = re.compile(r"\s*(%pdf|\{\\rtf|<!doctype|<html)", re.IGNORECASE)
_HEADER = re.compile(r"(?:#.*\n){0,2}# ---\n# jupyter:\n(?:#.*\n)*?# ---\n")
# Jupytext takes quadratic time over these.
_LONG_COMMENT = re.compile(r"^[ \t]*#([ \t]*(%%|\+).{200}|.{2000})", re.MULTILINE)
_CELL_MARK = re.compile(r"^# ?(%%( |$)|In\[[\d ]*\]:)", re.MULTILINE)


def is_script(name: str, data: bytes) -> bool:
    is_markdown = name.lower().endswith(".md") and "readme" not in name.lower()
    return bool(SCRIPT.search(name) or (is_markdown and _CODE_FENCE.search(data)))


def read_script(name: str, data: bytes, allowance: limits.Allowance) -> Submission:
    text = _text(data)
    allowance.spend_on_script(text)
    kind = found[1].lower() if (found := SCRIPT.search(name)) else "md"
    if kind == "py":
        work = Submission(_python_cells(text))
    elif kind == "r":
        work = Submission((Cell("code", text),), language="r")
    else:
        work = read_document(text, plain_fences_run=kind == "md")
    limits.require_within(len(work.cells), limits.CELLS, "The file has more than {} cells.")
    return replace(work, file_name=name)


def _text(data: bytes) -> str:
    remedy = "Put data in a file of its own."
    limits.require_within(len(data), limits.SCRIPT_BYTES, f"The file is over {{}} bytes. {remedy}")
    text = re.sub(r"\r\n?", "\n", decode(data))
    if not text.strip():
        raise UnreadableError("The file is empty. Save your work and hand it in again.")
    if "\0" in text or _OTHER_FORMAT.match(text):
        raise UnreadableError("The file is not plain text. Hand in the code itself.")
    return text


def _python_cells(text: str) -> tuple[Cell, ...]:
    """A script with no marks stays whole: splitting it at blank lines could break a statement."""
    header = _HEADER.match(text)
    marks = len(_CELL_MARK.findall(text))
    limits.require_within(marks, limits.CELLS, "The file has more than {} cells.")
    if (marks or header) and not _LONG_COMMENT.search(text):
        import jupytext  # Slow to import, and few submissions need it.

        # The header is left out because Jupytext would expand its YAML aliases without limit.
        body = "\n" + text[header.end() if header else 0 :].replace("# ---\n", "# --- .\n")
        with suppress(Exception):  # What Jupytext cannot split is still a script.
            cells = jupytext.reads(body, fmt="py:percent" if marks else "py:light").cells
            return tuple(Cell(cell.cell_type, cell.source) for cell in cells if cell.source)
    return (Cell("code", text),)
