import numpy as np
import pandas as pd
import pytest

from tests.courses import make_release, verdict_on

PROBLEMS = """
model: {ask: Pick., answer: choice, points: 1, options: {1: x + y, 2: x - y, 3: log y}}
must: {ask: Pick., answer: choice, points: 1, options: [yes, no]}
which: {ask: Pick., answer: choice, points: 1, options: [a, b, c], several: true}
county: {ask: Name it., answer: text, points: 1}
"""
SOLUTION = """
@problem
def model():
    return 2

@problem
def must():
    return "no"

@problem
def which():
    return ["a", "c"]

@problem
def county():
    return "St. Johns"

@county.alternative
def in_full():
    return "Saint Johns"
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return make_release(tmp_path_factory.mktemp("course"), PROBLEMS, SOLUTION)


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        (
            "model",
            [2, 2.0, "2", "(2)", "Model 2", "X-Y", np.int64(2), [2]],
            [1, "x+y", "xy", [1, 2], -2],
        ),
        ("must", ["no", " No. ", False], ["yes", True, "", None, "yes no"]),
        ("which", [["c", "A"], {"a", "c"}, "a, c", "a and c"], ["a", ["a", "b", "c"], []]),
        ("county", ["ST JOHNS", pd.Series(["St. Johns"], [54]), "saint-johns"], ["Johns", "", 3]),
    ],
)
def test_spellings(release, name, right, wrong):
    assert [verdict_on(release, name, answer).credit for answer in right] == [1] * len(right)
    assert [verdict_on(release, name, answer).credit for answer in wrong] == [0] * len(wrong)
