import json

import pytest

from graders.batch import inputs
from graders.course.assignment import RESERVED, load_assignment
from graders.course.course import Course
from graders.course.release import draft_release
from graders.errors import GraderError
from tests.batch.classes import PROBLEMS, SOLUTION, read_rows, work
from tests.intake.exports import zipped

BROKEN = SOLUTION.replace("return 7", "return secret_helper()")


def test_the_plain_columns_and_blank_scores(week):
    week.hand_in(a=work(), b=work(double="w**2"), c="{")
    week.grade()
    rows = read_rows(week.out / "grades.csv")
    assert [list(row.values())[:-1] for row in rows] == [
        ["a", "4", "3", "", "7", "graded", "3"],
        ["b", "1", "3", "", "4", "graded", "3"],
        ["c", "", "", "", "", "unreadable", ""],
    ]
    assert list(rows[0])[4:] == ["total", "status", "unmarked", "notes"]


def test_only_a_changed_submission_is_run_again_and_its_move_is_told(week):
    week.hand_in(a=work(), b=work(seven="8"), c="{")
    assert (week.grade().ran, week.grade().ran, week.grade().moved) == (3, 0, [])
    week.hand_in(b=work())
    summary = week.grade()
    assert (summary.ran, summary.moved) == (1, ["b: 4 -> 7 (seven 0 -> 3); changed: submission"])


def test_each_input_of_the_course_is_noticed(week):
    table = week.course / "assignments/data/t.csv"
    week.write(top="data: {t: t.csv}")
    table.write_text("x\n1\n")
    week.hand_in(a=work())
    week.grade()

    def edit(path, old, new):
        (week.course / path).write_text((week.course / path).read_text().replace(old, new))

    changes = {
        "solution": lambda: edit("solutions/hw.py", "return 7", "return 8"),
        "assignment": lambda: edit("assignments/hw.yaml", "points: 4", "points: 5"),
        "data": lambda: table.write_text("x\n2\n"),
        "grader.yml": lambda: edit("grader.yml", "a-seed", "another-seed"),
        "releases": lambda: draft_release(load_assignment(Course.load(week.course), "hw")).save(),
    }
    for name, change in changes.items():
        before = json.loads((week.out / "results/a.json").read_text())["inputs"]
        change()
        assert week.grade().ran == 1, name
        after = json.loads((week.out / "results/a.json").read_text())["inputs"]
        assert inputs.changed(before, after) == [name]
    assert week.column("total") == {"a": "5"}


def test_the_graders_own_code_and_the_packages_are_inputs(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs.graders, "__file__", str(tmp_path / "graders/__init__.py"))
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "graders").mkdir()
    fresh = inputs._program_inputs.__wrapped__
    first = fresh()
    (tmp_path / "graders/new.py").write_text("x = 1")
    assert inputs.changed(first, second := fresh()) == ["grader"]
    (tmp_path / "numpy-99.0.dist-info").mkdir()
    assert inputs.changed(second, fresh()) == ["packages"]


def test_policy_and_other_assignments_run_no_notebook(week):
    week.hand_in(a=work(double="w", seven="8"))
    week.grade()
    week.write("due: 2030-01-01 UTC\nfree: seven\ndrop: [why]", late="percent_per_day: 5")
    for path in ("assignments/later.yaml", "solutions/later.py", "assignments/data/later.csv"):
        (week.course / path).write_text("")
    summary = week.grade()
    assert (summary.ran, summary.moved) == (0, ["a: 0 -> 3 (seven 0 -> 3); changed: waivers"])
    assert week.column("unmarked") == {"a": "0"}
    assert "3 of 7 points" in week.text("feedback/a.html")
    assert set(read_rows(week.out / "grades.csv")[0]) <= {*RESERVED, "double", "seven", "why"}


@pytest.mark.parametrize(("waiver", "total"), [("drop: seven", "4"), ("free: seven", "7")])
def test_a_waiver_rescues_the_class_from_a_reference_that_raises(week, waiver, total):
    week.hand_in(a=work())
    week.write(solution=BROKEN)
    assert (week.grade().statuses, week.grade().ran) == ({"error": 1}, 1)
    assert "secret" not in week.text("feedback/a.html")
    week.write(waiver, solution=BROKEN)
    assert (week.grade().statuses, week.grade().ran) == ({"graded": 1}, 0)
    assert week.column("total") == {"a": total}
    week.write(solution=BROKEN)
    assert (week.grade().statuses, week.column("total")) == ({"error": 1}, {"a": ""})


def test_a_waiver_rescues_the_class_from_a_generator_that_raises(week):
    week.hand_in(a=work())
    week.write(
        "drop: double", solution=SOLUTION.replace("(regression)", "(lambda rng, size: 1 / 0)")
    )
    assert (week.grade().statuses, week.column("total")) == ({"graded": 1}, {"a": "3"})


