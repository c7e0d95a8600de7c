from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graders.course.outline import load_outline
from graders.errors import AuthorError
from graders.grading.submission import Origin, Person
from graders.policy import lateness
from tests.courses import write_course

LATE = "zone: America/New_York, grace_minutes: 10, percent_per_day: 10, max_days: 5, slip_days: 2"


def outline_with(folder, top, late=LATE):
    problems = "x: {ask: X., answer: value, points: 1}"
    return load_outline(write_course(folder, problems, "", f"{top}\n", f"late: {{{late}}}"), "hw")


def sent(time):
    return Origin("a", submitted_at=datetime.fromisoformat(time))


@pytest.mark.parametrize(
    ("time", "days", "slip_days", "percent"),
    [
        ("2030-11-01 12:00", 0, 0, 0),
        ("2030-11-02 00:09:59", 0, 0, 0),
        ("2030-11-02 00:10", 1, 1, 0),
        ("2030-11-02 04:09+00:00", 0, 0, 0),
        ("2030-11-01 21:10-07:00", 1, 1, 0),
        ("2030-11-04 05:09+00:00", 2, 2, 0),  # The clocks went back on the 3rd.
        ("2030-11-04 05:10+00:00", 3, 2, 10),
        ("2030-11-06 23:00", 5, 2, 30),
        ("2030-11-07 23:00", 6, 0, 100),
    ],
)
def test_days_slip_days_and_penalty(tmp_path, time, days, slip_days, percent):
    late = lateness(outline_with(tmp_path, "due: 2030-11-01 23:59"), sent(time))
    assert (late.days, late.slip_days, late.percent) == (days, slip_days, percent)


@pytest.mark.parametrize(
    "due",
    [
        "2030-01-15",
        "2030-01-15 23:59",
        "2030-01-15 23:59:00",
        "2030-01-15 11:59 PM",
        "2030-01-15 11:59pm America/New_York",
        "2030-01-15T23:59:00-05:00",
        "2030-01-15 20:59 America/Los_Angeles",
        "2030-01-16 04:59 UTC",
        "2030-01-16T04:59:00Z",
        "'2030-01-16 5:59 +0100'",
    ],
)
def test_ways_to_write_one_due_time(tmp_path, due):
    moment = datetime.fromisoformat("2030-01-16 04:59+00:00")
    assert outline_with(tmp_path, f"due: {due}").due == moment


@pytest.mark.parametrize(
    ("top", "late", "message"),
    [
        ("due: 01/02/2030", LATE, "hw.yaml:2: .*year first"),
        ("due: 2030-01-02 12:00", "", "hw.yaml:2: `due` has no time zone"),
        ("due: 2030-01-02 12:00 EST", "", "`EST` is not a time zone"),
        ("", "zone: America/Nowhere", "grader.yml:3: .*not a time zone"),
        ("", "slipdays: 2", "Did you mean `slip_days`"),
        ("", "percent_per_day: 0.1", "0.1 would be"),
        ("extensions: {a: 2}", LATE, "count from `due`"),
        ("late: {slip_days: 1}", LATE, "for the whole course"),
        ("drop: [y]", LATE, "there is no problem `y`"),
        ("drop: x\nfree: x", LATE, "both"),
    ],
)
def test_a_doubtful_setting_is_refused(tmp_path, top, late, message):
    with pytest.raises(AuthorError, match=message):
        outline_with(tmp_path, top, late)


def test_extensions_by_any_id_and_from_outside(tmp_path):
    top = "due: 2030-01-10\nextensions: {00123: 2, A@example.edu: 2030-01-13 12:00}"
    outline, origin = outline_with(tmp_path, top), sent("2030-01-14 09:00")
    people = [Person(), Person(student_id="00123"), Person(email="a@example.edu")]
    assert [lateness(outline, origin, person).days for person in people] == [4, 2, 1]
    assert lateness(outline, origin, people[1], extension=3).days == 1


def test_an_assignment_may_bar_slip_days(tmp_path):
    outline = outline_with(tmp_path, "due: 2030-01-10\nlate: {slip_days: 0, percent_per_day: 25%}")
    late = lateness(outline, sent("2030-01-11 09:00"))
    assert (late.slip_days, late.slip_days_left, late.percent) == (0, 2, 25)


def test_no_time_is_never_guessed(tmp_path):
    outline = outline_with(tmp_path, "due: 2030-01-10")
    found = [lateness(outline, Origin("a", late=flag)) for flag in (False, None, True)]
    assert [(late.days, late.percent) for late in found] == [(0, 0), (None, 0), (None, None)]


def test_slip_days_are_never_overdrawn(tmp_path):
    outline = outline_with(tmp_path, "due: 2030-01-10")

    @given(st.lists(st.integers(0, 5), max_size=5))
    def check(days_late):
        spent = charged = 0
        for days in days_late:
            late = lateness(outline, Origin("a"), slip_days_spent=spent, days=days)
            spent, charged = spent + late.slip_days, charged + late.percent / 10
        assert (spent, spent + charged) == (min(2, sum(days_late)), sum(days_late))

    check()
