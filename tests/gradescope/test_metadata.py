from datetime import datetime, timedelta

import pytest

from graders.errors import GraderError
from graders.gradescope.attempts import within_limit
from graders.gradescope.metadata import Metadata
from graders.gradescope.report import refusal
from graders.grading.submission import Person

DUE = datetime.fromisoformat("2027-01-15T23:59:00-08:00")


def at(hours):
    return (DUE + timedelta(hours=hours)).isoformat()


def user(number, due=None, sid=None):
    own = {"assignment": {"due_date": at(due), "late_due_date": None}} if due else {}
    return {"name": f"Test Student {number}", "email": f"{number}@example.edu", "sid": sid, **own}


def test_a_group_is_named_whatever_its_order():
    origin = Metadata(users=[user(2, sid=1002), user(1)], created_at=at(0)).origin("hw")
    assert origin.student == "1@example.edu+2@example.edu"
    assert origin.people[0] == Person("Test Student 2", "2@example.edu", "1002")
    assert origin.submitted_at == DUE


@pytest.mark.parametrize("text", [None, "", "\n", "{}", '{"users": [], "assignment": null}'])
def test_empty_metadata_is_an_anonymous_punctual_attempt(text, tmp_path, assignment):
    if text is not None:
        (tmp_path / "metadata.json").write_text(text)
    metadata = Metadata.read(tmp_path / "metadata.json")
    assert (metadata.origin("hw").student, metadata.counted) == ("hw", [])
    assert metadata.lateness(assignment(settings="late: {max_days: 0}\n")).percent == 0


def test_metadata_that_makes_no_sense_is_our_error(tmp_path):
    (tmp_path / "metadata.json").write_text('{"created_at": "soon"}')
    with pytest.raises(GraderError, match="created_at"):
        Metadata.read(tmp_path / "metadata.json")


@pytest.mark.parametrize(
    ("users", "top", "percent"),
    [
        ([user(1)], "", 30),
        ([user(1, due=48)], "", 10),
        ([user(1), user(2, due=72)], "", 0),
        ([user(1)], "extensions: {1@example.edu: 2027-01-17 23:59 -08:00}\n", 10),
    ],
)
def test_the_latest_due_time_counts(users, top, percent, assignment):
    metadata = Metadata(users=users, created_at=at(50), assignment={"due_date": at(0)})
    assert metadata.lateness(assignment(top, "late: {percent_per_day: 10}\n")).percent == percent


def attempts(*uploads, limit=2):
    """Each upload is its hour and its score, or None if it is unreadable."""
    reports = []
    for hour, score in uploads:
        earlier = [{"submission_time": at(h)} for h, _ in uploads[: len(reports)]]
        if earlier:
            earlier[-1]["results"] = reports[-1]
        metadata = Metadata(created_at=at(hour), previous_submissions=earlier)
        reports.append(within_limit(metadata, limit, lambda score=score: outcome(score)))
    return reports


def outcome(score):
    if score is None:
        return refusal("Unreadable", ""), False
    test = {"score": score, "visibility": "visible"}
    return {"score": score, "output": "", "tests": [test]}, True


def test_past_the_limit_the_last_grade_stands_until_the_day_rolls_on():
    reports = attempts((0, 1), (1, 2), (2, 3), (3, 4), (24.5, 5), (24.75, 6))
    assert [report["score"] for report in reports] == [1, 2, 2, 2, 5, 5]
    assert "NOT graded" in reports[2]["output"]
    assert "until 16 Jan, 23:59 (UTC-0800)" in reports[2]["output"]


def test_unreadable_uploads_use_no_attempt():
    reports = attempts((0, None), (1, None), (2, 1), (3, None), (4, 2), (5, 3))
    assert [report["score"] for report in reports] == [0, 0, 1, 0, 2, 2]


def test_with_no_earlier_grade_to_keep_the_work_is_graded_unseen():
    metadata = Metadata(created_at=at(1), previous_submissions=[{"submission_time": at(0)}])
    report = within_limit(metadata, 1, lambda: outcome(5))
    assert report["tests"] == [{"score": 5, "visibility": "after_published"}]


def test_failed_and_later_runs_use_no_attempt():
    earlier = [{"submission_time": at(0), "autograder_error": True}, {"submission_time": at(2)}]
    assert Metadata(created_at=at(1), previous_submissions=earlier).counted == []
