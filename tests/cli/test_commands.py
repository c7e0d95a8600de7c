"""The commands, run as an instructor runs them."""

import csv
import json
import subprocess
import sys

import pytest

from examples.example_class import write_class
from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import current_release
from tests.courses import REPOSITORY, notebook, write_course


def grader(*words, folder=REPOSITORY):
    command = [sys.executable, "-m", "graders", *map(str, words)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def rows_of(out):
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("week") / "course"
    assert grader("init", folder).returncode == 0
    assert grader("release", "ridge", "--out", "handout", folder=folder).returncode == 0
    return folder


def test_init_writes_a_fresh_seed_and_overwrites_nothing(course):
    seed = Course.load(course).settings.seed
    assert seed != Course.load(REPOSITORY).settings.seed
    again = grader("init", course)
    assert (again.returncode, Course.load(course).settings.seed) == (1, seed)
    assert "already exists" in again.stderr


def test_release_writes_the_notebook_and_its_data_alone(course):
    release = current_release(load_assignment(Course.load(course), "ridge"))
    names = {path.name for path in (course / "handout").iterdir()}
    assert names == {"ridge.ipynb", "florida-votes-2000.csv", release.numbers_file}


def test_the_example_class(course):
    write_class(current_release(load_assignment(Course.load(course), "ridge")), course / "class")
    assert (
        grader(
            "--course", course, "release", "ridge", "--solutions", "--out", course / "class"
        ).returncode
        == 0
    )
    for data in [*(course / "class").glob("*.csv"), *(course / "class").glob("*.dat")]:
        data.unlink()
    done = grader("grade", "ridge", course / "class", "--out", course / "out", "--course", course)
    assert done.returncode == 0, done.stderr
    rows = rows_of(course / "out")
    assert {student: (row["total"], row["status"]) for student, row in rows.items()} == {
        "another-model": ("35", "graded"),
        "by-hand": ("36", "graded"),
        "crashes": ("32.75", "graded"),
        "cut-off": ("", "unreadable"),
        "late-fix": ("36", "graded"),
        "ridge-solutions": ("36", "graded"),
        "typical-mistakes": ("23.67", "graded"),
        "untouched": ("0", "graded"),
        "with-libraries": ("36", "graded"),
    }
    assert (rows["by-hand"]["unmarked"], rows["by-hand"]["why_standardise"]) == ("9", "")
    assert json.loads((course / "out/results/by-hand.json").read_text())["format"] == 1
    assert "already transposed" in (course / "out/feedback/typical-mistakes.html").read_text()


def test_a_broken_reference_leaves_scores_blank_and_exits_1(tmp_path):
    write_course(
        tmp_path, "x: {ask: X., answer: value, points: 1}", "@problem\ndef x():\n    1 / 0"
    )
    (tmp_path / "=cmd.ipynb").write_text(notebook("x = 1"))
    done = grader("grade", "hw", "=cmd.ipynb", "--out", "out", folder=tmp_path)
    ((student, row),) = rows_of(tmp_path / "out").items()
    assert (done.returncode, row["status"], row["x"], row["total"]) == (1, "error", "", "")
    assert "ZeroDivisionError" in row["notes"]
    assert not student.startswith("=")


def test_verify_exits_1_on_a_finding(tmp_path):
    write_course(
        tmp_path, "x: {ask: X., answer: value, points: 1}", "@problem\ndef x():\n    return 0"
    )
    done = grader("verify", folder=tmp_path)
    assert done.returncode == 1
    assert "FINDING: zeros earns credit" in done.stdout


def test_bad_input_gets_a_message_and_no_traceback(course):
    done = grader("grade", "ridg", "nowhere", "--out", "out", folder=course)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: ")
    assert "Did you mean `ridge`?" in done.stderr
