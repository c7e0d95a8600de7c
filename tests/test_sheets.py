import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graders import sheets
from graders.errors import GraderError
from graders.sheets import decode, edit_sheet, read_sheet, write_csv

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ","), ("\t", ","), (";", ".")])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_edit_changes_nothing_else(encoding, delimiter, mark, newline):
    text = 'Title\n\nname|id|score\n"Tést\nA"|007|1~5\n"B"|"008"|"2~5"\n'
    text = text.replace("|", delimiter).replace("~", mark).replace("\n", newline)
    sheet = read_sheet(text.encode(encoding), "a.csv")
    assert sheet.rows[3] == (f"Tést{newline}A", "007", f"1{mark}5")
    expected = text.replace(f"1{mark}5", f"0{mark}25").replace(f"2{mark}5", "30")
    assert edit_sheet(sheet, {(3, 2): 0.25, (4, 2): 30}) == expected.encode(encoding)


@pytest.mark.parametrize(
    "text",
    [
        "Course, term\nGroup, room\nname;id\nA, Test;1\nB, Test;2",
        "name;id;score\nA, Test;1\nB, Test;2",
        "name,id\nA; Test,1\nB; Test,2",
    ],
)
def test_punctuation_in_cells_is_not_the_delimiter(text):
    assert read_sheet(text.encode(), "a.csv").rows[-1][1] == "2"


@seeded
@given(st.text("a1 é©Ã’\xa0\u200bβИ测😀\n"))
def test_utf8_is_never_misread(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("2,5", 2.5),
        ("１．５", 1.5),
        ("-.5", -0.5),
        ("1.250", 1.25),
        ("1,250", None),
        ("nan", None),
        ("", None),
    ],
)
def test_numbers(text, number):
    assert read_sheet(b"a,b", "a.csv").number(text) == number


def test_text_cannot_become_a_formula():
    row = ["=1+1", "+a", "-a", "@a", " =a", "\ta", "a=b", -2.5, None, 100]
    assert write_csv([row]) == b"'=1+1,'+a,'-a,'@a,' =a,'\ta,a=b,-2.5,,100\r\n"


@seeded
@given(st.lists(st.text("a=-'\",;\n é").map(str.strip), min_size=3, max_size=3))
def test_what_is_written_is_read_back(row):
    assert read_sheet(write_csv([["a", "b", "c"], row]), "a.csv").rows[1] == tuple(row)


def test_a_workbook_keeps_its_zeros_formulas_and_other_sheets():
    book = openpyxl.Workbook()
    book.active.append([7, 2.5, "=B1"])
    book.active["A1"].number_format = "000"
    book.create_sheet("Notes")["A1"] = "kept"
    sheet = read_sheet(saved(book), "a.xlsx")
    assert sheet.rows[0][:2] == ("007", "2.5")
    edited = openpyxl.load_workbook(io.BytesIO(edit_sheet(sheet, {(0, 1): 4, (0, 3): "=A1"})))
    cells = [(cell.value, cell.data_type) for cell in edited.active[1]]
    assert cells == [(7, "n"), (4, "n"), ("=B1", "f"), ("=A1", "s")]
    assert edited["Notes"]["A1"].value == "kept"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\xd0\xcf\x11\xe0\0\0", "neither CSV nor xlsx"),
        (b"PK\x03\x04", "not a readable workbook"),
        (b'a,b\n"Test A,1\nTest B,2\n', 'never closed, in "Test A,1'),
        (b"\n" * 100_001, "more than 100,000 rows"),
    ],
    ids=["xls", "zip", "quote", "rows"],
)
def test_faults_are_named(data, cause):
    with pytest.raises(GraderError, match=cause):
        read_sheet(data, "a.csv")


def test_a_workbook_that_unpacks_too_far_is_refused():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(sheets.MAX_BYTES + 1))
    with pytest.raises(GraderError, match="unpacks to more than"):
        read_sheet(out.getvalue(), "a.xlsx")
