import json
import pickle
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import nullcontext
from datetime import datetime, timedelta

import pytest

from graders.batch.slip_days import SlipDays
from graders.batch.start import start_sandbox
from graders.course.course import Course
from graders.course.outline import load_outline
from graders.errors import GraderError
from graders.gradescope import autograder
from graders.grading.judge import RAN_SHORT, Judge
from graders.grading.submission import Origin, Person
from graders.policy.seats import Seat
from tests.courses import notebook
from tests.gradescope.layout import by_problem, lay_out, package_of, planted, read_report

RIGHT = """
def slow(w): return w
def gradient(X, w): return 2 * X.T @ X @ w
best, fit, rank, third = "b", 2.75, 3, 1 / 3
"""
FULL = {"slow": 1, "gradient": 2, "best": 1, "fit": 1, "rank": 1, "third": 1}
NAP = "__import__('time').sleep(20)"


@pytest.fixture(autouse=True)
def _one_warm_parent(monkeypatch, warm_sandbox):
    """Only a deadline that is near needs a sandbox of its own."""

    def start(course, uploads, private, deadline):
        if deadline < time.monotonic() + 60:
            return start_sandbox(course, uploads, private, deadline)
        return nullcontext(warm_sandbox)

    monkeypatch.setattr(autograder, "start_sandbox", start)


@pytest.fixture
def submit(tmp_path):
    def submit(assignment, *cells, files=None, metadata=None):
        files = files or {"hw.ipynb": notebook(*cells)}
        shutil.rmtree(tmp_path / "autograder", ignore_errors=True)
        root = lay_out(tmp_path / "autograder", package_of(assignment), files, metadata)
        autograder.for_gradescope(packed(root), root)
        return read_report(root)

    return submit


def packed(root):
    return load_outline(Course.load(root / "source/tests/course"), "hw")


def at(hours):
    return (
        datetime.fromisoformat("2027-01-15T23:59:00-08:00") + timedelta(hours=hours)
    ).isoformat()


@pytest.fixture
def attempts(submit):
    """Each upload is its hour and its code, or None for a PDF. Only the last results come back."""

    def attempts(assignment, *uploads):
        reports, earlier = [], []
        for hour, code in uploads:
            known = [*earlier[:-1], earlier[-1] | {"results": reports[-1]}] if reports else []
            metadata = {"created_at": at(hour), "previous_submissions": known}
            files = {"hw.ipynb": notebook(code)} if code else {"hw.pdf": "%PDF-1.4"}
            reports.append(submit(assignment, files=files, metadata=metadata))
            earlier.append({"submission_time": at(hour), "score": str(reports[-1]["score"])})
        return reports

    return attempts


def test_scores_and_feedback_without_the_written_problem(assignment, submit, tmp_path):
    report = submit(assignment(), RIGHT.replace("2 * X", "X"))
    assert by_problem(report) == FULL | {"gradient": 1}
    assert report["score"] == 6
    assert "w appears twice." in by_problem(report, "output")["gradient"]
    assert "Staff will mark: why." in report["output"]
    autograder.for_otter(packed(tmp_path / "autograder"), tmp_path / "autograder")
    saved = (tmp_path / "autograder/results/results.pkl").read_bytes()
    assert pickle.loads(saved).total == 6
    assert b"graders" not in saved


def test_what_is_shown_at_once_is_the_same_for_every_guess(assignment, submit):
    def shown(guesses):
        report = submit(assignment(), RIGHT, guesses)
        return report["output"], [t for t in report["tests"] if t["visibility"] == "visible"]

    output, tests = shown("pass")
    assert (output, tests) == shown("best, fit, rank = 'a', 9.5, 4")
    assert list(by_problem({"tests": tests})) == ["slow", "gradient", "third"]


