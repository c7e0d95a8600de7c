"""The sheet in which staff type marks and overrides: read as saved, and brought up to date."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from operator import itemgetter

from graders.errors import GraderError
from graders.grading.result import fingerprint
from graders.grading.roster import squashed
from graders.policy import DAYS_LATE, FINAL, Mark
from graders.sheets import Sheet, write_csv

_TYPED = ("student", "problem", "mark", "comment")
COLUMNS = (*_TYPED, "out_of", "answer", "rubric", "attachments", "check", "ref")
_SPELLINGS = {"reason": "comment", "comments": "comment", "marks": "mark", "outof": "out_of"}
_NOT_PROBLEMS = {"total": FINAL, "final": FINAL, "dayslate": DAYS_LATE}
_LONGEST_ANSWER = 4000
# It starts with a letter and holds no word, so that no spreadsheet makes a number or date of it.
_REF = re.compile(r"r([0-9a-f]{8})x([0-9a-f]{8})", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")
_SPLIT = (
    "a comma has split a cell, or text is in `out_of`, or the comment is a bare number. "
    "Put quotation marks around a mark or comment that has a comma."
)

Place = tuple[str, str]
"""A submission's key, and a problem."""


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    attachments: str
    out_of: float
    rubric: str


@dataclass(frozen=True, slots=True)
class Prompt:
    """What the sheet shows beside a mark."""

    version: str
    check: str
    answer: Answer | None = None  # An override has none.


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # As a spreadsheet counts rows.
    student: str
    problem: str
    tag: str  # Tells whose row it was, if a spreadsheet has since mangled `student`.
    version: str  # Of the work that the row showed.
    mark: Mark | None = None
    fault: str = ""


def tag_of(place: Place) -> str:
    return fingerprint(*place)[:8]


class MarksSheet:
    def __init__(self, sheet: Sheet | None = None) -> None:
        self._sheet = sheet or Sheet("marks.csv", (), b"", ",")
        self.name, self.data = self._sheet.name, self._sheet.data
        rows = self._sheet.rows if any(map(any, self._sheet.rows)) else (COLUMNS,)
        top = next((i for i, row in enumerate(rows) if _is_header(row)), None)
        if top is None:
            raise GraderError(
                f"{self.name} has no row with the headers student, problem and mark. "
                "Put them back, or move the file out of the folder. It was not changed."
            )
        titles = [_column(title) for title in rows[top]]
        if twice := [name for name in _TYPED if titles.count(name) > 1]:
            raise GraderError(f"{self.name} has two columns headed {twice[0]}. Rename one.")
        added = [name for name in COLUMNS if name not in titles]
        self._above, self._header = rows[:top], (*rows[top], *added)
        self._at = {name: [*titles, *added].index(name) for name in COLUMNS}
        self._rows = rows[top + 1 :]
        self.lines = [self._line(top + 2 + i, row) for i, row in enumerate(self._rows)]
        self.has_marks = any(line.mark or line.fault for line in self.lines)

    def _cell(self, row: tuple[str, ...], name: str) -> str:
        return row[self._at[name]] if self._at[name] < len(row) else ""

    def _line(self, number: int, row: tuple[str, ...]) -> Line:
        student, problem, typed, comment = (self._cell(row, name) for name in _TYPED)
        problem = _NOT_PROBLEMS.get(squashed(problem), problem)
        ref = _REF.fullmatch(self._cell(row, "ref").lower())
        tag, version = ref.groups() if ref else ("", "")
        line = Line(number, student, problem, tag, version)
        if not typed or _is_header(row):
            return line
        parts = [self._sheet.number(part.strip()) for part in typed.lstrip("=+").split("+")]
        points = tuple(part for part in parts if part is not None)
        if len(points) < len(parts):
            fault = f"`{typed[:40]}` is not a mark. Type a number, or one a rubric line: 1+0+0.5."
            return replace(line, fault=fault)
        spilled = not re.fullmatch(r"[\d.,E+]*", self._cell(row, "out_of"), re.IGNORECASE)
        if self._sheet.delimiter == "," and (comment.isdigit() or spilled):
            return replace(line, fault=_SPLIT)
        return replace(line, mark=Mark(problem, points, comment))

    def updated(
        self, rows: Mapping[int, tuple[Place, str]], prompts: Mapping[Place, Prompt]
    ) -> bytes:
        """With a row for each prompt. `rows` gives a line's place and its mark's version.

        Rows keep their order, and nothing that staff typed is changed or removed.
        """
        present = {place for place, _ in rows.values()}
        # Staff mark by problem.
        absent = sorted((place for place in prompts if place not in present), key=itemgetter(1))
        new = (self._filled((), place, prompts[place]) for place in absent)
        table = chain(self._above, [self._header], self._kept(rows, prompts), new)
        # Without the mark, Excel garbles accents and saves them garbled.
        return codecs.BOM_UTF8 + write_csv(table, self._sheet.delimiter or ",")

    def _kept(
        self, rows: Mapping[int, tuple[Place, str]], prompts: Mapping[Place, Prompt]
    ) -> Iterator[Sequence[str]]:
        ours = {self._at[name] for name in COLUMNS if name not in ("mark", "comment")}
        for row, line in zip(self._rows, self.lines, strict=True):
            place, version = rows.get(line.number, (None, ""))
            if place and (prompt := prompts.get(place)) and not line.fault:
                yield self._filled(row, place, replace(prompt, version=version or prompt.version))
            elif not line.tag or any(cell for i, cell in enumerate(row) if i not in ours):
                yield row

    def _filled(self, row: tuple[str, ...], place: Place, prompt: Prompt) -> list[str]:
        student, problem = place
        cells = {"check": prompt.check, "ref": f"r{tag_of(place)}x{prompt.version}"}
        if prompt.answer or not row:  # An override that staff typed may name one of a group.
            cells |= {"student": student, "problem": problem}
        if answer := prompt.answer:
            text = _CONTROL.sub(" ", answer.text[:_LONGEST_ANSWER])
            if answer.text[_LONGEST_ANSWER:]:
                text += f"\n[The rest is in feedback/{student}.html]"
            cells |= {
                "out_of": f"{answer.out_of:g}".replace(".", self._sheet.decimal),
                "answer": text,
                "rubric": answer.rubric,
                "attachments": answer.attachments,
            }
        filled = [*row, *[""] * (len(self._header) - len(row))]
        for name, text in cells.items():
            filled[self._at[name]] = text
        return filled


def _column(title: str) -> str:
    word = squashed(title[:40])
    return _SPELLINGS.get(word, word)


def _is_header(row: tuple[str, ...]) -> bool:
    return {"student", "problem", "mark"} <= set(map(_column, row))
