"""A class of Python and model-written R, in one run and on Gradescope."""

import pytest

from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.gradescope import autograder
from tests.batch.classes import Week
from tests.courses import notebook
from tests.gradescope.layout import by_problem, lay_out, package_of, read_report

PROBLEMS = """
double: {ask: Double w., answer: function, points: 4}
dots: {ask: Plot two dots., answer: plot, points: 2}
"""
SOLUTION = """
@problem(regression)
def double(w):
    return 2 * w

@problem
def dots():
    import matplotlib.pyplot as plt
    return plt.scatter([1, 2], [3, 5])
"""
IN_PYTHON = """import matplotlib.pyplot as plt
def double(w): return 2 * w
dots = plt.scatter([1, 2], [3, 5])"""
IN_R = "double <- function(w) 2 * w\ndots <- plot(1:2, c(3, 5))"


@pytest.fixture
def week(tmp_path, warm_sandbox):
    week = Week(tmp_path, warm_sandbox)
    week.write("languages: [python, r]", problems=PROBLEMS, solution=SOLUTION)
    return week


def test_a_mixed_class_is_graded_and_its_pictures_are_marked(week):
    week.hand_in(a=notebook(IN_PYTHON))
    (week.inbox / "b.qmd").write_text(f"```{{python}}\n{IN_PYTHON}\n```")
    (week.inbox / "c.Rmd").write_text(f"```{{r dots, echo=FALSE}}\n{IN_R}\n```")
    (week.inbox / "d.R").write_text(IN_R)
    week.grade()
    assert week.column("total") == {"a": "6", "b": "6", "c": "4", "d": "4"}
    assert week.column("unmarked") == {"a": "0", "b": "0", "c": "2", "d": "2"}
    assert [(row["student"], row["problem"]) for row in week.marks()] == [(s, "dots") for s in "cd"]
    assert "feedback/c.html" in week.marks()[0]["answer"]

    week.mark("c", "dots", "1.5")
    week.mark("d", "dots", "2")
    (week.inbox / "d.R").write_text(IN_R.replace("5", "9"))
    [trouble] = week.grade().troubles
    assert trouble == "d: The work has changed since dots was marked."
    assert (week.column("total")["c"], week.column("unmarked")["c"]) == ("5.5", "0")
    assert 'src="data:image/png;base64,iVBOR' in (week.out / "feedback/c.html").read_text()


def test_gradescope_scores_r_and_leaves_the_picture_to_staff(week, tmp_path):
    assignment = load_assignment(Course.load(week.course), "hw")
    root = lay_out(tmp_path / "autograder", package_of(assignment), {"hw.R": IN_R})
    autograder.for_gradescope(assignment, root)
    assert by_problem(read_report(root)) == {"double": 4, "dots": 0}
    assert "Staff will mark: dots." in read_report(root)["output"]
