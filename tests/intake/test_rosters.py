from datetime import datetime

import pytest

from graders.errors import GraderError
from graders.intake import read_roster
from graders.sheets import open_sheet, read_sheet
from tests.intake.exports import KINDS, write_export


def roster(text):
    return read_roster(read_sheet(text.encode(), "class.csv"))


@pytest.mark.parametrize("kind", KINDS)
def test_each_export_is_recognised(tmp_path, kind):
    found = read_roster(open_sheet(write_export(kind, tmp_path, [None, None]).gradebook))
    assert (found.kind, found.students[1].email or found.students[1].login) == (
        kind,
        "test2@example.edu",
    )


@pytest.mark.parametrize(
    "text",
    [
        "Name,Student ID\nTest A,007\n",
        "Students\nAutumn term\n\n NAME ;student_id\nPoints Possible;\nTest A;007\n;\nTotal;\n",
        'sep=;\nID;Last Name;First Name;Section\n="007";A;Test;1\n',
        "Vorname\tName\tMatrikelnummer\r\nTest\tA\t007",
        "007,Test A\n",
    ],
)
def test_plain_lists(text):
    found = roster(text)
    assert (found.kind, [(s.name, s.student_id) for s in found.students]) == (
        "plain",
        [("Test A", "007")],
    )


def test_a_list_of_addresses_loses_no_first_row():
    assert len(roster("a@example.edu\nb@example.edu\n").students) == 2


def test_a_translated_moodle_worksheet():
    found = roster(
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Geändert\n"
        'Teilnehmer/in51,Test A,Abgegeben,,"10,00",Ja,-,-\n'
    )
    assert (found.kind, found.columns["grade"], found.students[0].system_id) == ("moodle", 3, "51")


def test_moodles_time_is_in_its_worksheet(tmp_path):
    found = read_roster(open_sheet(write_export("moodle", tmp_path, [None]).gradebook))
    assert found.students[0].submitted_at == datetime(2030, 9, 20, 13, 5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "is empty"),
        ("Name,Email\n", "lists no students"),
        ("Colour,Size\nred,big\n", "no column headed Name"),
        ("Name,ID\nTest A,1.23E+11\n", "row 2: a spreadsheet rounded the id"),
        ("Name,ID\nTest A,1\nB, Test,2\n", "row 3 has more cells"),
    ],
)
def test_faults_are_named(text, cause):
    with pytest.raises(GraderError, match=cause):
        roster(text)
