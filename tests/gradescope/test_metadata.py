from datetime import datetime, timedelta

import pytest

from graders.errors import GraderError
from graders.gradescope.metadata import Metadata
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
    assert (metadata.origin("hw").student, metadata.last_day) == ("hw", {})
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


def test_a_late_day_follows_the_clock_out_of_summer_time(assignment):
    due = {"due_date": "2026-10-31T23:59:00-07:00"}
    metadata = Metadata(created_at="2026-11-01T23:30:00-08:00", assignment=due)
    made = assignment(settings="late: {percent_per_day: 10, zone: America/Los_Angeles}\n")
    assert metadata.lateness(made).days == 1


def test_failed_and_later_runs_use_no_attempt():
    earlier = [{"submission_time": at(0), "autograder_error": True}, {"submission_time": at(2)}]
    assert Metadata(created_at=at(1), previous_submissions=earlier).last_day == {DUE: False}
