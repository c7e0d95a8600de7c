import pytest

from graders.grading.roster import match_roster
from graders.grading.submission import Origin, Person
from graders.intake import find_uploads, read_roster
from graders.sheets import read_sheet

CLASS = """Name,Email,Student ID,Username,Group
Tést Alpha,alpha@example.edu,001,ta,Red
Test Beta,beta@example.edu,002,tb,Red
Test Twin,twin1@example.edu,003,tt1,Blue
Test Twin,twin2@example.edu,004,tt2,Blue
"""
MOODLE = "Identifier,Full name,Group,Grade\nParticipant 1,Test A,Red,\nParticipant 2,Test B,Blue,\n"


def match(text, *origins):
    return match_roster(read_roster(read_sheet(text.encode(), "class.csv")), origins)


def rows(matching):
    return {key: [s.row for s in students] for key, students in matching.matched.items()}


@pytest.mark.parametrize(
    "stem", ["alpha", "TA", "1", "alpha@example.edu", "alpha_test", "Test Alpha (1)", "hw1_ta"]
)
def test_a_file_is_matched_by_its_stem(stem):
    matching = match(CLASS, Origin(stem))
    assert (rows(matching), [s.row for s in matching.missing]) == ({stem: [1]}, [2, 3, 4])


@pytest.mark.parametrize(
    "person",
    [
        Person("Test"),
        Person("Test Alpha Gamma"),
        Person("Test Alpha", email="another@example.edu"),
        Person("somebodyelse", system_id="1"),
    ],
)
def test_a_near_miss_is_unmatched(person):
    matching = match(CLASS, Origin("s", (person,)))
    assert (rows(matching), list(matching.unmatched), len(matching.missing)) == ({}, ["s"], 4)


def test_namesakes_are_ambiguous_unless_an_id_tells_them_apart():
    matching = match(CLASS, Origin("Test Twin"))
    assert "Test Twin (row 4) or Test Twin (row 5)" in matching.ambiguous["Test Twin"]
    assert rows(match(CLASS, Origin("s", (Person("Test Twin", student_id="4"),)))) == {"s": [4]}


def test_ids_that_disagree_are_ambiguous():
    matching = match(CLASS, Origin("s", (Person("", "alpha@example.edu", "002"),)))
    assert (rows(matching), list(matching.ambiguous)) == ({}, ["s"])


def test_neither_of_two_submissions_for_one_row_is_chosen(tmp_path):
    for name in ("tt.ipynb", "tt.py"):
        (tmp_path / name).write_text("")
    origins = [upload.origin for upload in find_uploads([tmp_path])]
    matching = match("Name\nTT\nTT 2\n", *origins)
    assert (rows(matching), list(matching.ambiguous)) == ({}, ["tt", "tt-2"])


def test_each_known_member_of_a_group_gets_its_score():
    people = tuple(Person(email=f"{name}@example.edu") for name in ("alpha", "beta", "gone"))
    matching = match(CLASS, Origin("g", people))
    assert matching.by_row({"g": 7.5}) == {1: 7.5, 2: 7.5}
    assert "gone@example.edu" in matching.unmatched["g"]


def test_a_moodle_group_number_is_not_a_participant_number():
    assert rows(match(MOODLE, Origin("g", (Person("Blue", system_id="1"),)))) == {"g": [2]}


@pytest.mark.parametrize("name", ["Test A", "Red-Test A", "Participant"])
def test_moodle_participants(name):
    assert rows(match(MOODLE, Origin("s", (Person(name, system_id="1"),)))) == {"s": [1]}


def test_a_canvas_id_outweighs_a_name():
    text = 'Student,ID,Section,HW (1)\n"A, Test",11,1,\n"B, Test",12,1,\n'
    group = Origin("g", (Person("group1", system_id="12"),))
    dropped = Origin("d", (Person("atest", system_id="13"),))
    assert rows(match(text, group, dropped)) == {"g": [2]}
