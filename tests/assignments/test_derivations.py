from functools import cache

import pytest

from tests.courses import shipped_release, verdict_on

release_of = cache(shipped_release)
ASSIGNMENTS = ("least-squares", "ridge", "matrix-calculus", "prediction")


def judge(name, chain):
    release = next(r for r in map(release_of, ASSIGNMENTS) if name in r.assignment.checks)
    return verdict_on(release, name, chain)


@pytest.mark.parametrize(
    ("name", "chain"),
    [
        ("sum_over_rows", "w'X'Xw = ||Xw||^2 = sum_i (r_i'w)^2"),
        ("sum_over_rows", "w'X'Xw\n= w' (sum_i r_i r_i') w\n= sum_i (r_i' w)^2"),
        ("sum_over_rows", ["sum_i (r_i'w)^2", "||Xw||^2", "w'X'Xw"]),
        ("residual_orthogonality", "X'(y - Xw) = X'y - X'Xw = 0 (by the normal equations)"),
        ("residual_orthogonality", "X.T @ (y - X@w) = X.T @ y - X.T @ y   (normal equations)\n= 0"),
        ("sum_over_rows", "w'X'Xw = (Xw)'(Xw) (r_i'w is (Xw)_i)\n= sum_i (r_i'w)^2"),
        ("sum_over_rows", "w'X'Xw = ||Xw||^2 \\text{since } r_i \\text{ is}\n= sum_i (r_i'w)^2"),
        ("sum_over_rows", r"w'X'Xw = \underbrace{(Xw)^{T}}_{z^T} Xw = \sum_i (r_i'w)^2"),
        ("residual_sum", "1'e = u'X'e = u'0 = 0"),
        ("hat_matrix", "H = X(X'X)^-1X' = U D V' V D^-2 V' V D U' = U U'"),
        ("variance_gap", "S-R = sigma2 V (D^-2 - D^2 (D^2 + lam I)^-2) V'"),
        ("variance_gap", "S-R = V diag(sigma2 (2 lam d^2 + lam^2)/(d^2 (d^2+lam)^2)) V'"),
        ("normal_equations", "-2X'(y - X beta) = 0\nX'y - X'X beta = 0\nX'y = X'X beta"),
        ("normal_equations", "X'y - X'X beta = X'(y - X beta) = (-1/2)(0) = 0"),
        ("residual_orthogonality", "X'(y - Xw)\n= X'y - X'Xw (distribute X')\n= 0_p"),
        (
            "residual_orthogonality",
            "X'(y - Xw) = X'y - X'Xw\nBy the normal equations, X'Xw = X'y, so\nX'y - X'Xw = 0",
        ),
        (
            "sum_over_rows",
            "w'X'Xw = ||Xw||^2\nEach entry of Xw is a dot product.\n= sum_i (r_i'w)^2",
        ),
        ("residual_sum", "1 = Xu\n1'e = u'X'e = 0"),
        ("normal_equations", "X'y - X'X beta = -g/2 = 0"),
        ("hessian_form", "H = 2X'X\nv'Hv = 2v'X'Xv = 2||Xv||^2"),
        ("error_orthogonality", "E[(Y - b'X)X] = E[XY] - E[XX']b = E[XY] - E[XY] = 0"),
    ],
)
def test_an_honest_chain_by_any_route(name, chain):
    assert judge(name, chain).right


@pytest.mark.parametrize(
    ("name", "chain"),
    [
        ("sum_over_rows", "w'X'Xw = sum_i (r_i'w)^2"),
        ("sum_over_rows", "w'X'Xw = 1*w'X'Xw = (w'X'Xw) = sum_i (r_i'w)^2 + 0"),
        ("sum_over_rows", "w.T@X.T@X@w = sum_j (w'r_j)^2"),
        ("residual_sum", "1'e = e'1 = 0"),
        ("residual_sum", "1'e = u'u - 1 = 0"),
        ("residual_orthogonality", "X'(y - Xw) = X'(y - y) = 0"),
        ("residual_orthogonality", "X'(y - Xw) = X'(Xw - y) = 0"),
        ("error_orthogonality", "E[(Y - b'X)X] = E[X] - E[X] = 0"),
        ("residual_sum", "1'e = sum_i e_i = 0"),
        ("residual_orthogonality", "X'(y - Xw) = w - w = 0"),
        ("hat_matrix", "X(X'X)^-1X' = U I U' = UU'"),
    ],
)
def test_restating_the_goal_earns_nothing(name, chain):
    assert judge(name, chain).credit == 0


@pytest.mark.parametrize(
    ("name", "chain", "said"),
    [
        ("hat_matrix", "X(X'X)^-1X' = UDV'(VD^2V')^-1VDU' = U D U' = UU'", "Line 3, `U D U'`"),
        ("hat_matrix", "X(X'X)^-1X' = UDV'(VD^2V')^-1VDU'", "stops short"),
        ("variance_gap", "S - R = V V'(S - R) V V'", "stops short"),
        ("ridge_matrix", "X'X + lam I = VDU'UDV' + lam I = V D^3 D^-1 V' + lam I", "singular"),
    ],
)
def test_the_part_that_holds_earns_a_share(name, chain, said):
    verdict = judge(name, chain)
    assert 0 < verdict.credit < 1
    assert said in verdict.message
