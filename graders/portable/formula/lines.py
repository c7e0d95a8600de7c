"""Cut what a student typed into formulas, leaving out labels and remarks."""

import re
from typing import Any

from .remarks import without_remarks
from .spelling import restore_backslashes
from .tree import FormulaError

MAX_LINES = 80
MAX_TEXT = 20_000

_BREAK = re.compile(r"=+>|[⇒⟹⇔⟺;]|\\(?:implies|iff|[A-Z][a-z]*arrow)|\\\\(?![a-zA-Z])|\r")
_NOISE = re.compile(
    r"\\(?:begin|end|tag|label)\*?\{[^{}]*\}|\\(?:nonumber|qed|blacksquare)|\\[\[\]()]|[$&`∎□]"
    r"|\\q?quad|\\text\s*\{[^{}]*[a-z] [^{}]*\}|\b(?:QED|Q\.E\.D\.)"
)
_SIGN_OF_RESULT = re.compile(r"(?:>=?|≥|⪰|<=?|≤|\\(?:[gl]eq?|succeq|succ))\s*0$")
# The `=` of `sum_{i=1}` joins no two formulas.
_EQUALS = re.compile(r"(_\s?[{(]\s*\w\s*=)|(?<![<>]):?=+|≡|<-(?=\s)")


def split_chain(answer: Any, symbols: tuple[str, ...]) -> list[list[str]]:
    """Runs of formulas that the student joined by `=`."""
    runs: list[list[str]] = []
    for row in _rows(answer, symbols):
        parts = _EQUALS.sub(lambda sign: sign[1] or "\n", row).split("\n")
        parts = [_SIGN_OF_RESULT.sub("", part.rstrip(" \t,.\\")).strip(" \t,") for part in parts]
        if run := [part for part in parts if part.upper() not in ("", "LHS", "RHS")]:
            runs.append(run)
    if not runs:
        raise FormulaError("No formula is written here yet.")
    if sum(map(len, runs)) > MAX_LINES:
        raise FormulaError(f"This has more than {MAX_LINES} lines.")
    return runs


def _rows(answer: Any, symbols: tuple[str, ...]) -> list[str]:
    texts = answer if isinstance(answer, list | tuple) else [answer]
    if not all(isinstance(text, str) for text in texts):
        raise FormulaError("Write your answer as text, between quotes.")
    if sum(map(len, texts)) + len(texts) > MAX_TEXT:
        raise FormulaError("This is too long to read.")
    text = "\n".join(restore_backslashes(text) for text in texts).replace("\\;", " ")
    text = re.sub(r"[^\S\n\r]+", " ", text)
    bare = (without_remarks(row, symbols) for row in _BREAK.sub("\n", text).split("\n"))
    typed = "\n".join(bare).split("\n")
    typed = [row for row in (_NOISE.sub(" ", row).rstrip(" \\").lstrip() for row in typed) if row]
    # A minus may open a new line or continue one. Where lines open with `=`, it continues.
    continuing = tuple("=+@*/)-" if any(row[0] == "=" for row in typed) else "=+@*/)")
    rows: list[str] = []
    for row in typed:
        if rows and (row.startswith(continuing) or _is_unfinished(rows[-1])):
            rows[-1] += " " + row
        else:
            rows.append(row)
    return rows


def _is_unfinished(row: str) -> bool:
    last = row.rpartition("= ")[2]
    return row[-1] in "=+-@/" or last.count("(") > last.count(")")
