import pytest

from graders.verify.assignment import verify_assignment
from tests.courses import write_course

FUNCTION = "f: {ask: Find it., answer: function, points: 1}"
VALUE = "f: {ask: Find it., answer: value, points: 1}"
GRADIENT = "@problem(regression)\ndef f(X, w):\n    return 2 * X.T @ X @ w\n"
SYMMETRIC = """
def symmetric(rng, size):
    B = rng.normal(size=(size + 3, size + 3))
    return dict(A=B + B.T, x=rng.normal(size=size + 3))

@problem(symmetric)
def f(A, x):
    return (A + A.T) @ x
"""
SQUARE = "def square(rng):\n    return dict(X=rng.normal(size=(3, 3)), w=rng.normal(size=3))\n"
SQUARES_ONLY = """
@problem
def f():
    return np.array([[0, 2], [0, 0]])

@f.rules
def _(answer):
    yield not (answer @ answer).any() and answer.any(), "No."
"""
WEAK_RULES = """
@problem(regression, unique=False)
def f(X):
    return np.linalg.qr(X)[0]

@f.rules
def _(answer):
    yield close(answer, answer), "Never said."
"""


def slip(name, code):
    return f"@f.mistake('About {name}.')\ndef {name}(X, w):\n    return {code}\n"


@pytest.fixture
def findings(tmp_path, warm_sandbox):
    def findings(problems, solution):
        reports = verify_assignment(
            write_course(tmp_path, problems, solution), "hw", warm_sandbox, 3
        )
        return "\n".join(finding for report in reports for finding in report.findings)

    return findings


def test_a_sound_problem_is_clean(findings):
    assert findings(FUNCTION, GRADIENT + slip("half", "X.T @ X @ w")) == ""


@pytest.mark.parametrize(
    ("problems", "solution", "said"),
    [
        (FUNCTION, SYMMETRIC, "`A` is always symmetric"),
        (FUNCTION, SYMMETRIC, "`A.T` as `A` changes nothing"),
        (FUNCTION, SQUARE + GRADIENT.replace("regression", "square"), "`X` is always square"),
        (FUNCTION.replace("}", ", tolerance: 0.05}"), GRADIENT, "too loose"),
        (
            FUNCTION.replace("}", ", tolerance: 0.009}"),
            GRADIENT.replace("2 *", "500 *"),
            "`500` as `501` changes the answer, but earns",
        ),
        (FUNCTION.replace("Find it.", "Try 2*X.T@X@w"), GRADIENT, "gives the answer away"),
        (
            VALUE.replace("Find it.", "Near 592.4"),
            "@problem\ndef f():\n    return 592.377",
            "gives the answer away: 592.4",
        ),
        (
            "f: {ask: 'Show that $g = 2 X^\\top X w$', answer: formula, points: 1}",
            '@problem(regression)\ndef f(X, w):\n    return "2 X\'Xw"',
            "gives the answer away",
        ),
        (VALUE, "@problem\ndef f():\n    return [0, 0]", "zeros earns credit"),
        (VALUE.replace("value", "example"), SQUARES_ONLY, "raised ValueError"),
        (FUNCTION, WEAK_RULES, "zeros earns credit"),
        (FUNCTION, GRADIENT + slip("same", "2 * w @ X.T @ X"), "`same` earns full credit"),
        (FUNCTION, GRADIENT + slip("one", "w") + slip("two", "1 * w"), "`two` is taken for `one`"),
        (
            FUNCTION,
            GRADIENT + "@f.alternative\ndef other(w):\n    return w",
            "`other` loses points",
        ),
        (
            VALUE,
            "@problem\ndef f():\n    return 2.5 * bool(__file__)",
            "the solved handout earns 0 of 1",
        ),
        (VALUE, "@problem\ndef f():\n    return 1 / 0", "raised ZeroDivisionError"),
    ],
)
def test_a_planted_fault_is_found(findings, problems, solution, said):
    assert said in findings(problems, solution)
