import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from latex2mathml.converter import convert

from graders.checks.base import Known
from graders.checks.definition import Definition
from graders.checks.formula import Formula, FormulaSpec
from graders.checks.instances import Instances
from graders.errors import AuthorError
from graders.portable import wire
from graders.portable.formula import check_formula_form


def model(rng, size):
    n, k = size + 6, size + 3
    X, y, beta = rng.normal(size=(n, k)), rng.normal(size=n), rng.normal(size=k) / 2
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    w = rng.uniform(0.5, 2, n)
    return {
        **{
            "X": X,
            "y": y,
            "beta": beta,
            "U": U,
            "d": d,
            "D": np.diag(d),
            "V": Vt.T,
            "w": w,
            "W": np.diag(w),
            "n": n,
            "k": k,
        },
        **{"A": rng.normal(size=(k, k)), "x": rng.normal(size=k), "a": rng.normal(size=k)},
        **{"b": rng.normal(size=n), "e": rng.normal(size=n), "p": 1 / (1 + np.exp(-X @ beta))},
        **{"lam": rng.uniform(1, 5), "sigma2": rng.uniform(2, 3)},
    }


def formula(reference):
    spec = FormulaSpec(ask="?", answer="formula", points=1)
    return Formula("answer", spec, Definition(reference, model), Instances(model, ("test",)))


OLS = formula(lambda U, D, V, y: "V D^-1 U' y")
VARIANCE = formula(lambda V, D, sigma2: "sigma2 V D^-2 V'")
RIDGE = formula(lambda X, y, lam: "(X'X + lam I)^-1 X'y")
SHRUNK = formula(lambda U, d, V, y, lam: "V diag(d / (d^2 + lam)) U'y")
WEIGHTED = formula(lambda X, W, w, y: "(X'WX)^-1 X'Wy")
LINEAR = formula(lambda a, x: "a")
QUADRATIC = formula(lambda A, x: "(A + A')x")
ONES = formula(lambda b: "sum_i b_i")
SCORE = formula(lambda X, y, beta, p: "X'(y - p)")
HESSIAN = formula(lambda X, p: "-X' diag(p(1 - p)) X")
MLE = formula(lambda e: "e'e/n")


@OLS.definition.mistake("Invert D.", credit=0.5)
def no_inverse():
    return "V D U' y"


@OLS.definition.mistake("Those are the fitted values.")
def fitted():
    return "U U' y"


