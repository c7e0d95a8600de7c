import re

import openpyxl
import pytest

from graders.errors import GraderError
from tests.batch.classes import work


@pytest.fixture
def week(week):
    week.hand_in(a=work(), b=work(seven="8", why="=1+1"))
    week.grade()
    return week


def test_the_sheet_shows_the_answer_the_rubric_and_the_attachments(week):
    (week.inbox / "a.pdf").write_bytes(b"%PDF-1.4 by hand")
    week.grade()
    first, second = week.marks()
    assert (first["answer"], second["answer"]) == ("Because.", "'=1+1")
    assert first["rubric"] == "[2] Names the secret cause\n[1] Is brief"
    assert (week.out / first["attachments"]).read_bytes() == b"%PDF-1.4 by hand"


def test_a_student_sees_the_rubric_only_once_marked_and_never_the_model(week):
    week.mark("a", "why", "1.5+1", "Nearly <b>there</b>.")
    summary = week.grade()
    assert (summary.ran, summary.moved) == (0, ["a: 7 -> 9.5 (why - -> 2.5); changed: marks"])
    page = week.text("feedback/a.html")
    assert "secret cause 1.5 / 2 Is brief 1 / 1 From staff: Nearly &lt;b&gt;" in page
    assert "model" not in page
    assert "secret" not in week.text("feedback/b.html")


def test_overrides_need_a_reason_and_survive_a_regrade(week):
    week.mark("b", "seven", "3")
    assert "needs its reason" in week.grade().troubles[0]
    assert week.column("total")["b"] == "4"
    week.mark("b", "seven", "3", "The wording allowed it.")
    week.mark("a", "Total", "1", "Copied.")
    week.write("intro: Changed.")
    assert week.grade().ran == 2
    assert (week.column("total"), week.column("final")) == (
        {"a": "7", "b": "7"},
        {"a": "1", "b": "7"},
    )
    assert "The wording allowed it." in week.text("feedback/b.html")


@pytest.mark.parametrize("change", ["text", "attachment", "code"])
def test_a_mark_on_changed_work_is_flagged_until_it_is_confirmed(week, change):
    problem = "seven" if change == "code" else "why"
    week.mark("a", problem, "2", "Seen.")
    assert not week.grade().troubles
    if change == "attachment":
        (week.inbox / "a.jpg").write_bytes(b"a photo")
    else:
        week.hand_in(a=work(why="Something else.") if change == "text" else work(seven="6"))
    for _ in range(2):
        assert week.grade().troubles == [f"a: The work has changed since {problem} was marked."]
    assert week.column(problem)["a"] == "2"
    assert sum("clear `ref`" in row["check"] for row in week.marks()) == 1
    week.mark("a", problem, "2", "Seen.", ref="")
    assert not week.grade().troubles


def test_a_change_elsewhere_in_the_notebook_flags_no_written_mark(week):
    week.mark("b", "why", "2")
    week.hand_in(b=work(why="=1+1"))
    assert (week.grade().troubles, week.column("total")["b"]) == ([], "9")


@pytest.mark.parametrize("typed", ["4", "-1", "1+2", "1+1+1", "2-Jan", "1/2", "50%", "nan", "2+"])
def test_a_doubtful_mark_is_named_kept_and_not_used(week, typed):
    week.mark("a", "why", typed)
    assert "was not used" in week.grade().troubles[0]
    assert (week.column("why")["a"], week.marks()[0]["mark"].lstrip("'")) == ("", typed)


def test_what_a_spreadsheet_does_to_the_sheet_loses_nothing(week):
    week.hand_in(**{"007": work(), "7": work(), "jan-5": work(), "1234567890123": work()})
    week.grade()
    mangled = {"007": "7", "jan-5": "05-Jan", "1234567890123": "1,23457E+12"}
    marks = {"007": "0,5", "7": "1", "jan-5": "1,5", "1234567890123": "2", "a": "", "b": ""}
    rows = [
        {"Marker": "é", **row, "student": mangled.get(key, key), "mark": marks[key]}
        for row in reversed(week.marks())
        for key in [row["student"]]
    ]
    week.save_marks(rows, "cp1252", delimiter=";")
    for _ in range(2):
        assert week.grade().troubles == []
        assert week.column("why") == {key: mark.replace(",", ".") for key, mark in marks.items()}
    assert (week.out / "marks.csv").read_text().count("é;") == 6


