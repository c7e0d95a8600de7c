"""Right methods pass and the named mistakes fail, over 200 seeds and units from 1e-6 to 1e6."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge

from graders.checks.case import Case
from graders.checks.definition import call_by_name
from graders.checks.tolerance import Standard
from graders.errors import AuthorError
from graders.portable.plain import to_plain
from tests.courses import shipped_release

# Each gives the matrix that takes y to the coefficients.
SOLVERS = {
    "inv": lambda X: np.linalg.inv(X.T @ X) @ X.T,
    "solve": lambda X: np.linalg.solve(X.T @ X, X.T),
    "qr": lambda X: np.linalg.solve(np.linalg.qr(X)[1], np.linalg.qr(X)[0].T),
    "svd": np.linalg.pinv,
}


def gradients(X, w, **_):
    R, (_, d, Vt) = np.linalg.qr(X)[1], np.linalg.svd(X)
    yield from (2 * X.T @ (X @ w), 2 * R.T @ R @ w, 2 * Vt.T @ (d**2 * (Vt @ w)))


def residuals(X, y, **_):
    A = np.c_[X, np.ones(len(y))]
    yield from (y - A @ solver(A) @ y for solver in SOLVERS.values())
    yield y - LinearRegression().fit(X, y).predict(X)


def variances(X, lam, sigma2, **_):
    n, p = X.shape
    maps = [solver(np.r_[X, np.sqrt(lam) * np.eye(p)])[:, :n] for solver in SOLVERS.values()]
    maps.append(Ridge(lam, fit_intercept=False).fit(X, np.eye(n)).coef_.T)
    yield from (sigma2 * A @ A.T for A in maps)


def instance(seed):
    rng = np.random.default_rng(seed)
    n, p = seed % 9 + 6, seed % 9 + 3
    x_unit, y_unit = 10.0 ** (seed % 13 - 6), 10.0 ** rng.integers(-6, 7)
    return {
        "X": x_unit * rng.normal(1, 1, size=(n, p)),
        "y": y_unit * rng.normal(2, 1, size=n),
        "w": rng.normal(size=p),
        "lam": n * x_unit**2 * rng.uniform(0.2, 1.2),
        "sigma2": y_unit**2,
    }


@pytest.mark.parametrize(
    ("assignment", "name", "solutions"),
    [
        ("least-squares", "gradient", gradients),
        ("least-squares", "residuals", residuals),
        ("ridge", "ridge_variance", variances),
    ],
)
def test_every_seed_and_unit(assignment, name, solutions):
    definition = shipped_release(assignment).assignment.checks[name].definition
    for seed in range(200):
        inputs = instance(seed)
        case = Case.build(definition, inputs, Standard())
        for method, answer in enumerate(solutions(**inputs)):
            assert case.assess(to_plain(answer)).right, (seed, method)
        for mistake in definition.mistakes:
            try:
                answer = call_by_name(mistake.function, inputs)
            except AuthorError:
                continue
            assert not case.assess(to_plain(answer)).right, (seed, mistake.name)
