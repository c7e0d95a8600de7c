import numpy as np
import pytest
from latex2mathml.converter import convert

from graders.checks.base import Known
from graders.checks.definition import Definition
from graders.checks.derivation import FOR_STAFF, Derivation, DerivationSpec
from graders.checks.instances import Instances
from graders.errors import AuthorError
from graders.portable import wire
from graders.portable.formula import check_derivation_form


def regression(rng, size):
    return design(rng, size, singular=False)


def design(rng, size, singular):
    n, p = size + 6, size + 3
    X, y = rng.normal(size=(n, p)), rng.normal(size=n)
    X[:, 0] = X[:, 1] if singular else 1
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    fit = np.linalg.lstsq(X, y)[0]
    return {
        **{
            "X": X,
            "r": X,
            "y": y,
            "Y": y,
            "U": U,
            "d": d,
            "D": np.diag(d),
            "V": Vt.T,
            "n": n,
            "p": p,
            "w_star": fit,
            "b": fit,
        },
        **{
            "w": rng.normal(size=p),
            "v": rng.normal(size=p),
            "x": rng.normal(size=p),
            "u": np.eye(p)[0],
        },
        **{"A": rng.normal(size=(p, p)), "lam": rng.uniform(1, 5), "sigma2": rng.uniform(2, 3)},
    }


def singular(rng, size):
    return design(rng, size, singular=True)


def in_dollars(rng, size):
    instance = regression(rng, size)
    return {"X": instance["X"] * 1e4, "y": instance["y"] * 1e5, "w_star": instance["b"] * 10}


def derivation(reference, generator=regression, **more):
    spec = DerivationSpec(ask="?", answer="derivation", points=1, **more)
    return Derivation("chain", spec, Definition(reference), Instances(generator, ("test",)))


GAP = "sigma2 (X'X)^-1 - sigma2 (X'X + lam I)^-1 X'X (X'X + lam I)^-1"
CHECKS = {
    "rows": derivation(lambda X, r, w: "w'X'Xw = (Xw)'(Xw) = sum_i (r_i'w)^2"),
    "row gradient": derivation(
        lambda X, r, w: "2X'Xw = 2 (sum_i r_i r_i') w = sum_i 2 (r_i'w) r_i"
    ),
    "normal": derivation(lambda X, y, w_star: "X'(y - X w_star) = X'y - X'X w_star = 0"),
    "dollars": derivation(
        lambda X, y, w_star: "X'(y - X w_star) = X'y - X'X w_star = 0", in_dollars
    ),
    "sum zero": derivation(lambda X, y, b, u: "1'(y - Xb) = (Xu)'(y - Xb) = u'(X'y - X'Xb) = 0"),
    "shift": derivation(
        lambda X, U, D, V, lam: [
            "X'X + lam I",
            "V D U'U D V' + lam I",
            "V D^2 V' + lam V V'",
            "V (D^2 + lam I) V'",
        ],
        singular,
        milestones=[{"say": "Put in the SVD", "uses": ["V"], "without": ["X"]}],
    ),
    "gap": derivation(
        lambda X, U, D, d, V, lam, sigma2: [
            GAP,
            "sigma2 V D^-2 V' - sigma2 V (D^2 + lam I)^-2 D^2 V'",
            "sigma2 V diag(1/d^2 - d^2/(d^2 + lam)^2) V'",
        ],
        ends_in=["V", "D", "d", "lam", "sigma2"],
        form="V diag(...) V'",
    ),
    "hat": derivation(lambda X, U, D, V: "X(X'X)^-1X' = UDV' (V D^2 V')^-1 VDU' = UU'"),
    "orthonormal": derivation(lambda X, U, D, V: "U'U = D^-1 V'X'X V D^-1 = I"),
    "quadratic": derivation(
        lambda A, x: "grad_x x'Ax = grad_x sum_i sum_j A_ij x_i x_j = Ax + A'x = (A + A')x"
    ),
    "error": derivation(
        lambda X, y, w: "grad_w ||y - Xw||^2 = grad_w (y'y - 2w'X'y + w'X'Xw) = 2X'Xw - 2X'y"
    ),
    "hessian": derivation(lambda X, y, w: "hess_w ||y - Xw||^2 = grad_w (2X'Xw - 2X'y) = 2X'X"),
    "definite": derivation(lambda X, v: "v'X'Xv = (Xv)'(Xv) = ||Xv||^2"),
    "predictor": derivation(
        lambda X, Y, b: "E[(Y - b'X)X] = E[XY] - E[XX']b = 0", random=["X", "Y"]
    ),
    "variance": derivation(
        lambda X, Y, b: (
            """E[Y^2]
            = E[(b'X)^2] + 2 b'E[X(Y - b'X)] + E[(Y - b'X)^2]
            = E[(b'X)^2] + E[(Y - b'X)^2]"""
        ),
        random=["X", "Y"],
    ),
}


