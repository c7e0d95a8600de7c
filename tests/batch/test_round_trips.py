import shutil
import zipfile
from pathlib import Path

import pytest

from graders.course.assignment import RESERVED
from graders.course.course import Course
from graders.course.outline import load_outline
from tests.batch.classes import SOLUTION, read_rows, work
from tests.intake.exports import KINDS, write_export, zipped

DUE = "due: 2030-09-18 23:59"
POLICY = "zone: America/Los_Angeles, percent_per_day: 10"


def exported(week, kind, *notebooks, **more):
    data = [text and text.encode() for text in notebooks]
    points = load_outline(Course.load(week.course), "hw").out_of
    return write_export(kind, week.root / "downloads", data, "Test", points, **more)


def filled(week, export):
    return export.scores(next(week.out.glob("gradebook.*")).read_bytes())


@pytest.mark.parametrize("kind", KINDS)
def test_a_download_goes_through_to_its_gradebook(week, kind):
    export = exported(week, kind, work(), work(seven="0"), work(), "{", None, earlier_score="1")
    week.grade(export.download, roster=export.gradebook)
    assert filled(week, export) == ["1"] * 5  # Nothing is fully marked yet.
    week.mark(export.students[1], "why", "3")
    week.mark("test2@example.edu" if kind != "canvas" else "0000002", "why", "0.5")
    summary = week.grade(export.download, roster=export.gradebook)
    assert (summary.ran, summary.statuses) == (0, {"graded": 3, "unreadable": 1, "missing": 1})
    assert filled(week, export) == ["10", "4.5", "1", "1", "1"]
    rows = read_rows(week.out / "grades.csv")
    assert set(rows[0]) <= {*RESERVED, "double", "seven", "why"}
    assert [row["total"] for row in rows] == ["10", "4.5", "7", "", ""]
    assert all(row["email"] if kind == "gradescope" else row["system_id"] for row in rows)
    with zipfile.ZipFile(week.out / "feedback.zip") as pages:
        assert len(pages.namelist()) == 4
        assert b"10 of 10 points" in pages.read(pages.namelist()[0])


@pytest.mark.parametrize("kind", ["gradescope", "moodle", "blackboard", "brightspace"])
def test_times_give_penalties_and_an_extension_lifts_one(week, kind):
    week.write(f"{DUE}\ndrop: why\nextensions: {{test2@example.edu: 1 day}}", POLICY)
    export = exported(week, kind, work(), work())
    week.grade(export.download, roster=export.gradebook)
    assert filled(week, export) == ["5.6", "6.3"]
    assert list(week.column("total").values()) == ["7", "7"]
    page = week.text(f"feedback/{export.students[1]}.html")
    assert "2 days late. With 20% off, the final score is 5.6." in page


def test_canvas_has_no_times_so_late_work_waits_for_staff(week):
    week.write(f"{DUE}\ndrop: why", POLICY)
    export = exported(week, "canvas", work(), None, work())
    assert "has no time" in week.grade(export.download, roster=export.gradebook).troubles[0]
    assert filled(week, export) == ["7", "", ""]
    typed = "student,problem,mark,reason\n1003,days late,3,From Canvas\n1002,final,0,Not sent\n"
    (week.out / "marks.csv").write_text(typed)
    week.grade(export.download, roster=export.gradebook)
    assert filled(week, export) == ["7", "0", "4.9"]


def test_a_plain_folder_says_that_it_has_no_times(week):
    week.write(f"{DUE}\nextensions: {{nobody: 2}}", POLICY)
    week.hand_in(a=work())
    assert week.grade().warnings == [
        "The extension for `nobody` matches no one here.",
        "Lateness was not judged where there is no submission time: 1 of 1.",
    ]
    assert (week.column("final"), week.column("days_late")) == ({"a": "7"}, {"a": ""})


def test_an_error_never_reaches_the_gradebook_even_with_an_override(week):
    week.write("drop: why", solution=SOLUTION.replace("return 7", "return 1 / 0"))
    export = exported(week, "canvas", work(), earlier_score="9")
    week.out.mkdir()
    (week.out / "marks.csv").write_text("student,problem,mark,comment\n1001,final,2,Why not\n")
    week.grade(export.download, roster=export.gradebook)
    assert filled(week, export) == ["9"]


def test_without_the_roster_names_stay_and_the_old_gradebook_goes(week):
    export = exported(week, "canvas", work())
    week.grade(export.download, roster=export.gradebook)
    week.grade(export.download)
    assert list(week.column("student_id").values()) == ["0000001"]
    assert not list(week.out.glob("gradebook.*"))


def test_unmatched_and_rival_submissions_keep_rows_and_fill_nothing(week):
    week.write("drop: why")
    week.hand_in(**{"test1": work(), "test1 (1)": work(), "stranger": work(), "test2": work()})
    roster = week.root / "class.csv"
    roster.write_text("Name,Email\n=Test 1,test1@example.edu\n=Test 2,test2@example.edu\n")
    assert len(week.grade(roster=roster).troubles) == 3
    assert [row["Test"] for row in read_rows(week.out / "gradebook.csv")] == ["", "7"]
    assert set(week.column("total").values()) == {"7"}
    assert week.column("name")["test2"] == "'=Test 2"


