from functools import cache
from pathlib import Path

import pytest
import yaml

from tests.courses import notebook, shipped_release, verdict_on

release_of = cache(shipped_release)
ASSIGNMENTS = ("least-squares", "ridge", "matrix-calculus", "prediction")
CHAINS = yaml.safe_load(Path(__file__).with_name("chains.yaml").read_text(encoding="utf-8"))


def judge(name, chain):
    release = next(r for r in map(release_of, ASSIGNMENTS) if name in r.assignment.checks)
    return verdict_on(release, name, chain)


def chains(kind):
    return [(name, chain) for name, listed in CHAINS[kind].items() for chain in listed]


def test_every_derivation_has_chains_here_and_named_mistakes():
    checks = [c for name in ASSIGNMENTS for c in release_of(name).assignment.checks.values()]
    shipped = {check.name: check for check in checks if check.spec.answer == "derivation"}
    assert set(shipped) == set(CHAINS["honest"]) == set(CHAINS["idle"])
    assert all(check.definition.mistakes for check in shipped.values())


@pytest.mark.parametrize(("name", "chain"), chains("honest"))
def test_an_honest_chain_earns_everything(name, chain):
    assert judge(name, chain).right


@pytest.mark.parametrize(("name", "chain"), chains("unusual"))
def test_an_unusual_route_awaits_staff(name, chain):
    assert judge(name, chain).credit is None


@pytest.mark.parametrize(("name", "chain"), chains("idle"))
def test_idle_rewriting_earns_nothing(name, chain):
    assert not judge(name, chain).credit


@pytest.mark.parametrize(
    ("name", "chain", "said"),
    [
        ("hat_matrix", "X(X'X)^-1X' = UDV'(VD^2V')^-1VDU' = U D U' = UU'", "holds $D$ twice"),
        ("hat_matrix", "X(X'X)^-1X' = UDV'(VD^2V')^-1VDU'", "stops short"),
        ("ridge_matrix", "X'X + lam I = VDU'UDV' + lam I = V D^3 D^-1 V' + lam I", "singular"),
        ("gradient_over_rows", "g = 2X'Xw = sum_i 2 (r_i'w) r_i", "where the sum comes from"),
    ],
)
def test_the_part_that_holds_earns_a_share(name, chain, said):
    verdict = judge(name, chain)
    assert 0 < verdict.credit < 1
    assert said in verdict.message


def test_staff_are_shown_a_chain_that_awaits_them(grade):
    release, chain = release_of("ridge"), CHAINS["unusual"]["hat_matrix"][0]
    problem = grade(release, notebook(f"hat_matrix = {chain!r}")).problems["hat_matrix"]
    assert (problem.score, problem.written.strip()) == (None, chain)
    assert sum(problem.rubric.values()) == problem.points


@pytest.mark.parametrize("answer", ["[1]", "['X', None]", "'X' * 30_000", "{'X': 1}", "len"])
def test_what_is_no_chain_of_text_is_graded_and_earns_nothing(grade, answer):
    result = grade(release_of("ridge"), notebook(f"hat_matrix = {answer}"))
    assert (result.status, result.total) == ("graded", 0)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("normal_equations", "X'y - X'X beta = X'(y - X beta) = 7g = 0"),
        ("error_orthogonality", "E[(Y - b'X) X] = E[YX] - E[b'X X] = 0"),
        ("hat_matrix", "X(X'X)^-1X' = UDV' ((UDV')'(UDV'))^-1 (UDV')' = UU'"),
        ("ols_formula", "((UDV')'(UDV'))^-1 (UDV')'y"),
    ],
)
def test_true_work_that_skips_the_argument_earns_nothing_by_itself(name, answer):
    assert not judge(name, answer).credit


@pytest.mark.parametrize(
    ("line", "is_true"),
    [
        ("v' hess_beta(||y - X beta||^2) v", True),
        ("v' ∇²_β ||y - X beta||^2 v", True),
        ("v' grad_beta(2 X'X beta - 2 X'y) v", True),
        ("grad_beta(2 v'X'X beta)' v", True),
        ("v' grad_beta(X'X beta - X'y) v", False),
    ],
)
def test_a_derivative_may_be_one_factor_of_a_product(line, is_true):
    verdict = judge("hessian_form", f"v'Hv = {line} = 2 v'X'Xv = 2 ||Xv||^2")
    assert verdict.credit == is_true


@pytest.mark.parametrize("ending", ["\nas required.", ", as desired", "\nDone!", "\nQED"])
def test_a_closing_remark_costs_nothing(ending):
    assert judge("hat_matrix", CHAINS["honest"]["hat_matrix"][0] + ending).right
