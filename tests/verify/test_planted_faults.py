import pytest

from graders.verify.assignment import verify_assignment
from graders.verify.problem import verify_problem
from tests.courses import make_release, write_course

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


def about_uniqueness(folder, returned):
    solution = f"""
    import scipy.linalg
    from numpy.linalg import svd as factorise
    from sklearn.decomposition import PCA

    def upward(vectors):
        return vectors * np.sign(vectors[0])

    def axes(X):
        return factorise(X, full_matrices=False)[2].T

    def qr(X):
        return np.abs(np.linalg.qr(X)[1])

    @problem(regression)
    def f(X):
        return {returned}
    """
    report = verify_problem(make_release(folder, FUNCTION, solution), "f", seeds=1)
    return [finding for finding in report.findings if "not unique" in finding]


@pytest.mark.parametrize(
    "returned",
    [
        "np.linalg.svd(X)[2][0]",
        "np.linalg.svd(X).Vh[1]",
        "X @ axes(X)[:, -1]",
        "np.outer(axes(X)[:, 0], axes(X)[:, 1])",
        "np.linalg.eigh(X.T @ X).eigenvectors[:, -1]",
        "np.linalg.eigvals(X.T @ X).real",
        "np.linalg.qr(X)[0]",
        "np.linalg.qr(X, mode='r')",
        "scipy.linalg.null_space(X.T)",
        "upward(scipy.linalg.null_space(X.T))",
        "scipy.linalg.orth(X)",
        "PCA(2).fit(X).components_",
    ],
)
def test_an_answer_that_is_one_of_many_is_found(tmp_path, returned):
    assert len(about_uniqueness(tmp_path, returned)) == 1


@pytest.mark.parametrize(
    "returned",
    [
        "upward(axes(X))",
        "qr(X)",
        "np.outer(axes(X)[:, 0], axes(X)[:, 0])",
        "np.linalg.svd(X, compute_uv=False)",
        "scipy.linalg.eigh(X.T @ X, eigvals_only=True)",
        "np.sort(np.linalg.eig(X.T @ X)[0].real)",
        "np.abs(scipy.linalg.qr(X, mode='r')[0])",
        "np.linalg.solve(*(lambda Q, R: (R, Q.T))(*np.linalg.qr(X)))",
        "(lambda N: N @ N.T)(scipy.linalg.null_space(X.T))",
    ],
)
def test_an_answer_that_no_choice_of_signs_changes_is_not(tmp_path, returned):
    assert about_uniqueness(tmp_path, returned) == []


def test_a_simulation_that_an_invention_would_pass_is_listed(tmp_path):
    solution = """
    @problem(unique=False)
    def f():
        return np.random.default_rng().normal(5, 1, size=100).mean()

    @f.rules
    def _(answer):
        yield within_chance(answer, 5, 0.1), "Chance would not give this."
    """
    report = verify_problem(make_release(tmp_path, VALUE, solution), "f", seeds=1)
    assert report.findings == []
    assert "a plausible invention passes" in report.survivors[0]
