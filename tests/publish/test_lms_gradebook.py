import io
import zipfile

import pytest

from graders.errors import GraderError
from graders.files import write_zip
from graders.grading.roster import match_roster
from graders.intake import find_uploads, read_roster
from graders.publish.lms_gradebook import choose_column, fill_gradebook
from graders.sheets import open_sheet, read_sheet
from tests.intake.exports import KINDS, notebook, write_export

CANVAS = (
    "Student;ID;SIS User ID;Section;HW 1 (7);HW 2 (8)\n    Points Possible;;;;10,00;5,00\n"
    "Ä, Test;11;007;A;9,00;\nB, Test;12;008;A;EX;\n"
)


def roster(text, encoding="utf-8"):
    return read_roster(read_sheet(text.encode(encoding), "class.csv"))


@pytest.mark.parametrize("kind", KINDS)
def test_from_download_to_gradebook(tmp_path, kind):
    work = [notebook("7.5"), notebook("0"), None, notebook("")]
    export = write_export(kind, tmp_path, work, earlier_score="3.25")
    uploads = find_uploads([export.download])
    found = read_roster(open_sheet(export.gradebook))
    matching = match_roster(found, [upload.origin for upload in uploads])
    sources = {upload.origin.student: upload.read().cells[0].source for upload in uploads}
    scores = matching.by_row({key: float(s) if s else None for key, s in sources.items()})
    column = choose_column(found, titles=["homework1"])
    book = fill_gradebook(found, column, scores, out_of=10)
    assert export.scores(book.data) == ["7.5", "0", "3.25", "3.25"]
    assert (book.suffix, book.filled, book.notes) == (export.gradebook.suffix, 2, ())
    assert (column.maximum, matching.unmatched, matching.ambiguous) == (10, {}, {})
    assert ["3" in student.name for student in matching.missing] == [True]
    before = export.gradebook.read_bytes().decode(export.encoding)
    after = before.replace("3.25", "7.5", 1).replace("3.25", "0", 1)
    assert book.data == after.encode(export.encoding)


@pytest.mark.parametrize("kind", ["gradescope", "blackboard", "moodle", "canvas"])
def test_a_download_matches_a_plain_list(tmp_path, kind):
    (upload,) = find_uploads([write_export(kind, tmp_path, [None, b""]).download])
    matching = match_roster(roster("Name\nTest Student 1\nTest Student 2\n"), [upload.origin])
    assert matching.by_row({upload.origin.student: 1}) == {2: 1}


def test_delimiter_decimal_mark_encoding_and_an_excusal_are_kept():
    found = roster(CANVAS, "cp1252")
    book = fill_gradebook(found, choose_column(found, "HW 1"), {2: 7.25, 3: 1}, 10)
    assert book.data == CANVAS.replace("9,00", "7,25").encode("cp1252")
    assert book.notes == ("B, Test (row 4) is excused, so the score of 1 was not entered.",)


def test_a_wrong_maximum_is_noted():
    found = roster(CANVAS)
    scale, excess = fill_gradebook(found, choose_column(found, "HW 2 (8)"), {2: 8}, 10).notes
    assert "out of 5 but the assignment is out of 10" in scale and "over the maximum 5" in excess


@pytest.mark.parametrize("kind", KINDS)
def test_a_column_that_perfect_work_cannot_fill_is_left_alone(tmp_path, kind):
    export = write_export(kind, tmp_path, [None], points=100)
    found = read_roster(open_sheet(export.gradebook))
    column = choose_column(found, titles=["Homework 1"])
    book = fill_gradebook(found, column, {found.students[0].row: 45}, out_of=45)
    assert (book.data, book.filled) == (export.gradebook.read_bytes(), 0)
    assert "Set its points to 45" in book.notes[0]


@pytest.mark.parametrize("column", [None, "HW 3", "ID"])
def test_a_column_is_never_guessed(column):
    with pytest.raises(GraderError, match=r'"HW 1 \(7\)", "HW 2 \(8\)"'):
        choose_column(roster(CANVAS), column, ["least-squares"])


@pytest.mark.parametrize("score", ["9", "B+", "85%", "complete"])
def test_the_only_column_is_taken_only_while_it_is_empty(score):
    text = "Student,ID,Section,HW 1 (7)\nTest A,11,A,"
    assert choose_column(roster(text), titles=["ridge"]).index == 3
    with pytest.raises(GraderError, match="no column for ridge"):
        choose_column(roster(text + score), titles=["ridge"])


def test_a_plain_list_gains_a_column_and_its_names_stay_text():
    found = roster("Name,ID\n=1+1,007\nTest B,008")
    book = fill_gradebook(found, choose_column(found, titles=["hw1"]), {1: 2.5}, 10)
    assert book.data == b"Name,ID,hw1\n'=1+1,007,2.5\nTest B,008,"


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("canvas", "student3test_LATE_1003_70003_feedback.html"),
        ("gradescope", "test3@example.edu.html"),
        ("moodle", "Test Student 3_503_assignsubmission_file_feedback.html"),
        ("blackboard", "test_3.html"),
        ("brightspace", "3003-4242 - Test Student 3 - Sep 20, 2030 105 PM/feedback.html"),
    ],
)
def test_feedback_is_packed_under_the_name_each_system_wants(tmp_path, kind, name):
    (upload,) = find_uploads([write_export(kind, tmp_path, [None, None, b""]).download])
    out = io.BytesIO()
    write_zip(out, [(upload.return_name, b"<p>Well done")])
    assert zipfile.ZipFile(out).read(name) == b"<p>Well done"