ALTERNATIVES = {
    "rows": lambda: (
        "w'X'Xw = ||Xw||^2 = sum_i (Xw)_i^2 = w'(sum_i r_i r_i')w = sum_i w'r_i r_i'w"
        " = sum_i (r_i'w)^2"
    ),
    "normal": lambda: "X'(y - X w_star) = X'y - X'y = 0",
    "dollars": lambda: "X'(y - X w_star) = X'y - X'y = 0",
    "shift": lambda: "X'X + lam I = V D^2 V' + lam I = V (D^2 + lam I) V'",
    "error": lambda: "grad_w ||y - Xw||^2 = -2X'(y - Xw) = 2X'Xw - 2X'y",
}
for name, alternative in ALTERNATIVES.items():
    CHECKS[name].definition.alternative(alternative)


@CHECKS["shift"].definition.mistake("D appears twice.", credit=0.25)
def one_d():
    return "X'X + lam I = V D V' + lam V V' = V (D + lam I) V'"


def judge(name, answer):
    """Every answer also shows that the handout agrees, and that its LaTeX can be set."""
    verdict = CHECKS[name].judge(answer, Known())
    public = wire.loads(wire.dumps(CHECKS[name].self_check(Known())))
    assert public.pop("kind") == "derivation"
    complaint, latex = check_derivation_form(answer, **public)
    assert tuple(latex) == verdict.typeset
    if verdict.credit is not None:
        assert complaint in (None, verdict.message) or "does not follow" in verdict.message
    assert all("\\" not in convert(line) for line in latex)
    return verdict


@pytest.mark.parametrize("name", CHECKS)
def test_model_passes_and_no_work_fails(name):
    check = CHECKS[name]
    assert judge(name, check.answer_of(check.definition.reference, Known())).right
    stub = check.stub().split('"""')[1]
    for description, answer in [*check.empty_answers(Known()), ("stub", stub)]:
        assert judge(name, answer).credit == 0, description


