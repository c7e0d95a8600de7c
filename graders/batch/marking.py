"""The marks sheets in a batch's folder: whose each line is, and keeping marks.csv up to date."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from graders.batch.folder import attachment_path
from graders.course.outline import Outline
from graders.errors import GraderError
from graders.files import write_whole
from graders.grading.result import fingerprint
from graders.policy import DAYS_LATE, FINAL, Grade, Mark, answer_version
from graders.policy.late import alias
from graders.policy.seats import Seat, by_alias
from graders.publish.marks_sheet import Line, MarksSheet, Place, Prompt, tag_of
from graders.sheets import Sheet, open_sheet

SHEET, HISTORY = "marks.csv", "marks-history"


class Marking:
    def __init__(self, outline: Outline, root: Path, seats: Sequence[Seat]) -> None:
        self.marks: dict[Seat, list[Mark]] = defaultdict(list)
        self.faults: dict[Seat, list[str]] = defaultdict(list)
        self.warnings: list[str] = []
        self._outline, self._root, self._seats = outline, root, seats
        self._sheets = {path.name: open_sheet(path) for path in _sheet_paths(root)}
        self._main = MarksSheet(self._sheets.get(SHEET))
        self._places: dict[int, Place] = {}
        self._prompts: dict[Place, Prompt] = {}
        self._rubrics: dict[str, tuple[tuple[str, float], ...]] = {}
        self._has_marks: list[Sheet] = []
        for name, sheet in self._sheets.items():
            lines = (self._main if name == SHEET else MarksSheet(sheet)).lines
            for line in lines:
                self._take(line, name)
            if any(line.mark or line.fault for line in lines):
                self._has_marks.append(sheet)
        if not self._has_marks and (root / HISTORY).exists():
            self.warnings.append(f"{SHEET} has no marks, but earlier copies in {HISTORY}/ do.")

    @cached_property
    def _by_alias(self) -> dict[str, list[Seat]]:
        return by_alias(self._seats)

    @cached_property
    def _by_key(self) -> dict[str, list[Seat]]:
        found = defaultdict(list)
        for seat in self._seats:
            found[seat.origin.student].append(seat)
        return dict(found)

    @cached_property
    def _by_tag(self) -> dict[str, str]:
        names = {line.problem for line in self._main.lines} & {*self._outline.spec.problems}
        return {tag_of((key, name)): key for key in self._by_key for name in names}

    def _whose(self, line: Line) -> list[Seat]:
        """A spreadsheet may turn 007 into 7, or jan-5 into a date. The line's tag survives that."""
        named = self._by_alias.get(alias(line.student), [])
        tagged = [s for s in named if tag_of((s.origin.student, line.problem)) == line.tag]
        if not named and line.tag in self._by_tag:
            key = self._by_tag[line.tag]
            return self._by_key[key] if tag_of((key, line.problem)) == line.tag else []
        return tagged or self._by_key.get(line.student) or named

    def _take(self, line: Line, sheet: str) -> None:
        seats, where = self._whose(line), f"{sheet}, row {line.number}"
        keys = sorted({seat.origin.student for seat in seats})
        if len(keys) != 1:
            if line.mark or line.fault:
                who = f"could be {' or '.join(keys[:5])}" if keys else "is not a student here"
                self.warnings.append(f"{where} was not used: `{line.student}` {who}.")
                for seat in seats:
                    self.faults[seat].append(self.warnings[-1])
            return
        place = keys[0], line.problem
        if sheet == SHEET:
            self._places[line.number] = place
        is_written = "rubric" in self._outline.spec.problems.get(line.problem, {})
        version = line.version_for(place, is_written)
        # A problem's mark is for the whole group. A final score or lateness may be one member's.
        for seat in seats if line.problem in (FINAL, DAYS_LATE) else self._by_key[keys[0]]:
            if line.fault:
                self.faults[seat].append(f"{where} was not used: {line.fault}")
            elif line.mark:
                self.marks[seat].append(replace(line.mark, version=version))

    def note(self, seat: Seat, grade: Grade) -> None:
        """Keep what the sheet will show for this student."""
        result, key = grade.result, seat.origin.student
        if result.status == "error":
            return
        marks = self.marks.get(seat, [])
        written = {name: problem for name, problem in result.problems.items() if problem.rubric}
        files = "\n".join(attachment_path(key, name) for name in result.attachments)
        for name in dict.fromkeys([*written, *(mark.problem for mark in marks)]):
            check = " ".join(hold for hold in grade.holds if f" {name} was " in hold)
            if "has changed" in check:
                check += " Look again, then clear `ref`."
            prompt = Prompt(answer_version(result, name), check)
            if problem := written.get(name):
                rubric = self._rubrics.setdefault(name, tuple((problem.rubric or {}).items()))
                see = f"[The picture is in feedback/{key}.html]" if problem.verdict.picture else ""
                shown = (problem.points, problem.written or see, rubric, files)
                prompt = Prompt(prompt.version, check, *shown)
            self._prompts[key, name] = prompt

    def keep_copies(self) -> None:
        """Of every version that held a mark, in case one is saved over or deleted."""
        for sheet in self._has_marks:
            name = f"{fingerprint(sheet.data)[:8]}-{sheet.name}"
            write_whole(self._root / HISTORY / name, sheet.data, durable=True)

    def save(self) -> None:
        path, before = self._root / SHEET, self._sheets.get(SHEET)
        updated = self._main.updated(self._places, self._prompts)
        if (path.read_bytes() if path.exists() else None) != (before and before.data):
            self.warnings.append(f"{SHEET} was saved during this run. Run again to count it.")
            return
        try:
            write_whole(path, updated, durable=True)
        except PermissionError:  # Excel locks what it has open.
            self.warnings.append(f"{SHEET} could not be updated. Close it, and run again.")


def _sheet_paths(root: Path) -> Iterator[Path]:
    """Markers may each work in a copy, or save the sheet as a workbook."""
    for path in sorted(root.glob("[Mm]arks*.*")):
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            yield path
        elif path.suffix.lower() in (".xls", ".ods", ".numbers"):
            remedy = "Save it as CSV or xlsx, and move this file out of the folder."
            raise GraderError(f"{path} may hold marks, but cannot be read. {remedy}")
