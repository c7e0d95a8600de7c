import pytest

from graders.course.assignment import load_assignment
from tests.courses import write_course

PROBLEMS = """
slow: {ask: Return w., answer: function, points: 1}
gradient: {ask: Return the gradient., answer: function, points: 2}
best: {ask: Which?, answer: choice, options: [a, b], points: 1}
fit: {ask: The fit of your choice., answer: value, points: 1}
rank: {ask: The rank., answer: value, points: 1}
third: {ask: A third., answer: value, points: 1}
why: {ask: Why?, answer: written, points: 3, rubric: {reason: 3}, model: Because.}
"""
SOLUTION = """
@problem(regression)
def slow(w):
    return w

@problem(regression)
def gradient(X, w):
    return 2 * X.T @ X @ w

@gradient.mistake("w appears twice.", credit=0.5)
def once(X, w):
    return X.T @ X @ w

@problem
def best():
    return "b"

@problem
def fit(best):
    return {"a": 1.25, "b": 2.75}[best]

@problem
def rank():
    return 3

@problem
def third():
    return 1 / 3
"""


@pytest.fixture
def assignment(tmp_path):
    """Make the assignment `hw`, with more YAML, or more lines in its solution."""

    def make(top="", settings="", solution=""):
        course = write_course(tmp_path / "course", PROBLEMS, SOLUTION + solution, top, settings)
        return load_assignment(course, "hw")

    return make
