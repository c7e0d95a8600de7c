import json
import random

import pytest

from graders.course.course import Course
from graders.errors import UnreadableError
from graders.grading.submission import Cell
from graders.intake import read_submission
from graders.publish.handout import handout
from graders.publish.quarto import quarto
from tests.courses import REPOSITORY, shipped_release
from tests.intake.exports import notebook, zipped

WORK = notebook("slope = 2", "def fit(X, y):\n    return X")
HANDOUT = notebook(
    "# " + "A long instruction. " * 20,
    "slope = ...  # your answer",
    'def fit(X, y):\n    """Fit."""\n    ...',
    "def mean(x): ...",
)
NAMES = ("slope", "fit", "mean")


def code(submission):
    return [cell.source for cell in submission.cells if cell.kind == "code"]


@pytest.mark.parametrize(
    "name",
    ["hw (1).ipynb", "HW.IPYNB", "hw.ipynb.json", "hw.ipynb.txt", "régression.ipynb", "hw", "a.py"],
)
def test_a_notebook_is_read_under_any_name(name):
    submission = read_submission({name: WORK})
    assert (submission.file_name, code(submission)[0]) == (name, "slope = 2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    source = "year = df['Année']"
    for name, text in {"a.ipynb": notebook(source).decode(), "a.py": source}.items():
        assert code(read_submission({name: text.encode(encoding)})) == [source]


def test_cells_are_kept_as_they_come_whatever_the_schema_says():
    cells = [
        {"cell_type": "code", "source": ["b = ", "a\r\n"], "id": "x", "outputs": None, "more": 1},
        {"cell_type": "code", "source": "a = 1", "id": "x"},
        {"cell_type": "code", "source": "a = 1", "id": "x"},
        {"cell_type": "markdown", "source": "\ud800"},
    ]
    submission = read_submission({"a.ipynb": json.dumps({"cells": cells}).encode()})
    assert [cell.source for cell in submission.cells] == ["b = a\n", "a = 1", "a = 1", "?"]


def test_nbformat_3():
    cells = [
        {"cell_type": "heading", "level": 1, "source": ["Title"]},
        {"cell_type": "code", "input": ["a = 1"], "outputs": [{"text": ["1"]}]},
    ]
    data = json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]}).encode()
    expected = (Cell("markdown", "Title"), Cell("code", "a = 1", "1"))
    assert read_submission({"a.ipynb": data}).cells == expected


def test_the_release_mark_and_an_r_kernel():
    data = notebook("a <- 1", kernelspec={"name": "ir"}, homework_grader={"release": "hw1:7"})
    submission = read_submission({"a.ipynb": data})
    assert (submission.language, submission.metadata_mark) == ("r", "hw1:7")


def test_an_otter_export_loses_its_pickled_log():
    inside = {"home/hw.ipynb": WORK, "hw.pdf": b"%PDF", ".OTTER_LOG": b"x", "hw.otter": b"{}"}
    submission = read_submission({"hw_2030.zip": zipped(inside | {"__zip_filename__": b"x"})})
    assert (submission.file_name, submission.files) == ("hw.ipynb", {})
    assert submission.attachments == {"hw.pdf": b"%PDF"}


def test_a_zipped_folder_keeps_helpers_and_data_where_the_notebook_expects_them():
    inside = {
        "hw/hw.ipynb": WORK,
        "hw\\helper.py": b"k = 1",
        "hw/tools/__init__.py": b"",
        "hw/data/mine.csv": b"1",
        "hw/page 1.JPG": b"photo",
        "hw/.ipynb_checkpoints/hw-checkpoint.ipynb": notebook("slope=1;" * 99),
        "__MACOSX/hw/._hw.ipynb": b"\0",
    }
    submission = read_submission({"hw.zip": zipped(inside), "extra.py": b"j = 2"})
    assert submission.file_name == "hw.ipynb"
    assert set(submission.files) == {"helper.py", "tools/__init__.py", "data/mine.csv", "extra.py"}
    assert set(submission.attachments) == {"page 1.JPG"}


def test_large_data_of_the_students_own_is_kept():
    assert set(read_submission({"hw.ipynb": WORK, "a.csv": bytes(30_000_000)}).files) == {"a.csv"}


def test_zipped_data_stays_zipped_too():
    files = read_submission({"hw.ipynb": WORK, "data.zip": zipped({"a.csv": b"1"})}).files
    assert set(files) == {"data.zip", "data/a.csv"}


