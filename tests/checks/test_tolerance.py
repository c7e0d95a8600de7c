import json
from pathlib import Path

import numpy as np
import pytest

from graders.checks.instances import IllConditionedError
from graders.checks.tolerance import Standard, measure
from graders.verify.problem import verify_problem
from tests.courses import make_release, verdict_on


def nist(name):
    dataset = json.loads((Path(__file__).parent / "nist" / f"{name}.json").read_text())
    rows, certified = np.array(dataset["rows"]), np.array(dataset["certified"])
    y, x = rows[:, 0], rows[:, 1:]
    if name == "Longley":
        return np.c_[np.ones(len(y)), x], y, certified
    return np.vander(x[:, 0], len(certified), increasing=True), y, certified


def by_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


def by_scaled_svd(X, y):
    lengths = np.linalg.norm(X, axis=0)
    return np.linalg.lstsq(X / lengths, y)[0] / lengths


@pytest.mark.parametrize("name", ["Norris", "Pontius", "Longley"])
def test_nist_certified_values_pass_and_a_wrong_fourth_digit_fails(name):
    X, y, certified = nist(name)
    expected = measure(
        lambda given: by_scaled_svd(**given), {"X": X, "y": y}, Standard(may_round=True)
    )
    assert expected.distance(certified) <= 1
    assert expected.distance(by_qr(X, y)) <= 1
    for at, weight in enumerate(certified):
        for step in (-1, 1):
            wrong = certified.copy()
            wrong[at] += step * 10 ** (np.floor(np.log10(abs(weight))) - 3)
            assert expected.distance(wrong) > 1


@pytest.mark.parametrize(
    "solver", ["np.linalg.lstsq(X, y)[0]", "np.linalg.inv(X.T @ X) @ X.T @ y", "by_qr(X, y)"]
)
def test_verify_finds_filip_too_ill_conditioned(tmp_path, solver):
    solution = f"""
    from tests.checks.test_tolerance import by_qr, nist
    def filip(rng):
        X, y, _ = nist("Filip")
        return dict(X=X, y=y)
    @problem(filip)
    def weights(X, y):
        return {solver}
    """
    release = make_release(tmp_path, "weights: {ask: Fit., answer: function, points: 1}", solution)
    assert "too ill-conditioned to grade" in verify_problem(release, "weights", 1).findings[0]


def test_a_structural_zero_has_room_for_rounding():
    expected = measure(lambda given: np.diag(given["d"]), {"d": np.array([1e5, 2e5])})
    assert expected.distance(np.array([[1e5, 3e-10], [-1e-10, 2e5]])) <= 1
    assert expected.distance(np.array([[1e5, 0.01], [0, 2e5]])) > 1


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_an_answer_that_is_all_zero_but_for_rounding(unit):
    rng = np.random.default_rng(0)
    given = {"X": unit * rng.normal(size=(9, 3)), "y": unit * rng.normal(size=9)}
    expected = measure(lambda g: g["X"].T @ (g["y"] - g["X"] @ by_qr(**g)), given)
    assert expected.distance(np.zeros(3)) <= 1
    assert expected.distance(given["X"].T @ given["y"]) > 1


def test_a_tiny_answer_is_not_taken_for_zero():
    expected = measure(lambda given: given["x"] ** 3, {"x": np.array([1e-6, 2e-6])})
    assert expected.distance(np.zeros(2)) > 1


def test_a_tiny_entry_beside_a_large_one_is_still_checked():
    expected = measure(lambda given: (given["F"], np.exp(-0.58 * given["F"])), {"F": 45.2})
    F, p = expected.value
    assert expected.distance([F, p * (1 + 1e-7)]) <= 1
    assert min(expected.distance([F, wrong]) for wrong in (p / 2, 0, 1e-8)) > 1


@pytest.mark.parametrize("counts", [np.array([40.0, 60.0]), np.array([40, 60])])
@pytest.mark.parametrize("beside", [1, 1e6])
def test_an_entry_too_faint_to_check_is_never_left_unchecked(counts, beside):
    with pytest.raises(IllConditionedError, match="is 4e-44, too near zero"):
        measure(lambda given: (beside, np.exp(-given["counts"].sum())), {"counts": counts})


def test_rounding_noise_from_whole_numbers_is_not_a_faint_entry():
    def scaled_residuals(given):
        X = given["X"]
        return given["s"] * np.r_[1, X[:, 0] - X @ by_qr(X, X[:, 0])]

    expected = measure(scaled_residuals, {"X": np.array([[1, 7], [3, 2], [5, 9]]), "s": 0.3})
    assert expected.value[1:].any()
    assert expected.distance(np.array([0.3, 0, 0, 0])) <= 1


def test_instances_are_drawn_until_their_p_values_can_be_checked(tmp_path):
    from scipy.stats import norm

    solution = """
    from scipy.stats import norm
    @problem(lambda rng: dict(z=rng.uniform(1, 30)))
    def z_test(z):
        return z, 2 * norm.sf(z)
    """
    release = make_release(tmp_path, "z_test: {ask: Test., answer: function, points: 1}", solution)
    assert verdict_on(release, "z_test", lambda z: (z, 2 * (1 - norm.cdf(z)))).right
    for case in release.assignment.checks["z_test"].scored:
        z, p = case.expected.value
        assert not case.assess([z, p / 2]).right


@pytest.mark.parametrize("z", np.linspace(5, 7.8, 15))
def test_a_lone_p_value_may_be_found_as_one_minus_the_cdf(z):
    from scipy.stats import norm

    expected = measure(lambda given: 2 * norm.sf(given["z"]), {"z": float(z)})
    assert expected.distance(2 * (1 - norm.cdf(z))) <= 1
    for wrong in (0.0, 1 - norm.cdf(z), 2.02 * norm.sf(z)):
        assert expected.distance(wrong) > 1


def test_inverting_a_singular_matrix_cannot_be_graded():
    A = np.array([[1.0, 2.0], [2.0, 4.0 + 1e-15]])
    with pytest.raises(IllConditionedError):
        measure(lambda given: np.linalg.inv(given["A"]), {"A": A})
