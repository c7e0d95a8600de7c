"""The marks sheets in a batch's folder: whose each line is, and keeping marks.csv up to date."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from graders.batch.folder import Folder, attachment_path
from graders.course.outline import Outline
from graders.errors import GraderError
from graders.files import write_whole
from graders.grading.result import ProblemResult, fingerprint
from graders.grading.roster import alias
from graders.policy import DAYS_LATE, FINAL, Grade, Mark, answer_version
from graders.policy.seats import Seat, by_alias
from graders.publish.marks_sheet import Answer, Line, MarksSheet, Place, Prompt, tag_of
from graders.sheets import open_sheet

SHEET, HISTORY = "marks.csv", "marks-history"


class Marking:
    """Every mark is tied to the version of the work that its marker saw, by a `ref`.

    Only marks.csv is ever rewritten, so it also holds the `ref` of a copy's mark that has none.
    """

    def __init__(self, outline: Outline, folder: Folder, seats: Sequence[Seat]) -> None:
        self.marks: dict[Seat, list[Mark]] = defaultdict(list)
        self.faults: dict[Seat, list[str]] = defaultdict(list)
        self.warnings: list[str] = []
        self._outline, self._folder, self._named = outline, folder, by_alias(seats)
        sheets = {path.name: MarksSheet(open_sheet(path)) for path in _sheet_paths(folder.root)}
        self._main = sheets.pop(SHEET, MarksSheet())
        self._sheets = [self._main, *sheets.values()]
        self._rows: dict[int, tuple[Place, str]] = {}  # Of marks.csv, with its mark's version.
        self._shown: dict[Place, str] = {}  # The version in marks.csv's `ref`.
        self._lent: dict[Place, str] = {}  # The same, where a copy's mark relies on it.
        self._ref_in: dict[Place, str] = {}  # The copy whose mark has a `ref` of its own.
        self._prompts: dict[Place, Prompt] = {}
        for sheet in self._sheets:
            tags = Counter(line.tag for line in sheet.lines)
            for line in sheet.lines:
                self._take(line, sheet.name, self._whose(line, tags))
        if not any(sheet.has_marks for sheet in self._sheets) and (folder.root / HISTORY).exists():
            self.warnings.append(f"{SHEET} has no marks, but earlier copies in {HISTORY}/ do.")

    def _group(self, key: str) -> list[Seat]:
        return [seat for seat in self._named.get(alias(key), ()) if seat.origin.student == key]

    @cached_property
    def _by_tag(self) -> dict[str, Place]:
        keys = {seat.origin.student for seats in self._named.values() for seat in seats}
        problems = {line.problem for sheet in self._sheets for line in sheet.lines}
        problems &= {*self._outline.spec.problems, FINAL, DAYS_LATE}
        return {tag_of((key, name)): (key, name) for key in keys for name in problems}

    def _whose(self, line: Line, tags: Counter[str]) -> list[Seat]:
        """A spreadsheet may turn 007 into 7, or jan-5 into a date. The line's tag survives that."""
        if named := self._named.get(alias(line.student)):
            tagged = [s for s in named if tag_of((s.origin.student, line.problem)) == line.tag]
            return tagged or self._group(line.student) or named
        key, problem = self._by_tag.get(line.tag, ("", ""))
        # A tag that repeats was copied with its row, and the name may have been mistyped.
        return self._group(key) if problem == line.problem and tags[line.tag] == 1 else []

    def _take(self, line: Line, sheet: str, seats: list[Seat]) -> None:
        where, keys = f"{sheet}, row {line.number}", sorted({s.origin.student for s in seats})
        if len(keys) != 1:
            if line.mark or line.fault:
                who = f"could be {' or '.join(keys[:5])}" if keys else "is not a student here"
                self.warnings.append(f"{where} was not used: `{line.student}` {who}.")
                for seat in seats:
                    self.faults[seat].append(self.warnings[-1])
            return
        # A problem's mark is for the whole group. A final score or lateness may be one member's.
        seats = seats if line.problem in (FINAL, DAYS_LATE) else self._group(keys[0])
        version = self._version(line, sheet, seats[0])
        for seat in seats:
            if line.fault:
                self.faults[seat].append(f"{where} was not used: {line.fault}")
            elif line.mark:
                self.marks[seat].append(replace(line.mark, version=version))

    def _version(self, line: Line, sheet: str, seat: Seat) -> str:
        """What the line's marker saw. Blank for a line with no mark."""
        place = seat.origin.student, line.problem
        # An override is often typed in a copy of some other row, whose `ref` says nothing.
        is_written = "rubric" in self._outline.spec.problems.get(line.problem, {})
        ref = line.version if is_written or line.tag == tag_of(place) else ""
        if sheet == SHEET:
            version = (ref or self._last_graded(seat, line.problem)) if line.mark else ""
            self._rows[line.number] = place, version
            self._shown[place] = ref
            return version
        if not line.mark:
            return ""
        if ref:
            self._ref_in[place] = sheet
            return ref
        self._lent[place] = self._shown.get(place) or self._last_graded(seat, line.problem)
        return self._lent[place]

    def _last_graded(self, seat: Seat, problem: str) -> str:
        """Staff have yet to see what this run will find."""
        saved = self._folder.result(seat.origin.student)
        if saved is None or saved.status == "error":
            return ""
        return answer_version(saved.model_copy(update={"origin": seat.origin}), problem)

    def note(self, seat: Seat, grade: Grade) -> None:
        """Keep what the sheet will show for this student."""
        result, key = grade.result, seat.origin.student
        if result.status == "error":
            return
        written = {name: problem for name, problem in result.problems.items() if problem.rubric}
        files = "\n".join(attachment_path(key, name) for name in result.attachments)
        for name in dict.fromkeys([*written, *(mark.problem for mark in self.marks.get(seat, ()))]):
            place, check = (key, name), grade.doubts.get(name, "")
            if check and name in grade.marks:
                check += f" Look again, then clear `ref` in {self._ref_in.get(place, SHEET)}."
            elif not check and place in self._prompts:
                continue  # Another member's doubt stays in view.
            prompt = Prompt(self._lent.get(place) or answer_version(result, name), check)
            if problem := written.get(name):
                see = f"[The picture is in feedback/{key}.html]" if problem.verdict.picture else ""
                shown = Answer(problem.written or see, files, problem.points, _spelled_out(problem))
                prompt = replace(prompt, answer=shown)
            self._prompts[place] = prompt

    def keep_copies(self) -> None:
        """Of every version that held a mark, in case one is saved over or deleted."""
        for sheet in self._sheets:
            if sheet.has_marks:
                name = f"{fingerprint(sheet.data)[:8]}-{sheet.name}"
                write_whole(self._folder.root / HISTORY / name, sheet.data, durable=True)

    def save(self) -> None:
        path = self._folder.root / SHEET
        updated = self._main.updated(self._rows, self._prompts)
        if (path.read_bytes() if path.exists() else b"") != self._main.data:
            self.warnings.append(f"{SHEET} was saved during this run. Run again to count it.")
            return
        try:
            write_whole(path, updated, durable=True)
        except PermissionError:  # Excel locks what it has open.
            self.warnings.append(f"{SHEET} could not be updated. Close it, and run again.")


def _spelled_out(problem: ProblemResult) -> str:
    lines = (f"[{points:g}] {line}" for line, points in (problem.rubric or {}).items())
    return sys.intern("\n".join(lines))  # The whole class shares one copy.


def _sheet_paths(root: Path) -> Iterator[Path]:
    """Markers may each work in a copy, or save the sheet as a workbook."""
    for path in sorted(root.glob("*")):
        name = path.name.lower()
        if "marks" not in name or name.startswith((".", "~$")):  # Such are locks of open sheets.
            continue
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            yield path
        elif path.suffix.lower() in (".xls", ".xlsm", ".ods", ".numbers"):
            remedy = "Save it as CSV or xlsx, and move this file out of the folder."
            raise GraderError(f"{path} may hold marks, but cannot be read. {remedy}")