@pytest.mark.parametrize("names", [NAMES, ()])
@pytest.mark.parametrize("worked", ["a.ipynb", "z.ipynb"])
def test_work_is_preferred_to_the_handout(worked, names):
    assert read_submission({"hw.ipynb": HANDOUT, worked: WORK}, names).file_name == worked


def test_names_tell_this_assignment_from_a_longer_one():
    other = notebook(*(f"answer{n} = {n}" for n in range(30)))
    assert read_submission({"a.ipynb": other, "b.ipynb": WORK}, NAMES).file_name == "b.ipynb"


def test_a_worked_script_is_preferred_to_the_handout():
    assert read_submission({"a.ipynb": HANDOUT, "a.py": b"slope = 2"}, NAMES).file_name == "a.py"


@pytest.mark.parametrize(
    "line", ["from mine import *", "from mine import fit, mean", "%run mine.py"]
)
def test_a_notebook_that_imports_its_answers_is_still_the_work(line):
    helper = b"def fit(X, y):\n    return X\ndef mean(x):\n    return x"
    files = {"hw.ipynb": notebook(line, "slope = 2"), "mine.py": helper}
    work = read_submission(files, NAMES)
    assert (work.file_name, work.passed_over) == ("hw.ipynb", ())


@pytest.mark.parametrize("other", [{"handout.ipynb": HANDOUT}, {"helper.py": b"k = 1"}])
def test_nothing_is_graded_in_place_of_a_damaged_notebook(other):
    with pytest.raises(UnreadableError, match=r"mine\.ipynb: The notebook is cut off"):
        read_submission({"mine.ipynb": WORK[:-30], **other}, NAMES)


def test_a_damaged_extra_file_does_not_spoil_good_work():
    files = {"hw.ipynb": WORK, "Untitled.ipynb": b"", "old.zip": b"PK"}
    assert read_submission(files, NAMES).file_name == "hw.ipynb"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "no files"),
        ({"a.ipynb": b""}, "is empty"),
        ({"a.py": b"\n"}, "is empty"),
        ({"a.ipynb": WORK[:100]}, "cut off"),
        ({"a.ipynb": b"[1, 2]"}, "not a notebook|no notebook cells"),
        ({"a.ipynb": b'{\n<<<<<<< HEAD\n"cells": []}'}, "merge conflict"),
        ({"a.pdf": b"%PDF-1.7"}, "Only PDF came"),
        ({"a.ipynb.html": b"<html>"}, "Only HTML came"),
        ({"a.ipynb": b"%PDF-1.7"}, "is a PDF"),
        ({"a.ipynb": b"<!DOCTYPE html>"}, "is an HTML page"),
        ({"a.py": b"{\\rtf1 x = 1}"}, "not plain text"),
        ({"a.docx": b"PK"}, r"no notebook or script among the files \(a.docx\)"),
        ({"a.zip": zipped({"a.ipynb": WORK})[:-30]}, "zip is damaged"),
    ],
)
def test_an_unreadable_file_names_its_cause(files, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_submission(files)


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.ipynb", WORK), ("a.zip", zipped({"d/a.ipynb": WORK, "d/b.py": b"k = 1"}))],
    ids=["notebook", "zip"],
)
def test_damaged_bytes_are_read_or_unreadable(name, data):
    rng = random.Random(0)
    refused = 0
    for _ in range(400):
        damaged = bytearray(data)
        for _ in range(rng.randint(1, 4)):
            damaged[rng.randrange(len(data))] = rng.choice([0, 255, rng.randrange(256)])
        try:
            assert read_submission({name: bytes(damaged)}, NAMES).cells
        except UnreadableError:
            refused += 1
    assert 0 < refused < 400


@pytest.mark.parametrize("name", Course.load(REPOSITORY).assignment_files)
def test_an_untouched_handout_never_stands_in_for_the_work(name):
    release = shipped_release(name)
    names = list(release.assignment.checks)
    for blank, text in {"hw.ipynb": handout(release), "hw.qmd": quarto(release)}.items():
        files = {blank: text.encode(), "mine.ipynb": notebook(f"{names[0]} = 1")}
        assert read_submission(files, names).file_name == "mine.ipynb"
        with pytest.raises(UnreadableError, match="cut off"):
            read_submission(files | {"mine.ipynb": WORK[:50]}, names)
