"""The sheet in which staff type marks and overrides: read as saved, and brought up to date."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain

from graders.errors import GraderError
from graders.grading.result import fingerprint
from graders.grading.roster import squashed
from graders.policy import DAYS_LATE, FINAL, Mark
from graders.sheets import Sheet, guarded

_TYPED = ("student", "problem", "mark", "comment")
COLUMNS = (*_TYPED, "out_of", "answer", "rubric", "attachments", "check", "ref")
_SPELLINGS = {"reason": "comment", "comments": "comment", "marks": "mark"}
_LONGEST_ANSWER = 4000
# It starts with a letter and holds no word, so that no spreadsheet makes a number or date of it.
_REF = re.compile(r"r([0-9a-f]{8})x([0-9a-f]{8})", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")

Place = tuple[str, str]
"""A submission's key, and a problem."""


@dataclass(frozen=True, slots=True)
class Prompt:
    """What the sheet shows beside a mark."""

    version: str
    check: str = ""
    out_of: float | None = None  # This and the rest are for a written answer.
    answer: str = ""
    rubric: tuple[tuple[str, float], ...] = ()
    attachments: str = ""


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # As a spreadsheet counts rows.
    student: str
    problem: str
    tag: str  # Tells whose row it was, if a spreadsheet has since mangled `student`.
    mark: Mark | None
    fault: str

    def version_for(self, place: Place, is_written: bool) -> str:
        """An override is often typed in a copy of some other row, whose `ref` says nothing."""
        return self.mark.version if self.mark and (is_written or self.tag == tag_of(place)) else ""


def tag_of(place: Place) -> str:
    return fingerprint(*place)[:8]


class MarksSheet:
    def __init__(self, sheet: Sheet | None = None) -> None:
        self._sheet = sheet or Sheet("marks.csv", (), b"", ",")
        rows = self._sheet.rows if any(map(any, self._sheet.rows)) else (COLUMNS,)
        top = next((i for i, row in enumerate(rows) if _is_header(row)), None)
        if top is None:
            raise GraderError(
                f"{self._sheet.name} has no row with the headers student, problem and mark. "
                "Put them back; the file was not changed."
            )
        titles = [_column(title) for title in rows[top]]
        if twice := [name for name in _TYPED if titles.count(name) > 1]:
            raise GraderError(f"{self._sheet.name} has two columns headed {twice[0]}. Rename one.")
        added = [name for name in COLUMNS if name not in titles]
        self._above, self._header = rows[:top], (*rows[top], *added)
        self._at = {name: [*titles, *added].index(name) for name in COLUMNS}
        self._rows = rows[top + 1 :]
        self.lines = [self._line(top + 2 + i, row) for i, row in enumerate(self._rows)]

    def _cell(self, row: tuple[str, ...], name: str) -> str:
        return row[self._at[name]] if self._at[name] < len(row) else ""

    def _line(self, number: int, row: tuple[str, ...]) -> Line:
        student, problem, typed, comment = (self._cell(row, name) for name in _TYPED)
        problem = {"total": FINAL, "final": FINAL, "dayslate": DAYS_LATE}.get(
            squashed(problem), problem
        )
        ref = _REF.fullmatch(self._cell(row, "ref").lower())
        tag, version = ref.groups() if ref else ("", "")
        if not typed or _is_header(row):
            return Line(number, student, problem, tag, None, "")
        parts = [self._sheet.number(part.strip()) for part in typed.lstrip("=+").split("+")]
        spilled = not re.fullmatch(r"[\d.,E+]*", self._cell(row, "out_of"), re.IGNORECASE)
        fault = ""
        if None in parts:
            fault = f"`{typed[:40]}` is not a mark. Type a number, or one a rubric line: 1+0+0.5."
        elif self._sheet.delimiter == "," and (comment.isdigit() or spilled):
            fault = (
                "a comma has split a cell, or text is in `out_of`, or the comment is a bare "
                "number. Put quotation marks around a mark or comment that has a comma."
            )
        points = tuple(part for part in parts if part is not None)
        mark = None if fault else Mark(problem, points, comment, version)
        return Line(number, student, problem, tag, mark, fault)

    def updated(self, places: Mapping[int, Place], prompts: Mapping[Place, Prompt]) -> bytes:
        """With a row for each written answer. `places` says whose each line is, by its number.

        Rows keep their order, and nothing that staff typed is changed or removed.
        """
        present = set(places.values())
        wanted = (place for place, prompt in prompts.items() if prompt.rubric)
        new = (
            self._filled((), place, prompts[place], version="")
            for place in sorted(wanted, key=lambda place: place[1])  # Staff mark by problem.
            if place not in present
        )
        return _as_csv(
            chain(self._above, [self._header], self._kept(places, prompts), new),
            self._sheet.delimiter or ",",
        )

    def _kept(
        self, places: Mapping[int, Place], prompts: Mapping[Place, Prompt]
    ) -> Iterator[Iterable[str]]:
        ours = {self._at[name] for name in COLUMNS if name not in ("mark", "comment")}
        for row, line in zip(self._rows, self.lines, strict=True):
            place = places.get(line.number)
            if place and place in prompts and not line.fault:
                version = line.version_for(place, is_written=bool(prompts[place].rubric))
                yield self._filled(row, place, prompts[place], version)
            elif not line.tag or any(cell for i, cell in enumerate(row) if i not in ours):
                yield row

    def _filled(self, row: tuple[str, ...], place: Place, shown: Prompt, version: str) -> list[str]:
        cells = {"check": shown.check, "ref": f"r{tag_of(place)}x{version or shown.version}"}
        if shown.rubric:
            more = f"\n[The rest is in feedback/{place[0]}.html]"
            cut = len(shown.answer) > _LONGEST_ANSWER
            cells |= {
                "student": place[0],
                "problem": place[1],
                "out_of": f"{shown.out_of:g}".replace(".", self._sheet.decimal),
                "answer": _CONTROL.sub(" ", shown.answer[:_LONGEST_ANSWER]) + more * cut,
                "rubric": _spelled_out(shown.rubric),
                "attachments": shown.attachments,
            }
        filled = [*row, *[""] * (len(self._header) - len(row))]
        for name, text in cells.items():
            filled[self._at[name]] = text
        return filled


@cache
def _spelled_out(rubric: tuple[tuple[str, float], ...]) -> str:
    return "\n".join(f"[{points:g}] {line}" for line, points in rubric)


def _column(title: str) -> str:
    word = squashed(title[:40])
    return {"outof": "out_of", **_SPELLINGS}.get(word, word)


def _is_header(row: tuple[str, ...]) -> bool:
    return {"student", "problem", "mark"} <= set(map(_column, row))


def _as_csv(rows: Iterable[Iterable[str]], delimiter: str) -> bytes:
    """With a byte order mark, without which Excel garbles accents and saves them garbled."""
    out = io.TextIOWrapper(io.BytesIO(), "utf-8-sig", errors="replace", newline="")
    csv.writer(out, delimiter=delimiter).writerows(map(guarded, row) for row in rows)
    out.flush()
    return out.buffer.getvalue()