RIGHT = {
    "ols": (
        OLS,
        "V @ inv(D) @ U.T @ y",
        "VD^-1U'y",
        "V D^{-1} U^T y",
        "VD^{-1}U^Ty",
        "beta_hat = V*D^(-1)*U'*y",
        "V D^-1 U'y = beta_hat",
        r"$\hat{\beta} = \mathbf{V} \mathbf{D}^{-1} U^{\top} y$.",
        "\\hat\beta = V D^{-1} U^\top y",
        "β̂ = V D⁻¹ Uᵀ y",
        "V · D^−1 · U’ · y",
        "V.dot(np.linalg.inv(D)).dot(U.transpose()).dot(y)",
        "np.dot(V, np.linalg.solve(D, U.T @ y))",
        "V %*% solve(D) %*% t(U) %*% y",
        "V @ (1/D) @ U.T @ y",
        "V @ D**-1 @ U.T @ y",
        "V @ (U.T @ y / np.diag(D))",
        "(V / np.diag(D)) @ U.T @ y",
        "(V D^2 V')^-1 V D U' y  # from the normal equations",
        "V D^+ U' y",
        "(U D V')^+ y",
        r"$\hat{\beta}_{OLS} = \mathbf{V}\mathbf{D}^{-1}\mathbf{U}^{T}\mathbf{y}$",
        "y' U D^-1 V'",
        "\n\tV\u00a0D^-1 U'y\r\n",
        "sum_j V[:, j] U[:, j]' y / D_jj",
    ),
    "variance": (
        VARIANCE,
        r"\sigma^2 V D^{-2} V^\top",
        "σ²VD⁻²Vᵀ",
        "sigma**2 * V @ np.linalg.inv(D**2) @ V.T",
        "sigma2 * V @ inv(D * D) @ V.T",
        "Var(beta_hat) = sigma2 * V * D^-2 * V'",
        r"V \frac{\sigma^{2}}{D^2} V'",
        "(sigma V D^-1)(sigma V D^-1)'",
        "sigma2 * tcrossprod(V %*% solve(D))",
        "sigma2 * tcrossprod(V %*% (D %^% -2), V)",
    ),
    "ridge": (
        RIDGE,
        "np.linalg.inv(X.T @ X + lam * np.eye(p)) @ X.T @ y",
        "np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)",
        r"\left(X^\top X + \lambda I_k\right)^{-1} X^\top y",
        "\\left(X^\top X + \\lambda I_{p \times p}\right)^{-1} X^\top y",
        "(XᵀX + λI)⁻¹Xᵀy",
        "[X'X + lambda*I]^-1 X'y",
        "solve(t(X) %*% X + lambda * diag(k)) %*% t(X) %*% y",
        "solve(t(X) %*% X + lambda * diag(p), t(X) %*% y)",
        "X'(XX' + lam I)^-1 y",
        "(X'X + lam I)^-1 X'y where I = the identity matrix",
        "inv(XTX + lamI) XTy",
    ),
    "shrunk": (
        SHRUNK,
        "V @ (d / (d**2 + lam) * (U.T @ y))",
        "(V * (d / (d*d + lam))) @ U.T @ y",
        "V @ ((d / (d**2 + lam))[:, None] * U.T) @ y",
        "V (diag(d)^2 + lam I)^-1 diag(d) U'y",
    ),
    "weighted": (
        WEIGHTED,
        "inv((X.T * w) @ X) @ X.T @ (w * y)",
        "solve(X.T @ (w[:, None] * X), X.T @ np.diag(w) @ y)",
        r"(\sum_{i=1}^n w_i x_i x_i')^{-1} \sum_{i=1}^{n} w_i x_i y_i",
        "(sum_i w_i X_i' X_i)^-1 sum_i w_i X_i' y_i",
    ),
    "linear": (LINEAR, "a", "a'", "a.T"),
    "quadratic": (QUADRATIC, "Ax + A'x", "x'(A + A')", "A @ x + x @ A", "(A + A.T).dot(x)"),
    "ones": (
        ONES,
        "1'b",
        "b'1",
        r"\mathbf{1}^\top b",
        "sum(b)",
        "b.sum()",
        "np.ones(n) @ b",
        "n * mean(b)",
        "Σᵢ bᵢ",
        "∑ b_i",
        "sum(b[i] for i in range(n))",
        "sum([b[i] for i in range(len(b))])",
    ),
    "score": (
        SCORE,
        "X.T @ (y - 1 / (1 + np.exp(-X @ beta)))",
        "X'(y - sigmoid(X beta))",
        r"\sum_i \left(y_i - \frac{e^{x_i'\beta}}{1 + e^{x_i'\beta}}\right) x_i",
        "(y - p) @ X",
    ),
    "hessian": (
        HESSIAN,
        "-X.T @ np.diag(p * (1 - p)) @ X",
        "-(X.T * (p * (1 - p))) @ X",
        "-sum_i p_i (1 - p_i) x_i x_i'",
        "-X' diag(p) (I - diag(p)) X",
        "-X' diag(p_i (1 - p_i)) X",
        "W = diag(p * (1 - p)); H = -X'WX",
        "H = -X'WX, where W = diag(p(1 - p))",
        r"-X^T \text{diag}(p \odot (1 - p)) X",
        "-sum(p[i] * (1 - p[i]) * np.outer(X[i], X[i]) for i in range(n))",
    ),
    "mle": (
        MLE,
        r"\hat\sigma^2 = \frac{1}{n} e^\top e",
        "\frac{e'e}{n}",
        "1/n e'e",
        "e @ e / n",
        "||e||^2 / n",
        r"\frac1n \|e\|_2^2",
        "np.mean(e**2)",
        "(1/n) sum e_i^2",
        "tr(ee')/n",
        "<e, e>/len(e)",
    ),
}