def test_slip_days_count_across_assignments_and_a_rerun_spends_none(week):
    week.write(f"{DUE}\ndrop: why", f"{POLICY}, slip_days: 3")
    first = (week.course / "assignments/hw.yaml").read_text()
    (week.course / "assignments/a-later.yaml").write_text(first.replace("18 23:59", "19 01:00"))
    shutil.copy(week.course / "solutions/hw.py", week.course / "solutions/a-later.py")
    export = exported(week, "blackboard", work())

    def grade(name):
        week.out = week.root / name
        warnings = week.grade(export.download, name=name).warnings
        return [
            week.column(c)["test_1"] for c in ("slip_days", "slip_days_left", "final")
        ], warnings

    assert grade("a-later") == (["2", "1", "7"], [])
    assert grade("hw") == (["2", "1", "7"], ["Slip days have changed. Grade these again: a-later."])
    for _ in range(2):
        assert grade("a-later") == (["1", "0", "6.3"], [])
        assert grade("hw") == (["2", "1", "7"], [])


def test_a_trial_with_no_times_leaves_the_slip_days_alone(week):
    week.write(DUE, f"{POLICY}, slip_days: 3")
    week.grade(exported(week, "blackboard", work()).download)
    record = (week.course / "slip-days/hw.json").read_text()
    week.hand_in(test_1=work(), other=work())
    week.out = week.root / "trial"
    for _ in range(2):
        week.grade()
        (week.inbox / "test_1.ipynb").unlink(missing_ok=True)
        assert (week.course / "slip-days/hw.json").read_text() == record
    assert '"test_1"' in record


def test_each_member_of_a_group_has_a_row_and_their_own_lateness(week):
    week.write(f"{DUE}\nextensions: {{test2@example.edu: 2030-09-21}}", POLICY)
    members = "".join(f"  - :name: Test {n}\n    :email: test{n}@example.edu\n" for n in (1, 2))
    metadata = f"submission_1:\n  :submitters:\n{members}  :created_at: 2030-09-19 12:00:00 Z\n"
    download = week.root / "export.zip"
    download.write_bytes(
        zipped({"submission_metadata.yml": metadata, "submission_1/a.ipynb": work()})
    )
    week.grade(download)
    assert len(week.marks()) == 1
    week.mark("test2@example.edu", "why", "3")
    week.grade(download)
    rows = read_rows(week.out / "grades.csv")
    assert [(row["name"], row["final"]) for row in rows] == [("Test 1", "9"), ("Test 2", "10")]


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_named_after_a_row_replaces_its_work_and_keeps_its_sender(week, kind):
    week.write(f"{DUE}\ndrop: why", POLICY)
    export = exported(week, kind, "{", work())
    week.grade(export.download, roster=export.gradebook)
    names = zipfile.ZipFile(week.out / "feedback.zip").namelist()
    (mended := week.root / f"{export.students[1]}.ipynb").write_text(work())
    again = Path(shutil.copy(export.download, week.root / "download (1).zip"))
    for path, ran in ((mended, 1), (mended, 0), (export.download, 0), (again, 0)):
        summary = week.grade(path, roster=export.gradebook)
        assert (summary.ran, summary.troubles) == (ran, [])
        assert filled(week, export) == (["7"] if kind == "canvas" else ["5.6"]) * 2
        assert zipfile.ZipFile(week.out / "feedback.zip").namelist() == names


def test_an_extension_that_fits_two_students_holds_both(week):
    week.write(f"{DUE}\ndrop: why\nextensions: {{Test Twin: 3}}", POLICY)
    week.hand_in(a=work(), b=work())
    (roster := week.root / "class.csv").write_text("Name,Username\nTest Twin,a\nTest Twin,b\n")
    hold = "The extension for `Test Twin` could be for a or b."
    assert week.grade(roster=roster).troubles == [f"a: {hold}", f"b: {hold}"]


def test_a_moodle_groups_page_cannot_go_to_the_participant_with_its_number(week):
    download, worksheet = week.root / "moodle.zip", week.root / "worksheet.csv"
    folders = ("Team A_503", "Test Student 4_504")
    download.write_bytes(zipped({f"{f}_assignsubmission_file_/hw.ipynb": work() for f in folders}))
    rows = [f"Participant 50{n},Test Student {n},{'Team A' * (n < 3)},,10" for n in (1, 2, 3, 4)]
    worksheet.write_text("\n".join(["Identifier,Full name,Group,Grade,Maximum Grade", *rows]))
    summary = week.grade(download, roster=worksheet)
    [packed] = zipfile.ZipFile(week.out / "feedback.zip").namelist()
    assert packed.startswith("Test Student 4_504")
    assert any("Team A_503" in warning for warning in summary.warnings)


def test_a_mistyped_extension_keeps_late_scores_out_of_the_gradebook(week):
    week.write(f"{DUE}\ndrop: why\nextensions: {{tset1@example.edu: 5}}", POLICY)
    export = exported(week, "blackboard", work())
    assert "may be theirs" in week.grade(export.download, roster=export.gradebook).troubles[0]
    assert filled(week, export) == [""]