@pytest.mark.parametrize("name", ["dollars", "error", "predictor"])
def test_mutants_fail(name):
    verdicts = [judge(name, answer) for _, answer in CHECKS[name].mutated_answers(Known())]
    assert verdicts
    assert not any(verdict.right for verdict in verdicts)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("rows", "w'X'Xw = ||Xw||^2 = sum (w'r_i)^2"),
        (
            "rows",
            ["w.T @ X.T @ X @ w", "(X @ w) @ (X @ w)", "sum((r[i] @ w)**2 for i in range(n))"],
        ),
        ("rows", r"\sum_{i=1}^n (r_i^\top w)^2 = \sum_i w' r_i r_i' w = w^\top X^\top X w"),
        ("rows", "= sum_i (Xw)_i^2\n= sum_i (r_i · w)^2"),
        ("rows", "1. w'X'Xw\n2. w'(sum_i r_i r_i')w\n3. sum_i (r_i w)^2"),
        ("rows", "Let z = Xw, so z_i = r_i'w.\nw'X'Xw = z·z = sum_i (r_i'w)^2"),
        ("rows", "w'X'Xw = (Xw)'Xw -- transpose it\n= ||Xw||^2 // length\n= sum_i (r_i'w)^2"),
        ("normal", "X'X w_star = X'y\nSubtracting, X'y - X'X w_star = 0."),
        ("predictor", "(Y - b'X)X = XY - XX'b\nE[(Y - b'X)X] = E[XY] - E[XX']b = 0"),
        ("rows", "Xw = t\nw'X'Xw = t't = sum_i (r_i'w)^2"),
        ("rows", "w'X'Xw = ||Xw||^2  # a length; entries come next\n= sum_i (r_i'w)^2"),
        ("rows", "w'X'Xw = ||Xw||^2\nX'X = sum_i r_i r_i'\n= sum_i (r_i'w)^2"),
        ("normal", "e = y - X w_star\nX'e = X'y - X'X w_star = 0"),
        ("shift", "U'U = I and VV' = I, X = UDV'\nX'X + lam I = VDDV' + lam I = V(DD + lam I)V'"),
        ("shift", "lam I = V (lam I) V'\nX'X + lam I = VDDV' + lam VV' = V(DD + lam I)V'"),
        ("normal", "X'(y - Xw*) = X'y - X'y = 0"),
        ("normal", "X'Xw^* = X'y  =>  X'y - X'Xw^* = 0  =>  X'(y - Xw^*) = 0"),
        ("normal", "X'(y - X(X'X)^-1X'y)\nX'y - X'X(X'X)^-1X'y\n0"),
        ("dollars", "X'(y - X(X'X)^-1X'y)\nX'y - X'X(X'X)^-1X'y\n0"),
        ("sum zero", "sum_i (y_i - x_i'b) = u'X'(y - Xb) = 0"),
        ("shift", "X'X + λI = VD²V' + λI = V(λI + D'D)V'"),
        (
            "shift",
            "V(D^2 + lam I)V' =\nV D^2 V' + lam V V' =\n(UDV')'(UDV') + lam I =\nX'X + lam I",
        ),
        ("shift", "U'U = I\nX'X + lam I = VDU'UDV'\n + lam I (since X = UDV')\n= V(DD + lam I)V'"),
        (
            "shift",
            r"""\begin{align*} X^\top X + \lambda I &= V D^2 V^\top + \lambda V V^\top
            \quad \text{by the SVD} \\ &= V (D^2 + \lambda I) V^\top. \end{align*}""",
        ),
        ("gap", f"Var(OLS) - Var(ridge) = {GAP} = V (sigma2 (D^-2 - D^2 (D^2 + lam I)^-2)) V'"),
        ("gap", [GAP, "sigma2 * V @ np.diag((2*lam*d**2 + lam**2) / (d*(d**2+lam))**2) @ V.T"]),
        ("gap", [GAP, "sigma2 V diag(1/d_j^2 - d_j^2/(d_j^2 + lam)^2) V'"]),
        ("hat", "H = X(X'X)^-1X' = (UDV') inv(VDDV') VDU' = U U'"),
        ("hat", "UU' = UDV' (V D² V')⁻¹ VDU' = X(X'X)^-1X' = H"),
        ("error", r"\nabla_w (y - Xw)'(y - Xw) = -2X'(y - Xw) = 2(X'Xw - X'y)"),
        ("error", "d/dw ||y - Xw||^2 = ∇(y·y - 2y'Xw + w'X'Xw) = -2X'y + 2X'Xw"),
        ("error", r"\frac{\partial}{\partial w} ||y - Xw||^2 = 2X'(Xw - y) = -2X'y + 2X'Xw"),
        ("definite", "v'X'Xv = <Xv, Xv> = norm(Xv)^2 >= 0"),
        ("predictor", r"\mathbb{E}[XY - XX'b] = 0"),
    ],
)
def test_honest_chains_earn_everything(name, answer):
    verdict = judge(name, answer)
    assert verdict.right, verdict


@pytest.mark.parametrize(
    "padding",
    [
        "1*X'X + lam I + 0",
        "((X')(X)) + (lam)(I)",
        "X.T @ X + np.eye(p) * lam",
        "lam I + X'''X",
        "I X' I X + lam I I + 0 X'X",
        "2 (X'X + lam I) / 2",
        "V (lam I + D D) V'",
        "V (D^2 + lam I + I - I) V'",
        "(V (D^2 + lam I) V')'",
        "inv(inv(V (D**2 + lam I)^1 V'))",
        "--V (D'D + lam I) V' lam / lam",
    ],
)
def test_padding_is_no_step(padding):
    verdict = judge("shift", ["X'X + lam I", padding, padding, "V(D^2 + lam I)V'"])
    assert verdict.credit == 0
    assert "restates" in verdict.message


