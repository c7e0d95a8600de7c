"""Scores go into the instructor's own gradebook export, so that it imports as it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from graders.errors import GraderError
from graders.grading.roster import Roster, squashed
from graders.sheets import Value, edit_sheet, guarded

# How each system heads a column that takes scores.
_SCORE_HEADER = {
    "canvas": r"(?P<title>.*) \(\d+\)",
    "blackboard": r"(?!(Weighted |Overall )?(Total|Grade) \[)(?P<title>.*?)( \[[^\[]*\])? ?\|\d+",
    "brightspace": r"(?P<title>.*) Points Grade( <.*>)?",
    "gradescope": r"(?P<title>Total Score)",
}
_MAXIMUM_IN_HEADER = re.compile(r"(?:Max ?Points:|\[[^\[:]*: )(\d+(?:[.,]\d+)?)", re.I)
_MAXIMUM_HEADERS = ("maximumgrade", "maxpoints")
_ROUNDING = 0.005  # Exports give a maximum to two decimals.
_EXCUSED = {"ex", "excused", "exempt"}
_NO_SCORE = {"", "-", "n/a", "needs grading", "in progress", *_EXCUSED}


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    maximum: float | None = None  # What the export says that the column is out of.


@dataclass(frozen=True)
class Gradebook:
    data: bytes
    suffix: str  # That of the export: ".csv", ".xlsx", or Blackboard's ".xls".
    filled: int
    notes: tuple[str, ...]  # What staff should know before they import it.


def choose_column(roster: Roster, column: str | None = None, titles: Sequence[str] = ()) -> Column:
    """The column headed `column`, or else by one of the assignment's `titles`.

    Failing that, a plain list gains a column, and an export's only score column is taken if it
    has no scores yet. Call this before grading, so that a wrong title costs no run.
    """
    header = roster.sheet.rows[roster.header_row] if roster.header_row is not None else ()
    offered = dict(_score_columns(roster, header))
    wanted = [column] if column else titles
    keys = {squashed(title) for title in wanted}
    free = [i for i in range(len(header)) if i in offered or i not in roster.columns.values()]
    found = [i for i in free if {offered.get(i), header[i]} & set(wanted)]
    found = found or [i for i, title in offered.items() if squashed(title) in keys]
    if not found and roster.kind == "plain":
        return Column(len(roster.sheet.rows[0]), next(iter(wanted), "Score"))
    if not found and not column and len(offered) == 1:
        one_assignment = roster.kind in ("moodle", "gradescope")
        found = [i for i in offered if one_assignment or not _has_scores(roster, i)]
    if len(found) != 1:
        choices = ", ".join(f'"{header[i]}"' for i in found or offered)
        problem = "several columns" if found else "no column"
        remedy = f"Give one of these as the column: {choices}"
        raise GraderError(
            f"{roster.sheet.name} has {problem} for {' or '.join(wanted) or 'this assignment'}. "
            f"{remedy if choices else 'Create the assignment in the gradebook and export again'}."
        )
    return Column(found[0], header[found[0]], _maximum(roster, header, found[0]))


def fill_gradebook(
    roster: Roster, column: Column, scores: Mapping[int, float | None], out_of: float
) -> Gradebook:
    """Write scores, keyed by `Student.row`. A row with none keeps what its cell had."""
    if column.maximum is not None and column.maximum > out_of + _ROUNDING:
        refusal = (
            f'No score was entered: "{column.header}" is out of {column.maximum:g}, so perfect '
            f"work would lose points. Set its points to {out_of:g}, and export it again."
        )
        return Gradebook(roster.sheet.data, roster.sheet.suffix, 0, (refusal,))
    rows = roster.sheet.rows
    changes = _names_as_text(roster) | _new_column(roster, column)
    notes = list(_column_notes(roster, column, out_of))
    filled = 0
    for student in roster.students:
        if (score := scores.get(student.row)) is None:
            continue
        if "".join(rows[student.row][column.index : column.index + 1]).lower() in _EXCUSED:
            notes.append(f"{student} is excused, so the score of {score:g} was not entered.")
            continue
        changes[student.row, column.index] = score = round(score, 4)
        filled += 1
        if column.maximum is not None and score > column.maximum:
            effect = "Moodle will skip it" if roster.kind == "moodle" else "it may be capped"
            notes.append(f"{student} has {score:g}, over the maximum {column.maximum:g}: {effect}.")
    return Gradebook(edit_sheet(roster.sheet, changes), roster.sheet.suffix, filled, tuple(notes))


def _new_column(roster: Roster, column: Column) -> dict[tuple[int, int], Value]:
    if column.index < len(roster.sheet.rows[0]):
        return {}
    cells: dict[tuple[int, int], Value] = {(s.row, column.index): None for s in roster.students}
    if roster.header_row is not None:
        cells[roster.header_row, column.index] = column.header
    return cells


def _score_columns(roster: Roster, header: Sequence[str]) -> Iterator[tuple[int, str]]:
    if roster.kind == "moodle":
        yield roster.columns["grade"], header[roster.columns["grade"]]
        return
    for index, text in enumerate(header):
        found = re.fullmatch(_SCORE_HEADER.get(roster.kind, "(?P<title>.+)"), text[:1000], re.I)
        if found and index not in roster.columns.values():
            yield index, found["title"]


def _has_scores(roster: Roster, index: int) -> bool:
    cells = (roster.sheet.rows[student.row][index] for student in roster.students)
    return any(cell.lower() not in _NO_SCORE for cell in cells)


def _maximum(roster: Roster, header: Sequence[str], index: int) -> float | None:
    rows, first = roster.sheet.rows, roster.students[0].row
    if roster.kind == "canvas":  # "Points Possible" is the last row above the students.
        text = next(row for row in reversed(rows[:first]) if any(row))[index]
    elif roster.kind in ("moodle", "gradescope"):
        named = (i for i, title in enumerate(header) if squashed(title) in _MAXIMUM_HEADERS)
        text = (*rows[first], "")[next(named, index + 1)]
    else:
        text = found[1] if (found := _MAXIMUM_IN_HEADER.search(header[index])) else ""
    return roster.sheet.number(text)


def _column_notes(roster: Roster, column: Column, out_of: float) -> Iterator[str]:
    if column.maximum is not None and column.maximum < out_of - _ROUNDING:
        yield (
            f'"{column.header}" is out of {column.maximum:g} but the assignment is out of '
            f"{out_of:g}. Unless that is extra credit, change its points and export it again."
        )
    if roster.kind == "blackboard" and re.search(r"(Percentage|Letter)\]", column.header):
        yield f'"{column.header}" is not shown as a score, but points were entered in it.'


def _names_as_text(roster: Roster) -> dict[tuple[int, int], Value]:
    """Students choose their own names. No import reads them where it has an id."""
    rows = roster.sheet.rows
    columns = [roster.columns[f] for f in ("name", "first", "last", "group") if f in roster.columns]
    cells = {(s.row, column): rows[s.row][column] for s in roster.students for column in columns}
    return {place: text for place, text in cells.items() if text != "-" and guarded(text) != text}
