import pytest

from graders.course.guessable import guessable
from tests.courses import make_release

PROBLEM = "it: {ask: What?, answer: value, points: 1}"


def visibility(folder, answer, top=""):
    solution = f"@problem\ndef it():\n    return {answer}\n"
    release = make_release(folder, PROBLEM, solution, top=top)
    return release.assignment.spec.gradescope.visibilities(["it"], guessable(release))["it"]


@pytest.mark.parametrize("answer", ["3", "-1.0", "True", "4, 2", "np.array([4, 2])"])
def test_answers_that_can_be_found_by_trying_are_held(answer, tmp_path):
    assert visibility(tmp_path, answer) == "after_published"


@pytest.mark.parametrize("answer", ["0.25", "3e17", "4, 0.1", "np.eye(3)"])
def test_other_values_show_at_once(answer, tmp_path):
    assert visibility(tmp_path, answer) == "visible"


def test_only_naming_a_guessable_problem_shows_it(tmp_path):
    assert visibility(tmp_path, "3", "gradescope: {visibility: visible}\n") == "after_published"
    assert visibility(tmp_path, "3", "gradescope: {problems: {it: visible}}\n") == "visible"
