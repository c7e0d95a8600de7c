"""A small course and class, graded through the real sandbox."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from graders.batch.folder import Folder
from graders.batch.run import Batch, grade_batch
from graders.batch.start import uploads_in
from graders.course.course import Course
from graders.course.outline import load_outline
from graders.sheets import open_sheet
from tests.courses import notebook, write_course

PROBLEMS = """
double: {ask: Double w., answer: function, points: 4}
seven: {ask: What is 3 + 4?, answer: value, points: 3}
why:
  ask: Say why.
  answer: written
  points: 3
  rubric: {Names the secret cause: 2, Is brief: 1}
  model: The secret model answer.
"""
SOLUTION = """
@problem(regression)
def double(w):
    return 2 * w

@double.mistake("That is the square.", credit=0.25)
def squared(w):
    return w**2

@problem
def seven():
    return 7
"""


def work(double="2 * w", seven="7", why="Because."):
    code = f"def double(w):\n    return {double}\nseven = {seven}"
    return notebook(code, f"md:**Your answer (`why`):** {why}")


def read_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"), newline="")))


@dataclass
class Week:
    root: Path
    sandbox: object = None

    def __post_init__(self):
        self.course, self.inbox, self.out = (self.root / n for n in ("course", "inbox", "out"))
        self.inbox.mkdir()
        self.write()

    def write(self, top="", late="", problems=PROBLEMS, solution=SOLUTION):
        settings = "packages: [numpy]\n" + (f"late: {{{late}}}\n" if late else "")
        write_course(self.course, problems, solution, top=f"{top}\n", settings=settings)

    def hand_in(self, **notebooks):
        for student, text in notebooks.items():
            (self.inbox / f"{student}.ipynb").write_text(text)

    def grade(self, *paths, roster=None, name="hw"):
        paths, folder = paths or [self.inbox], Folder(self.out, name)
        outline, sheet = load_outline(Course.load(self.course), name), roster and open_sheet(roster)
        batch = Batch(outline, folder, paths, uploads_in(paths, self.out), sheet, jobs=1)
        with folder.locked(print):
            return grade_batch(batch, lambda: self.sandbox)

    def column(self, name):
        return {row["student"]: row[name] for row in read_rows(self.out / "grades.csv")}

    def text(self, path):
        """What a reader of the page sees."""
        page = re.sub(r"(?s)<style>.*</style>", "", (self.out / path).read_text())
        return " ".join(re.sub("<[^>]*>", " ", page).split())

    def marks(self):
        return read_rows(self.out / "marks.csv")

    def save_marks(self, rows, encoding="utf-8", **dialect):
        with (self.out / "marks.csv").open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(rows)

    def mark(self, student, problem, mark, comment="", **more):
        rows = self.marks()
        typed = {"student": student, "problem": problem, "mark": mark, "comment": comment, **more}
        own = [row for row in rows if (row["student"], row["problem"]) == (student, problem)]
        own[0].update(typed) if own else rows.append(
            dict.fromkeys(rows[0] if rows else (), "") | typed
        )
        self.save_marks(rows)
