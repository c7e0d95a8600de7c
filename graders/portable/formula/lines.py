"""Cut what a student typed into formulas, leaving out labels and remarks."""

import re
from typing import Any

from .spelling import is_prose, restore_backslashes
from .tree import FormulaError

MAX_LINES = 80
MAX_TEXT = 20_000

_BREAK = re.compile(r"=+>|[⇒⟹⇔⟺;]|\\(?:implies|iff|[A-Z][a-z]*arrow)|\\\\(?![a-zA-Z])|\r")
_NOISE = re.compile(
    r"\\(?:begin|end|tag|label)\*?\{[^{}]*\}|\\(?:nonumber|qed|blacksquare)|\\[\[\]()]|[$&`∎□]"
    r"|\\q?quad|\\text\s*\{[^{}]*[a-z] [^{}]*\}|\b(?:QED|Q\.E\.D\.)"
    r"|(?i:\b(?:as (?:required|desired|claimed|needed|wanted)|done|proved)\b[.!]?)"
)
_SIGN_OF_RESULT = re.compile(r"(?:>=?|≥|⪰|<=?|≤|\\(?:[gl]eq?|succeq|succ))\s*0$")
# The `=` of `sum_{i=1}` joins no two formulas.
_EQUALS = re.compile(r"(_\s?[{(]\s*\w\s*=)|(?<![<>]):?=+|≡|<-(?=\s)")

_WORD = re.compile(r"(?<![\w\\.^])[A-Za-z][a-z]+(?![\w(])")
_BRACKETED = re.compile(r"\s[(\[](?:[^()\[\]]|\([^()]{0,80}\)){1,200}[)\]][ .]*$")
_CLAUSE_END = re.compile(r"[,:](?![^(\[{<]{0,200}[)\]}>]|=)|\. ")
# Two equations on a line, as in `U'U = I and V'V = I` or `z = Xw, z_i = r_i'w`.
_NEXT_EQUATION = re.compile(r"(?:,? (?:and|so|hence|thus|then) |, )(?=[^=,()\[\]{}<>]{1,30}=)")
_COMMENT = re.compile(
    r"(?:%(?![*^\s]*%)(?<!%[*^]%)| // | -- (?=[a-z]{3})|\\text\s*\{\s*\(?[a-zA-Z]{2,} ).*"
)
_REASON = re.compile(r"(?<=\S) [(\[]?(?:since|because|using|where|as|by(?= \w)) .*")
_OPENER = re.compile(
    r"^ *(?:\d{1,2}[.):] |∴|[A-Z][a-z]{3,}[,:] "
    r"|(?i:step \d+:?|so|then|hence|thus|therefore|let|define|write|put|set|and|now)\b[,:]?)"
)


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
    text = re.sub(r"[^\S\n\r]+", " ", re.sub(r"#[^\n\r]*", "", text))
    bare = (_without_remarks(row, symbols) for row in _BREAK.sub("\n", text).split("\n"))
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


def _without_remarks(row: str, symbols: tuple[str, ...]) -> str:
    """One unknown word is left in, since it may be a misspelt symbol. Two make a sentence."""

    def words(text: str) -> list[re.Match[str]]:
        return [word for word in _WORD.finditer(text) if is_prose(word[0], symbols)]

    row = _OPENER.sub("", _REASON.sub("", _COMMENT.sub("", row)))
    # After a sign, a bracket is a factor or a term.
    last = _BRACKETED.search(row)
    if last and words(last[0]) and not row[: last.start()].rstrip().endswith(tuple("=+-*/@")):
        row = row[: last.start()]
    # What follows `=` is meant as a formula, however it is spelled.
    if len(words(row)) < 2 or any(row[: word.start()].rstrip()[-1:] == "=" for word in words(row)):
        return _NEXT_EQUATION.sub("\n", row)
    kept = []
    for clause in _CLAUSE_END.split(row):
        edges = [0, *(edge for word in words(clause) for edge in word.span()), len(clause)]
        pieces = (clause[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        kept += [piece for piece in pieces if "=" in piece]
    return "\n".join(kept)


def _is_unfinished(row: str) -> bool:
    last = row.rpartition("= ")[2]
    return row[-1] in "=+-@/" or last.count("(") > last.count(")")