def test_crashes_and_blanks_show_even_when_no_score_does(assignment, submit):
    top = "gradescope: {visibility: after_due_date, problems: {best: hidden}}\n"
    crash = "def gradient(X, w):\n    return X @ X"
    report = submit(assignment(top), RIGHT, "1 / 0", crash, "del rank")
    expected = dict.fromkeys(FULL, "after_due_date") | {"best": "hidden"}
    assert by_problem(report, "visibility") == expected
    assert "Cell 2, line 1: ZeroDivisionError" in report["output"]
    assert "return X @ X" in report["output"]
    assert "No answer was found for: rank." in report["output"]


def test_student_text_stays_text_and_small(assignment, submit):
    noise = r"raise ValueError('<b>\0\ud800' + 'x' * 10**6)"
    report = submit(assignment(), RIGHT, "third = float('nan')", *[noise] * 200)
    assert "<b>" in report["output"]
    assert report["output_format"] == report["test_output_format"] == "text"
    assert len(report["output"]) < 100_000
    assert b"\0" not in report["output"].encode()


def test_an_unreadable_upload_says_what_to_fix(assignment, submit):
    report = submit(assignment(), files={"hw.pdf": "%PDF-1.4"})
    assert "Hand in the notebook itself" in report["tests"][0]["output"]
    assert report["extra_data"]["counted"] is False


def test_our_fault_is_announced_and_its_reason_kept_for_staff(assignment, submit, capsys):
    report = submit(assignment(), RIGHT, "# homework-grader release hw/newer")
    assert "NOT GRADED" in report["output"]
    assert "not your score" in report["output"]
    assert "releases/hw/newer" not in json.dumps(report)
    assert "releases/hw/newer" in capsys.readouterr().out
    assert report["extra_data"]["counted"] is False


@pytest.mark.parametrize("ungraded", [None, "# homework-grader release hw/newer"])
def test_an_upload_that_is_not_graded_leaves_the_earlier_grade(assignment, attempts, ungraded):
    good, *later = attempts(assignment(), (0, RIGHT), (1, ungraded), (99, ungraded))
    for report in later:
        notice, *tests = report["tests"]
        assert (notice["name"], report["score"], tests) == ("NOT GRADED", 7, good["tests"])


def test_an_earlier_total_stands_unseen_where_its_results_are_gone(assignment, submit):
    earlier = [
        {"submission_time": at(0), "score": "6.5"},
        {"submission_time": at(1), "score": 0, "autograder_error": True, "results": {"score": 0}},
        {"submission_time": at(3), "score": 1},
    ]
    metadata = {"created_at": at(2), "previous_submissions": earlier}
    report = submit(assignment(), files={"hw.pdf": "%PDF-1.4"}, metadata=metadata)
    assert report["score"] == 6.5
    assert list(by_problem(report, "visibility").values()) == ["after_published"]


def test_the_earlier_grade_stands_if_the_judge_dies(assignment, submit, tmp_path, monkeypatch):
    earlier = [{"submission_time": at(0), "results": submit(assignment(), RIGHT)}]
    monkeypatch.setattr(Judge, "grade", lambda *_: sys.exit(137))
    with pytest.raises(SystemExit):
        submit(assignment(), RIGHT, metadata={"created_at": at(1), "previous_submissions": earlier})
    assert by_problem(read_report(tmp_path / "autograder")) == FULL


def test_past_the_limit_the_last_grade_stands_until_the_day_rolls_on(assignment, attempts):
    one, two = "rank = 3", "rank, third = 3, 1 / 3"
    uploads = (0, None), (1, one), (2, None), (3, two), (4, RIGHT), (25.5, RIGHT), (26, one)
    reports = attempts(assignment("gradescope: {attempts_per_day: 2}\n"), *uploads)
    assert [report["score"] for report in reports] == [0, 1, 1, 2, 2, 7, 7]
    assert "attempt 2 of 2" in reports[3]["output"]
    assert "until 17 Jan, 00:59 (UTC-0800)" in reports[4]["tests"][0]["output"]


def test_with_no_earlier_grade_to_keep_the_work_is_graded_unseen(assignment, submit):
    metadata = {"created_at": at(1), "previous_submissions": [{"submission_time": at(0)}]}
    report = submit(assignment("gradescope: {attempts_per_day: 1}\n"), RIGHT, metadata=metadata)
    assert report["score"] == 7
    assert set(by_problem(report, "visibility").values()) == {"after_published"}


