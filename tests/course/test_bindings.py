import numpy as np
import pytest

from tests.courses import make_release, verdict_on

PROBLEMS = """
weights: {ask: Fit., answer: value, points: 1}
length: {ask: Its length., answer: value, points: 1}
ratio: {ask: One over that., answer: value, points: 1}
"""
SOLUTION = """
@problem
def weights():
    return np.array([1.23456, 2.34567])

@problem
def length(weights):
    return np.linalg.norm(weights)

@problem
def ratio(length):
    if length < 0:
        raise ValueError("negative")
    return 1 / length
"""
TRUE = np.array([1.23456, 2.34567])
LENGTH = np.linalg.norm(TRUE)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return make_release(tmp_path_factory.mktemp("course"), PROBLEMS, SOLUTION)


@pytest.mark.parametrize(
    ("answers", "credits"),
    [
        (([3, 4], 5, 0.2), [0, 1, 1]),
        (([3, 4], LENGTH, 1 / LENGTH), [0, 1, 1]),
        (([3, 4], None, 0.2), [0, 0, 1]),
        (([3, 4], 6, 0.2), [0, 0, 0]),
        (([1.23, 2.35], np.hypot(1.23, 2.35), 1 / np.hypot(1.23, 2.35)), [1, 1, 1]),
        (([1.23, 2.35], 2.65, 1 / LENGTH), [1, 1, 1]),
        (([3.14159, 4], 5.09, 1 / np.hypot(3.14159, 4)), [0, 1, 1]),
        ((TRUE, np.hypot(1.23, 2.35), 1 / 2.652), [1, 1, 1]),
        ((TRUE, np.hypot(1.2, 2.3), None), [1, 0, 0]),
        ((None, LENGTH, 1 / LENGTH), [0, 1, 1]),
        (([0, 0], 0, np.inf), [0, 0, 0]),
        (([0, 1e-16], 1e-16, 1e16), [0, 0, 0]),
        (([1, 1], 2**0.5, 7), [0, 0, 0]),
        (([np.nan, 1], np.nan, np.nan), [0, 0, 0]),
        ((TRUE, -2, -0.5), [1, 0, 0]),
    ],
)
def test_a_wrong_answer_costs_its_points_once(release, answers, credits):
    bindings = release.bindings()
    pairs = zip(release.assignment.checks, answers, strict=True)
    assert [verdict_on(release, *pair, bindings).credit for pair in pairs] == credits
