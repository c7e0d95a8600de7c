from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import draft_release
from graders.portable.variants import set_for
from tests.batch.classes import work
from tests.courses import notebook


def test_the_report_groups_mistakes_and_lists_who_needs_attention(week):
    week.hand_in(a=work(), b=work("w**2"), c=work("w**2"), d=work("w + 1"), e=work("1 + w"))
    week.hand_in(f=work("abs(w)", "'<script>'"), **{"g&h": "{"})
    week.grade()
    page = week.text("report.html")
    assert "6 graded, 1 unreadable." in page
    assert "mean 3.5, median 3.5, of 10" in page
    assert "double 17% seven 83% why –" in page
    assert "double squared 2 students That is the square. b, c" in page
    assert page.count("students return this") == 1
    assert "double 2 students return this" in page
    assert page.endswith("d, e")
    assert "Could not be read (1) g&amp;h" in page
    assert "<script" not in (week.out / "report.html").read_text()


def test_an_answer_that_fits_another_students_numbers_is_listed(week):
    problems = "added: {ask: Add up w., answer: value, points: 1}"
    solution = "@problem(regression)\ndef added(w):\n    return w.sum()"
    week.write("variants: 6", problems=problems, solution=solution)
    release = draft_release(load_assignment(Course.load(week.course), "hw"))
    own = set_for("a", 6)
    copier = next(name for name in "bcdef" if set_for(name, 6) != own)
    right = float(release.bindings(own).known("added")["w"].sum())
    answers = {"a": right, copier: right, "z": 123.456}
    week.hand_in(**{s: notebook(f"STUDENT_ID = {s!r}\nadded = {a}") for s, a in answers.items()})
    week.grade()
    page = week.text("report.html")
    assert f"(1) {copier} added is right for set {own}, not its own. Set {own} went to a" in page
    assert "set" not in week.text(f"feedback/{copier}.html")