def test_a_problem_that_builds_on_a_broken_one_must_be_waived_too(week):
    problems = PROBLEMS + "own: {ask: O., answer: value, points: 1}\n"
    problems += "twice: {ask: T., answer: value, points: 1}\n"
    solution = SOLUTION + "@problem(regression)\ndef own(w):\n    return 1 / 0\n"
    solution += "@problem\ndef twice(own):\n    return 2 * (own or 1)\n"
    week.hand_in(a=work(seven="7\nown = 1\ntwice = 2"))
    week.write("drop: own", problems=problems, solution=solution)
    assert week.grade().statuses == {"error": 1}
    week.write("variants: 1\ndrop: own, twice", problems=problems, solution=solution)
    assert (week.grade().statuses, week.column("total")) == ({"graded": 1}, {"a": "7"})


def test_one_late_file_keeps_the_others_grades_and_marks(week):
    week.hand_in(a=work(), b=work())
    week.grade()
    week.mark("a", "why", "2")
    (late := week.root / "c.ipynb").write_text(work(seven="0"))
    assert week.grade(late).ran == 1
    assert week.column("total") == {"a": "9", "b": "7", "c": "4"}
    assert (week.grade().ran, week.column("total")["c"]) == (0, "4")
    week.write(solution=SOLUTION.replace("return 7", "return 0"))
    week.grade(late)
    assert week.column("notes")["a"].startswith("Out of date (solution changed)")


def test_who_leaves_the_folder_leaves_the_grades_but_a_new_lot_adds_to_them(week):
    week.hand_in(a=work(), b=work())
    week.grade()
    week.mark("b", "why", "2")
    (week.inbox / "b.ipynb").unlink()
    assert "moved to withdrawn/: b." in " ".join(week.grade().warnings)
    assert list(week.column("total")) == ["a"]
    assert {path.name for path in week.out.glob("*/b.*")} == {"b.html", "b.json"}
    assert not (week.out / "feedback/b.html").exists()
    (week.inbox / "a.ipynb").unlink()
    week.hand_in(b=work())
    week.grade()
    assert week.column("total") == {"a": "7", "b": "9"}


def test_a_damaged_result_is_graded_again(week):
    week.hand_in(a=work())
    week.grade()
    (week.out / "results/a.json").write_text("")
    assert (week.grade().ran, week.column("total")) == (1, {"a": "7"})


def test_the_grades_may_lie_among_the_submissions(week):
    week.hand_in(a=work())
    week.out = week.inbox / "grades"
    assert week.grade().statuses == week.grade().statuses == {"graded": 1}


def test_another_assignments_folder_is_refused(week):
    week.hand_in(a=work())
    week.grade()
    (week.course / "assignments/hw.yaml").rename(week.course / "assignments/two.yaml")
    with pytest.raises(GraderError, match="holds the grades of hw"):
        week.grade(name="two")


def test_the_old_download_does_not_undo_a_resubmission(week):
    week.hand_in(a=work(seven="8"), b=work())
    week.grade()
    (week.root / "a.ipynb").write_text(work())
    week.grade(week.root / "a.ipynb")
    for _ in range(2):
        assert any("a: kept the work from" in line for line in week.grade().warnings)
        assert week.column("total") == {"a": "7", "b": "7"}
    (week.out / "results/a.json").unlink()
    week.grade()
    assert week.column("total")["a"] == "4"


def test_work_that_may_be_another_students_is_not_merged_in_silence(week):
    week.hand_in(a=work())
    week.grade()
    (week.root / "second/late").mkdir(parents=True)
    for name in ("a", "late/b", "late/c"):
        (week.root / f"second/{name}.ipynb").write_text(work(why=name))
    crowded, replaced = week.grade(week.root / "second").warnings
    assert "counts as one student: late." in crowded
    assert f"replaced the work from {week.inbox / 'a.ipynb'}" in replaced
    assert "not c.ipynb, which has 2 of the answers" in week.column("notes")["late"]


def test_a_students_folder_is_graded_as_it_now_stands(week):
    (folder := week.inbox / "a").mkdir()
    (folder / "hw.ipynb").write_text(work(seven="8"))
    week.grade()
    (folder / "better.ipynb").write_text(work())
    week.grade()
    (folder / "better.ipynb").unlink()
    assert (week.grade().warnings, week.column("total")) == ([], {"a": "4"})


def attempt(week, folder, hour, name, contents):
    """As Blackboard names it."""
    path = week.root / folder / f"HW_ann_attempt_2030-09-19-{hour}-00-00_{name}"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(contents)
    return path.parent


@pytest.mark.parametrize("order", ["old new old", "new old new", "new old"])
def test_the_later_attempt_counts_in_whatever_order_the_downloads_are_graded(week, order):
    attempt(week, "old", 10, "hw.ipynb", work(seven="8").encode())
    attempt(week, "new", 12, "hw.ipynb", work().encode())
    for folder in order.split():
        week.grade(week.root / folder)
    assert list(week.column("total").values()) == ["7"]


@pytest.mark.parametrize("first", ["hw.ipynb", "work.zip"])
def test_a_later_zip_of_photos_joins_the_notebook(week, first):
    notebook = work().encode()
    attempt(week, "bb", 10, first, zipped({"hw.ipynb": notebook}) if "zip" in first else notebook)
    week.grade(attempt(week, "bb", 12, "work.zip", zipped({"page.jpg": b"photo"})))
    assert list(week.column("total").values()) == ["7"]
    assert [path.name for path in week.out.glob("attachments/*/*")] == ["page.jpg"]
