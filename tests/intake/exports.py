"""Made-up bulk downloads and gradebooks of the five systems, for any test to use.

    export = write_export("canvas", tmp_path, [first_notebook, second_notebook, None])

Student n, counted from 1, is "Test Student n". None stands for one who handed in nothing.
"""

import csv
import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

KINDS = ("canvas", "gradescope", "moodle", "blackboard", "brightspace")


@dataclass(frozen=True)
class Export:
    download: Path
    gradebook: Path
    column: str  # The header of the column that takes the scores.
    students: dict  # From n to `Origin.student`, for those who handed something in.
    encoding: str
    delimiter: str

    def scores(self, data):
        """The score cell of each student, in order, from the bytes of a filled-in gradebook."""
        text = io.StringIO(data.decode(self.encoding), newline="")
        header, *rows = csv.reader(text, delimiter=self.delimiter)
        students = (row for row in rows if "@example.edu" in "".join(row))
        return [row[header.index(self.column)] for row in students]


def notebook(*sources, **metadata):
    cells = [
        {"cell_type": "code", "source": s, "metadata": {}, "outputs": [], "execution_count": None}
        for s in sources
    ]
    body = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(body, indent=1, ensure_ascii=False).encode()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def write_export(kind, folder, notebooks, title="Homework 1", points=10, earlier_score=""):
    """Write `<kind>.zip` and the gradebook, whose score column starts as `earlier_score`."""
    files, rows, column, key = _WRITERS[kind](
        {n: data for n, data in enumerate(notebooks, 1) if data is not None},
        range(1, len(notebooks) + 1),
        title,
        points,
        earlier_score,
    )
    is_xls = kind == "blackboard"
    encoding = "utf-16" if is_xls else "utf-8-sig" if kind in ("canvas", "moodle") else "utf-8"
    delimiter = "\t" if is_xls else ","
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if is_xls else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    folder.mkdir(parents=True, exist_ok=True)
    download = folder / f"{kind}.zip"
    gradebook = folder / f"{kind}-grades.{'xls' if is_xls else 'csv'}"
    download.write_bytes(zipped(files))
    gradebook.write_bytes(text.getvalue().encode(encoding))
    students = {n: key(n) for n, data in enumerate(notebooks, 1) if data is not None}
    return Export(download, gradebook, column, students, encoding, delimiter)


def _email(n):
    return f"test{n}@example.edu"


def _canvas(work, numbers, title, points, score):
    """Every third student is late."""
    files = {
        f"student{n}test{'' if n % 3 else '_LATE'}_{1000 + n}_{70000 + n}_hw.ipynb": data
        for n, data in work.items()
    }
    column = f"{title} (4242)"
    identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*identity, "Quiz (4241)", column, "Current Score"],
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "5.00", f"{points:.2f}", "(read only)"],
        *(
            [f"Student {n}, Test", 1000 + n, f"{n:07}", _email(n), "A", "4.00", score, "80.00"]
            for n in numbers
        ),
        ["Student, Test", 999, "", "0a1b2c", "A", "", "", ""],
    ]
    return files, rows, column, lambda n: f"student{n}test_{1000 + n}"


def _gradescope(work, numbers, title, points, score):
    top = "assignment_4242_export"
    files = {f"{top}/submission_{9000 + n}/hw.ipynb": data for n, data in work.items()}
    files[f"{top}/submission_metadata.yml"] = "---\n" + "...\n".join(
        f"submission_{9000 + n}:\n  :submitters:\n  - :name: Test Student {n}\n"
        f"    :sid: '{n:07}'\n    :email: {_email(n)}\n"
        "  :created_at: 2030-09-20 13:05:00.000000000 -07:00\n  :score: 0.0\n"
        "  :results:\n    output: |\n      running\n      ...\n  :history: []\n"
        for n in work
    )
    rows = [
        ["First Name", "Last Name", "SID", "Email", "Total Score", "Max Points", "Status"],
        *(
            ["Test", f"Student {n}", f"{n:07}", _email(n), score, f"{points:.1f}", "Graded"]
            for n in numbers
        ),
    ]
    return files, rows, "Total Score", _email


def _moodle(work, numbers, title, points, score):
    files = {
        f"Test Student {n}_{500 + n}_assignsubmission_file_/hw.ipynb": data
        for n, data in work.items()
    }
    header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
    header += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
    rest = ["Submitted for grading", score, f"{points:.2f}", "Yes"]
    rest += ["Friday, 20 September 2030, 1:05 PM", "-"]
    rows = [[f"Participant {500 + n}", f"Test Student {n}", _email(n), *rest] for n in numbers]
    return files, [header, *rows], "Grade", lambda n: f"Test Student {n}_{500 + n}"


def _blackboard(work, numbers, title, points, score):
    files = {}
    for n, data in work.items():
        stem = f"{title}_test_{n}_attempt_2030-09-20-13-05-00"
        files[f"{stem}_hw.ipynb"] = data
        files[f"{stem}.txt"] = f"Name: Test Student {n} (test_{n})\nAssignment: {title}\n"
    column = f"{title} [Total Pts: {points:g} Score] |4242"
    total = f"Total [Total Pts: up to {points:g} Score] |4240"
    rows = [
        ["Last Name", "First Name", "Username", "Student ID", "Email", total, column],
        *([f"Student {n}", "Test", f"test_{n}", f"{n:07}", _email(n), "", score] for n in numbers),
    ]
    return files, rows, column, lambda n: f"test_{n}"


def _brightspace(work, numbers, title, points, score):
    files = {
        f"{3000 + n}-4242 - Test Student {n} - Sep 20, 2030 105 PM/hw.ipynb": data
        for n, data in work.items()
    }
    files["index.html"] = "<html></html>"
    column = f"{title} Points Grade <Numeric MaxPoints:{points:g}>"
    identity = ["OrgDefinedId", "Username", "Last Name", "First Name", "Email"]
    rows = [
        [*identity, column, "End-of-Line Indicator"],
        *(
            [f"#{n:07}", f"#test{n}", f"Student {n}", "Test", _email(n), score, "#"]
            for n in numbers
        ),
    ]
    return files, rows, column, lambda n: f"Test Student {n}_{3000 + n}"


_WRITERS = dict(zip(KINDS, (_canvas, _gradescope, _moodle, _blackboard, _brightspace), strict=True))