@pytest.mark.parametrize(("other_due", "score"), [("2027-01-08", 6.3), ("2027-01-22", 7)])
def test_slip_days_spent_on_earlier_assignments_are_gone(assignment, submit, other_due, score):
    late = "late: {slip_days: 3, percent_per_day: 10, zone: America/Los_Angeles}\n"
    made = assignment("due: 2027-01-15\n", late)
    text = made.course.assignment_file("hw").read_text().replace("2027-01-15", other_due)
    (made.course.root / "assignments/other.yaml").write_text(text)
    record = SlipDays(load_outline(made.course, "other"), "grades")
    record.ask(Seat(Origin("s1"), Person(email="1@example.edu")), days=2, timed=True)
    record.save([])
    metadata = {"created_at": at(30), "users": [{"email": "1@example.edu"}]}
    assert submit(made, RIGHT, metadata=metadata)["score"] == score


def test_a_free_written_problem_needs_no_marker(assignment, submit):
    assert by_problem(submit(assignment("free: why\n"), RIGHT)) == FULL | {"why": 3}


def test_waivers_and_lateness_reach_the_score(assignment, submit):
    made = assignment("drop: slow\nfree: rank\n", "late: {percent_per_day: 10}\n")
    metadata = {
        "created_at": "2027-01-17T01:00:00-08:00",
        "assignment": {"due_date": "2027-01-15T23:59:00-08:00"},
        "users": [],
    }
    report = submit(made, RIGHT, "rank = 9", metadata=metadata)
    assert by_problem(report) == {name: FULL[name] for name in FULL if name != "slow"}
    assert report["score"] == 4.8
    assert "2 days late. 20% is taken off." in report["output"]


@pytest.mark.parametrize(
    ("cell", "lost"), [(f"def slow(w): {NAP}", {"slow": 0}), (f"{NAP}\nrank = 3", {})]
)
def test_the_deadline_keeps_the_credit_for_everything_else(assignment, submit, cell, lost):
    made = assignment(
        "gradescope: {timeout_minutes: 0.2}\n", "limits: {call_seconds: 30, cell_seconds: 30}\n"
    )
    report = submit(made, RIGHT, cell)
    assert by_problem(report) == FULL | lost
    assert RAN_SHORT in report["output"]


@pytest.mark.parametrize(("memory_mb", "earned"), [(768, 0), (2048, 1)])
def test_a_student_gets_the_memory_that_gradescope_leaves(assignment, submit, memory_mb, earned):
    made = assignment(f"gradescope: {{memory_mb: {memory_mb}}}\n")
    report = submit(made, RIGHT, "del rank", "rank = len((b'x' * 500 * 2**20)[:3])")
    assert by_problem(report) == FULL | {"rank": earned}


def test_a_reference_that_loses_points_fails_the_build(assignment, tmp_path):
    needs_the_course = "@problem\ndef third():\n    return 1 / 3 + 0 * len(__file__)\n"
    root = lay_out(tmp_path / "root", package_of(assignment(solution=needs_the_course)), {})
    with pytest.raises(GraderError, match="third: No answer"):
        autograder.check_reference(packed(root), root)


def test_stock_otter_loads_nothing_submitted_and_hides_the_course(assignment, tmp_path):
    marker, made = tmp_path / "loaded", assignment()
    pry = f"""
        import glob
        seen = glob.glob("**/hw.*y*", recursive=True)
        try:
            seen.append(open({str(made.solution.path)!r}).read(0))
            open({str(marker)!r}, "w")
        except PermissionError:
            pass
        rank = 3 + len([name for name in seen if name != "hw.ipynb"])
    """
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        for name, text in (planted(marker) | {"hw.ipynb": notebook(RIGHT, pry)}).items():
            archive.writestr(name, text)
    command = [sys.executable, "-m", "otter", "run", "work.zip", "-a", package_of(made)]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    assert by_problem(json.loads((tmp_path / "results.json").read_bytes())) == FULL
    assert not marker.exists()