def test_a_workbook_beside_the_sheet_is_read_and_a_conflict_is_held(week):
    book = openpyxl.Workbook()
    for row in (["Marks"], ["Student", "Problem", "Mark"], ["a", "why", 2.5], ["b", "why", 1]):
        book.active.append(row)
    book.save(week.out / "marks.xlsx")
    week.mark("b", "why", "2")
    assert week.grade().troubles == ["b: The mark for why was not used: it is given as 2 and 1."]
    assert week.column("why") == {"a": "2.5", "b": ""}


def test_rows_that_fit_no_one_or_were_split_by_a_comma_are_kept(week):
    with (week.out / "marks.csv").open("a") as file:
        file.write("nobody,why,2,Good.\nb,seven,1,5,Half right.\n")
    for _ in range(2):
        summary = week.grade()
        assert summary.warnings == [
            "marks.csv, row 4 was not used: `nobody` is not a student here."
        ]
        assert "a comma has split a cell" in summary.troubles[0]
    assert "b,seven,1,5,Half right." in (week.out / "marks.csv").read_text()


def test_an_unreadable_sheet_is_left_alone_and_a_deleted_one_has_a_copy(week):
    week.mark("a", "why", "2", "Typed with care.")
    week.grade()
    (week.out / "marks.csv").write_text("a,why,2\n")
    with pytest.raises(GraderError, match="no row with the headers"):
        week.grade()
    assert (week.out / "marks.csv").read_text() == "a,why,2\n"
    (week.out / "marks.csv").unlink()
    assert "earlier copies in marks-history/" in week.grade().warnings[0]
    assert any("Typed with care." in p.read_text() for p in week.out.glob("marks-history/*"))


def test_marks_saved_during_a_run_are_not_written_over(week):
    class Interrupting:
        def run(self, program):
            week.mark("a", "why", "3")
            return sandbox.run(program)

    sandbox, week.sandbox = week.sandbox, Interrupting()
    week.hand_in(c=work())
    assert "saved during this run" in week.grade().warnings[0]
    week.grade()
    assert week.column("why") == {"a": "3", "b": "", "c": ""}


@pytest.mark.parametrize("problem", ["why", "seven", "final", "days_late"])
@pytest.mark.parametrize("sheet", ["marks.csv", "marks-2.csv", "Copy of MARKS.csv"])
@pytest.mark.parametrize("runs_between", [0, 2])
def test_a_mark_typed_with_no_ref_notices_changed_work(week, problem, sheet, runs_between):
    (week.out / sheet).write_text(f"student,problem,mark,comment\na,{problem},2,Seen.\n")
    for _ in range(runs_between):
        assert not week.grade().troubles
    week.hand_in(a=work(why="Something else."))
    for _ in range(2):
        assert week.grade().troubles == [f"a: The work has changed since {problem} was marked."]
    (flagged,) = [row for row in week.marks() if row["check"]]
    assert flagged["check"].endswith("clear `ref` in marks.csv.")
    week.mark("a", problem, flagged["mark"], flagged["comment"], ref="")
    assert not week.grade().troubles
    week.hand_in(a=work(why="A third thing."))
    assert len(week.grade().troubles) == 1


def test_a_copy_taken_before_a_resubmission_is_held_until_its_ref_is_cleared(week):
    week.mark("a", "why", "2")
    typed = (week.out / "marks.csv").read_text()
    week.mark("a", "why", "")
    week.hand_in(a=work(why="Something else."))
    week.grade()
    (week.out / "marks-2.csv").write_text(typed)
    assert len(week.grade().troubles) == 1
    assert week.marks()[0]["check"].endswith("clear `ref` in marks-2.csv.")
    (week.out / "marks-2.csv").write_text(re.sub(r"r\w{8}x\w{8}", "", typed))
    assert not week.grade().troubles
    week.hand_in(a=work(why="A third thing."))
    assert len(week.grade().troubles) == 1


def test_a_mistyped_name_in_a_copied_row_is_not_the_first_students(week):
    first, second = week.marks()
    week.save_marks([first, second, first | {"student": "bb", "mark": "1"}])
    assert "`bb` is not a student here" in week.grade().warnings[0]
    assert week.column("why") == {"a": "", "b": ""}
