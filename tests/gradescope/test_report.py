import pytest
from otter.grade.utils import merge_scores_to_df

from graders.checks.verdict import Verdict
from graders.gradescope.plugin import otter_results
from graders.gradescope.report import graded
from graders.grading.result import ProblemResult, Result
from graders.grading.submission import Origin
from graders.policy import Grade

WAITING = "Not yet marked. Staff mark this plot by eye."


def plotted(**problem):
    plot = ProblemResult(title="Plot", kind="plot", points=2, **problem)
    return Result(assignment="hw", origin=Origin("s1"), status="graded", problems={"plot": plot})


def by_eye(picture):
    verdict = Verdict(None, WAITING, picture=picture)
    return plotted(score=None, verdict=verdict, written="", rubric={"It shows all": 2})


@pytest.mark.parametrize(("size", "shown"), [(0, False), (1000, True), (100_000, False)])
def test_a_plot_for_staff_keeps_its_test_and_shows_its_picture_if_that_fits(size, shown):
    (test,) = graded(Grade(by_eye("A" * size)), {"plot": "visible"}, [])["tests"]
    assert (test["score"], test["max_score"]) == (0, 2)
    assert test["output"].startswith(WAITING)
    assert ("<img" in test["output"]) == (test.get("output_format") == "html") == shown


def test_one_plot_for_staff_does_not_take_the_column_from_otters_table():
    scores = [otter_results(by_eye("AAAA")), otter_results(plotted(score=2, verdict=Verdict(1)))]
    for name, each in zip("ab", scores, strict=True):
        each.file = name
    assert list(merge_scores_to_df(scores)["plot"]) == [2, 0, 2]