@pytest.mark.parametrize(
    ("name", "answer", "credit", "said"),
    [
        ("rows", "w'X'Xw = sum_i (w'r_i)^2 = sum_j (r_j'w)(r_j'w)", 0, "restates"),
        ("rows", "w'X'Xw = ||Xw||^2 = sum_i r_i'w = 0", 0.5, "Line 3, `sum_i r_i'w`, does not"),
        ("rows", "w'X'Xw = ||Xw|| = (Xw)'(Xw) = sum_i (r_i'w)^2", 0, "Line 2"),
        ("rows", "w'X'Xw = ||Xw||^2 = (Xw)(Xw)'", 0.5, "should be a number"),
        ("rows", "w'X'Xw = ||Xw||^2", 0.5, "stops short"),
        ("rows", "sum_i (r_i'w)^2 = ||Xw||^2", 0.5, "stops short"),
        ("normal", "X'(y - X w_star) = X'y + X'X w_star = 0", 0, "Line 2"),
        ("normal", "X'X w_star = 2X'y\nX'y - X'X w_star = 0", 0, "Line 2"),
        ("normal", "X'y = X'y\nX'(y - X w_star) = 0", 0, "restates"),
        ("normal", "X'y = 0\nX'(y - X w_star) = X'y - X'X w_star = 0", 0, "Line 2"),
        ("rows", "||Xw|| = w'X'Xw = (Xw)'(Xw) = sum_i (r_i'w)^2", 0, "Line 2"),
        ("rows", "w'X'Xw = no idea", 0, ""),
        ("rows", "w'X'Xw = 2||Xw||^2 = $?! = sum_i (r_i'w)^2", 0, "Line 2"),
        ("rows", "z = 2Xw\nw'X'Xw = z'z = sum_i (r_i'w)^2", 0, "Line 3"),
        ("rows", "w'X'Xw = ||Xw||^2 = tr(w'X'Xw) = (X'Xw)'w", 0.5, "stops short"),
        ("shift", "X'X + lam I = X'X (X'X)^-1 X'X + lam I", 0, "singular"),
        ("shift", "X'X + lam I = VDV' + lam I", 0.25, "D appears twice"),
        ("gap", [GAP, "sigma2 V D^-2 V' - sigma2 V D^2 (D^2 + lam I)^-2 V'"], 1 / 3, "stops short"),
        ("predictor", "E[(Y - b'X)X] = E[X] E[Y] - E[XX']b = 0", 0, "Line 2"),
        ("predictor", "E[(Y - b'X)X] = XY - E[XX']b = 0", 0, "is random"),
    ],
)
def test_credit_for_the_part_that_holds(name, answer, credit, said):
    verdict = judge(name, answer)
    assert said in verdict.message
    assert verdict.credit == pytest.approx(credit)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("row gradient", "2X'Xw = 2 sum_i (Xw)_i r_i = 2 sum_i r_i (w'r_i)"),
        ("definite", "v'X'Xv = sum_i (Xv)_i^2 = norm(Xv)^2"),
        ("definite", "v'X'Xv = sum_i (Xv)_i^2 = 0"),
        ("normal", "X'y = X'X w_star\nX'(y - X w_star) = 0"),
        ("shift", "X'X + lam I = X'X + lam V V' = V(D^2 + lam I)V'"),
        ("rows", "w'X'Xw = ||Xw||^2 = (r_1'w)^2 + ... + (r_n'w)^2 = sum_i (r_i'w)^2"),
        ("rows", "w'X'Xw = z'z, where z = Xw\n= sum_i (r_i'w)^2"),
        ("rows", "(Xw)_i = r_i'w\nw'X'Xw = sum_i (r_i'w)^2"),
        ("predictor", "E[(Y - b'X)X] = Exy - Exx b = 0"),
        ("gap", [GAP, f"V (V' ({GAP}) V) V'"]),
    ],
)
def test_true_steps_on_no_known_route_await_staff(name, answer):
    verdict = judge(name, answer)
    assert verdict.credit is None
    assert verdict.message.endswith(FOR_STAFF)


@pytest.mark.parametrize("name", CHECKS)
@pytest.mark.parametrize(
    "idle", ["exp(0) ({0})", "({0}) / 3 + sqrt(4) ({0}) / 3", "({0}) + ({0}) - ({0})"]
)
def test_an_idle_rewrite_of_either_end_earns_nothing(name, idle):
    task = CHECKS[name].self_check(Known())["task"]
    ends = [end for end in (task["start"], task["goal"]) if end]
    for end in ends:
        assert not judge(name, [ends[0], idle.format(end), *ends[1:]]).credit


def test_a_hidden_goal_that_the_start_already_meets_needs_a_known_step():
    check = derivation(lambda A, x: "(A + A')x = Ax + A'x", ends_in=["A", "x"])
    assert check.judge("(A + A')x = exp(0) (A + A')x", Known()).credit is None
    assert check.judge("(A + A')x = A'x + Ax", Known()).right


@pytest.mark.parametrize(("name", "secret"), [("shift", "V V'"), ("gap", "d^2"), ("gap", "D^-2")])
def test_handout_holds_no_middle_line_or_hidden_goal(name, secret):
    check = CHECKS[name]
    told = [check.instructions(), check.stub(), str(check.self_check(Known()))]
    assert secret not in "".join(told)


def test_milestones_are_told():
    assert "Put in the SVD (a line with `V` and without `X`)" in CHECKS["shift"].instructions()


@pytest.mark.parametrize(
    "reference",
    [
        lambda X, v: "v'X'Xv = ||Xv||^2",
        lambda X, v: "v'X'Xv = ||Xv|| = ||Xv||^2",
        lambda X, v: "v'XXv = ||Xv||^2",
        lambda X, v: None,
    ],
)
def test_authors_fault_is_located(reference):
    with pytest.raises(AuthorError, match=r"test_derivation\.py:\d+"):
        derivation(reference).prepare(Known())