def judge(check, answer):
    """Every answer also shows that the handout agrees, and that its LaTeX can be set."""
    verdict = check.judge(answer, Known())
    public = wire.loads(wire.dumps(check.self_check(Known())))
    assert public.pop("kind") == "formula"
    complaint, latex = check_formula_form(answer, **public)
    assert tuple(latex) == verdict.typeset
    assert complaint in (None, verdict.message) or verdict.mistake
    assert all("\\" not in convert(line) for line in latex)
    return verdict


@pytest.mark.parametrize(
    ("name", "answer"), [(name, text) for name, (_, *texts) in RIGHT.items() for text in texts]
)
def test_right_in_any_spelling(name, answer):
    verdict = judge(RIGHT[name][0], answer)
    assert verdict.right, verdict


@pytest.mark.parametrize(
    ("check", "answer", "said"),
    [
        (OLS, "V' D^-1 U' y", "does not equal"),
        (OLS, "V D^-1 U y", "(3 × 3) cannot be multiplied by $U$ (6 × 3)"),
        (OLS, "(X'X)^-1 X'y", "`X` is not a symbol"),
        (OLS, "V diag(d)^-1 U' y", "`d` is not a symbol"),
        (OLS, "V * inv(D) @ U.T @ y", "entry by entry"),
        (OLS, "V D^-1 U'", "it should be 3 × 1"),
        (OLS, "V D^-1 (U' y", "brackets"),
        (OLS, "V D^-1 U' y +", "cannot be read"),
        (OLS, "-V D^-1 U' y", "sign"),
        (OLS, "V D U'y\nV D^-1 U'y", "Give one formula"),
        (OLS, "...", "No formula"),
        (OLS, np.eye(3), "as text"),
        (OLS, "__import__('os')", "not a symbol"),
        (VARIANCE, "sigma V D^-2 V'", "factor"),
        (VARIANCE, "sigma2^2 V D^-2 V'", "factor"),
        (VARIANCE, "sigma2 D^-2", "does not equal"),
        (RIDGE, "(X'X + lam)^-1 X'y", "needs an `I`"),
        (RIDGE, "X'y / (X'X + lam I)", "Multiply by an inverse"),
        (RIDGE, "(X'X + lam I_n)^-1 X'y", "cannot be added"),
        (RIDGE, "X'(XX')^-1 y", "singular"),
        (QUADRATIC, "2Ax", "does not equal"),
        (ONES, "sum_{i=1}^k b_i", "takes 3 values"),
        (ONES, "b_i", "needs a sum"),
        (MLE, "e'e/(n - k)", ""),
        (MLE, "ee'/n", "should be a number"),
    ],
)
def test_wrong_and_why(check, answer, said):
    verdict = judge(check, answer)
    assert verdict.credit == 0
    assert said in verdict.message


PIECES = [*"UDVyI012i'^-+*/@()[]{}_|,.=", "inv", "diag", "sum_i", "grad_y", "E", r"\frac", "9999"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join))
def test_any_text_gets_a_verdict_and_the_self_check_agrees(text):
    judge(OLS, text)


def test_named_mistakes_in_any_spelling_and_shape():
    verdict = judge(OLS, "V @ D @ U.T @ y")
    assert (verdict.credit, verdict.mistake, verdict.message) == (0.5, "no_inverse", "Invert D.")
    assert judge(OLS, "U(U'y)").mistake == "fitted"


@pytest.mark.parametrize("name", RIGHT)
def test_empty_answers_fail(name):
    check = RIGHT[name][0]
    assert not any(judge(check, answer).credit for _, answer in check.empty_answers(Known()))


def test_mutants_fail():
    credits = [OLS.judge(answer, Known()).credit for _, answer in OLS.mutated_answers(Known())]
    assert credits == [0, 0.5, 0, 0]


def test_handout_holds_no_answer():
    told = OLS.instructions() + OLS.stub() + wire.dumps(OLS.self_check(Known())).decode()
    assert "D^-1" not in told
    assert set(OLS.self_check(Known())["example"]) == {"U", "D", "V", "y", "n", "k"}


@pytest.mark.parametrize(
    "reference",
    [lambda X: "X X", lambda X: "X'y", lambda Z: "Z", lambda X: X.T, lambda X: "(XX')^-1"],
)
def test_authors_fault_is_located(reference):
    with pytest.raises(AuthorError, match=r"test_formula\.py:\d+"):
        formula(reference).prepare(Known())
