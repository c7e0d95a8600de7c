import numpy as np
import pytest

from tests.courses import make_release, verdict_on

PROBLEMS = """
gradient: {ask: A gradient., answer: function, points: 2}
hat: {ask: A left inverse., answer: function, points: 1}
"""
SOLUTION = """
@problem(regression)
def gradient(X, w):
    return 2 * X.T @ X @ w

@gradient.mistake("Differentiate both.", credit=0.5)
def one_factor(X, w):
    return X.T @ X @ w

@gradient.mistake("The transpose goes first.", credit=0.5)
def outer(X, w):
    return 2 * X @ X.T @ w

@problem(regression)
def hat(X):
    return np.linalg.pinv(X)
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return make_release(tmp_path_factory.mktemp("course"), PROBLEMS, SOLUTION)


def test_a_named_mistake_earns_its_message_and_credit(release):
    verdict = verdict_on(release, "gradient", lambda X, w: X.T @ (X @ w))
    assert (verdict.credit, verdict.message) == (0.5, "Differentiate both.")


def test_a_mistake_that_crashes_is_named_but_earns_nothing(release):
    verdict = verdict_on(release, "gradient", lambda X, w: (X @ X.T) @ w)
    assert (verdict.credit, verdict.mistake) == (0, "outer")


@pytest.mark.parametrize(
    ("name", "solution", "mistake", "said"),
    [
        ("gradient", lambda X, w: 6 * X.T @ X @ w, "factor", "3 times"),
        ("gradient", lambda X, w: 2 * X.T @ X @ w / len(X), "factor", "changes with the input"),
        ("gradient", lambda X, w: -2 * X.T @ X @ w, "sign", "sign"),
        ("gradient", lambda X, w: 2 * X.T @ X @ w + 1, "offset", "+1"),
        ("gradient", lambda X, w: (2 * X.T @ X @ w)[::-1], "order", "order"),
        ("gradient", lambda X, w: (2 * X.T @ X @ w)[:3], "some shapes", "right on 2 of 8"),
        ("gradient", lambda X, w: 2 * X.T @ X @ w.reshape(3), "some shapes", "right on 2 of 8"),
        ("hat", lambda X: np.linalg.pinv(X).T, "transpose", "transpose"),
    ],
)
def test_general_mistakes_need_no_author(release, name, solution, mistake, said):
    verdict = verdict_on(release, name, solution)
    assert (verdict.credit, verdict.mistake) == (0, mistake)
    assert said in verdict.message


def test_the_example_shown_is_never_a_scored_instance(release):
    check = release.assignment.checks["gradient"]
    assert not any(
        np.array_equal(shown.inputs["w"], scored.inputs["w"])
        for shown in check.shown
        for scored in check.scored
    )
    example = verdict_on(release, "gradient", lambda X, w: w).example
    assert example.inputs["w"] == example.got != example.expected


def test_memorising_every_example_earns_nothing_and_reveals_nothing(release):
    check = release.assignment.checks["gradient"]
    memory = {case.inputs["X"].tobytes(): case.expected.value for case in check.shown}

    def recall(X, w):
        if X.tobytes() not in memory:
            raise ValueError(f"secret {X}")
        return memory[X.tobytes()]

    verdict = verdict_on(release, "gradient", recall)
    assert verdict.credit == 0
    assert "secret" not in repr(verdict)


def test_wrong_answers_that_behave_alike_share_a_label(release):
    solutions = (lambda X, w: X.T @ X @ w**2, lambda X, w: X.T @ (X @ (w * w)), lambda X, w: w)
    first, same, other = (verdict_on(release, "gradient", each).behaviour for each in solutions)
    assert first == same != other
