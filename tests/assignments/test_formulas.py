from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graders.portable.formula import check_formula_form
from graders.portable.formula.reading import Notation, read
from graders.publish.markup import mathematics
from tests.courses import shipped_release, verdict_on

release_of = cache(shipped_release)

RIGHT = {
    ("ridge", "ols_formula"): [
        "V @ inv(D) @ U.T @ y",
        "V D^-1 U'y",
        "V D^{-1} U^T y",
        "VD⁻¹Uᵀy",
        "V D^{-1} U^\top y",
        "V %*% solve(D) %*% t(U) %*% y",
        "V.dot(np.linalg.inv(D)).dot(U.T).dot(y)",
        "V * D^(-1) * U^T * y",
        "V @ (U.T @ y / np.diag(D))",
        "beta_hat = V D**-1 U’ y.",
        r"$\hat{\beta}_{OLS} = \mathbf{V}\mathbf{D}^{-1}\mathbf{U}^{T}\mathbf{y}$",
        "(U D V')^+ y",
    ],
    ("ridge", "ols_variance_formula"): [
        "σ² V D⁻² Vᵀ",
        r"\sigma^2 V D^{-2} V^T",
        "sigma2*V@inv(D**2)@V.T",
        "Var(beta_hat) = sigma^2 (V D^2 V')^-1",
    ],
    ("matrix-calculus", "quadratic_formula"): ["Ax + A'x", "x'(A + A')", "x @ A + A @ x"],
    ("matrix-calculus", "logit_hessian_formula"): [
        r"-\sum_i \mu_i (1-\mu_i) x_i x_i^\top",
        r"-X^T \text{diag}(\mu \odot (1-\mu)) X",
        "-(X.T * (mu*(1-mu))) @ X",
    ],
    ("matrix-calculus", "variance_mle"): [
        r"\hat\sigma^2 = \frac{e^T e}{n}",
        "||e||^2/n",
        "(1/n) sum_i e_i^2",
        "trace(e e') / n",
    ],
    ("matrix-calculus", "ridge_formula"): [
        "np.linalg.inv(X.T@X + lam*np.eye(X.shape[1])) @ X.T @ y",
        r"(X^T X + \lambda I_p)^{-1} X^T y",
    ],
}


def on_ols(answer):
    return verdict_on(release_of("ridge"), "ols_formula", answer)


@pytest.mark.parametrize(("problem", "text"), [(key, t) for key in RIGHT for t in RIGHT[key]])
def test_any_spelling_is_right_and_is_typeset(problem, text):
    verdict = verdict_on(release_of(problem[0]), problem[1], text)
    assert verdict.right
    assert mathematics(verdict.typeset[0]).startswith("<math")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("V' D^-1 U'y", "does not equal"),
        ("V * inv(D) @ U.T @ y", "entry by entry"),
        ("-V D^-1 U'y", "sign"),
        ("V D^-1 U y", "shapes do not conform"),
        ("y", "it should be"),
        ("(X'X)^-1 X'y", "`X` is not a symbol"),
        ("V (D", "brackets"),
        ("__import__('os').getpid()", ""),
        ("(" * 200 + "y" + ")" * 200, "too"),
        ("V + " * 9000 + "V", "too long"),
        ("sum_i sum_j sum_k sum_l sum_a sum_b sum_c sum_f y_i y_j y_k y_l y_a y_b y_c y_f", "work"),
        (3, "as text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_formula_says_why(text, said):
    verdict = on_ols(text)
    assert verdict.credit == 0
    assert said in verdict.message


PIECES = [*"UDVyI012i'^-+*/@()[]{}_|,.=", "inv", "diag", "sum_i", "grad_y", "E", r"\frac", "9999"]


@given(st.text(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join))
def test_any_text_gets_a_verdict_and_the_self_check_agrees(text):
    release = release_of("ridge")
    public = dict(release.assignment.checks["ols_formula"].self_check({}))
    del public["kind"]
    complaint, _ = check_formula_form(text, **public)
    verdict = on_ols(text)
    assert complaint is None or verdict.message == complaint or verdict.mistake


squares = st.recursive(
    st.sampled_from([("V", "V"), ("D", "D"), ("V'", "V.T"), ("D^-1", "inv(D)")]),
    lambda inner: st.builds(
        lambda a, b, signs: tuple(f"({a[at]}{signs[at]}{b[at]})" for at in (0, 1)),
        inner,
        inner,
        st.sampled_from([(" ", " @ "), (" + ", "+"), (" - 2 ", "-2*")]),
    ),
    max_leaves=5,
)


@given(squares)
def test_textbook_and_numpy_spellings_have_one_value(spellings):
    textbook, numpy = spellings
    check = release_of("ridge").assignment.checks["ols_formula"]
    notation = Notation(check.example)
    values = [read(text, notation).on(notation.matrices) for text in (textbook, numpy)]
    computed = eval(numpy, {**check.example, "inv": np.linalg.inv})
    for value in values:
        np.testing.assert_allclose(value, computed, atol=1e-9 * np.abs(computed).max() + 1e-12)
