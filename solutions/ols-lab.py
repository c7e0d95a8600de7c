from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.linalg import cond, inv, norm, solve

from graders.authoring import close, histogram_of, problem, same_columns, unit


def sample(rng):
    n, p = 1000, 10
    X = rng.normal(1, 1, size=(n, p))
    Y = X @ rng.uniform(-3, 3, size=p) + rng.normal(size=n)
    table = pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(p)]).assign(y=Y)
    return dict(table=table.round(4))


# Three ways to one fit


@problem(sample)
def X(table):
    return table.drop(columns="y").to_numpy()


@X.mistake("This still has the response in it.")
def whole_table(table):
    return table.to_numpy()


@X.mistake("This model has no intercept, so leave out the column of ones.", credit=0.5)
def with_ones(table):
    return np.c_[np.ones(len(table)), X(table)]


@problem(sample)
def Y(table):
    return table.y.to_numpy()


@Y.mistake("This is the first feature; the response is the last column.")
def first_column(table):
    return table.x1.to_numpy()


@problem
def gram(X):
    return X.T @ X


@gram.alternative
def by_einsum(X):
    return np.einsum("ij,ik->jk", X, X)


@gram.mistake("The product has a row and a column for each feature; do not average it.", 0.5)
def averaged(X):
    return X.T @ X / len(X)


@problem
def theta_inverse(X, Y):
    return inv(X.T @ X) @ X.T @ Y


@theta_inverse.mistake("`1 / A` and `A ** -1` act on each entry; neither is the matrix inverse.")
def entrywise_inverse(X, Y):
    return (1 / (X.T @ X)) @ X.T @ Y


def mean_squared(X, Y, theta):
    return np.mean((Y - X @ theta) ** 2)


@problem
def loss(X, Y, theta_inverse):
    return mean_squared(X, Y, theta_inverse)


@loss.mistake("This is the sum of squares; the loss is their mean.", credit=0.5)
def total(X, Y, theta_inverse):
    return len(Y) * loss(X, Y, theta_inverse)


@loss.mistake("A column minus a flat vector broadcasts to a matrix. Give both one shape.")
def broadcast(X, Y, theta_inverse):
    # The mean over all pairs (i, j) of (Y_i - fit_j)^2.
    fit = X @ theta_inverse
    return Y.var() + fit.var() + (Y.mean() - fit.mean()) ** 2


def regression(rng, size):
    n, p = size + 6, size + 3
    return dict(A=unit(rng) * rng.normal(size=(n, p)), b=unit(rng) * rng.normal(size=n))


@problem(regression)
def least_squares(A, b):
    return solve(A.T @ A, A.T @ b)


@least_squares.alternative
def by_qr(A, b):
    Q, R = np.linalg.qr(A)
    return solve(R, Q.T @ b)


@least_squares.mistake("`solve` needs a square system: give it the normal equations.")
def not_square(A, b):
    return solve(A, b)


@problem
def theta_solve(X, Y):
    return least_squares(X, Y)


@theta_solve.mistake("This is the right-hand side of the system, not its solution.")
def right_hand_side(X, Y):
    return X.T @ Y


@problem(unique=False)
def gaps(theta_inverse, theta_solve):
    absolute = norm(theta_inverse - theta_solve)
    return absolute, absolute / norm(theta_solve)


@gaps.rules
def _(answer, expected):
    for got, own, word in zip(answer, expected, ("absolute", "relative"), strict=True):
        yield close(got, own, tolerance=5e-3), f"This is not the {word} gap of your two vectors."


@gaps.mistake("These are squared lengths; take the square root.", credit=0.5)
def squared_gaps(theta_inverse, theta_solve):
    return np.square(gaps(theta_inverse, theta_solve))


DEFAULT_INTERCEPT = "scikit-learn fits an intercept unless it is told not to."


@problem
def theta_sklearn(X, Y):
    # The same as LinearRegression(fit_intercept=False).fit(X, Y).coef_, which is slow to import.
    return np.linalg.lstsq(X, Y, rcond=None)[0]


@theta_sklearn.alternative
def with_scikit_learn(X, Y):
    from sklearn.linear_model import LinearRegression

    return LinearRegression(fit_intercept=False).fit(X, Y).coef_


@theta_sklearn.mistake(DEFAULT_INTERCEPT, credit=0.5)
def default_intercept(X, Y):
    return least_squares(X - X.mean(axis=0), Y - Y.mean())


@problem
def loss_sklearn(X, Y, theta_sklearn):
    return mean_squared(X, Y, theta_sklearn)


@loss_sklearn.mistake(DEFAULT_INTERCEPT, credit=0.5)
def loss_with_intercept(X, Y):
    return np.var(Y - X @ default_intercept(X, Y))


@loss_sklearn.mistake("`score` gives $R^2$, not the mean squared loss.")
def score(X, Y, theta_sklearn):
    return 1 - mean_squared(X, Y, theta_sklearn) / Y.var()


# When there is no one fit


def five_people(rng):
    who = rng.permutation([0, 1, 2, 3, rng.integers(4)])
    heights = rng.choice(np.arange(152, 196), size=4, replace=False) / 100
    names, weights = np.array(list("ABCD")), rng.integers(55, 95, size=5)
    return dict(people=pd.DataFrame(dict(name=names[who], height=heights[who], weight=weights)))


@problem(five_people, unique=False)
def design(people):
    return pd.get_dummies(people[["name", "height"]]).to_numpy(float)


@design.rules
def _(answer, expected):
    yield same_columns(answer, expected), "It needs a 0/1 column for each name, and the heights."


@design.alternative
def names_first(people):
    return np.column_stack([*(people.name == name for name in "DCBA"), people.height])


@design.mistake("Keep a column for every name, the first too.")
def first_name_dropped(people):
    return pd.get_dummies(people[["name", "height"]], drop_first=True).to_numpy(float)


def normal_draws(rng):
    return dict(noise=rng.normal(size=(5, 5)).round(3))


@problem(normal_draws, unique=False)
def perturbed(design, noise):
    return design + 1e-15 * noise


NOT_THE_NOISE = "Each entry needs its own entry of `noise`, times `1e-15` (which is not `10e-15`)."


@perturbed.rules
def _(answer, expected):
    # Beside a 1 the noise is rounded to the last bit, but the zeros keep it exactly.
    yield (np.abs(answer - expected) <= np.spacing(np.abs(expected)) + 1e-17).all(), NOT_THE_NOISE


@perturbed.alternative
def by_division(design, noise):
    return noise / 1e15 + design


@perturbed.mistake(NOT_THE_NOISE)
def ten_times(design, noise):
    return design + 10e-15 * noise


@perturbed.mistake("The noise is far too large: the power of ten is negative.")
def positive_power(design, noise):
    return design + 1e15 * noise


def three_matrices(design, noise):
    return [design + size * noise for size in (0, 1e-15, 1e-3)]


@problem(normal_draws, unique=False, finite=False)
def condition_numbers(design, noise):
    return [cond(A) for A in three_matrices(design, noise)]


UPSIDE_DOWN = "A condition number is at least 1: the largest singular value goes on top."
OF_THE_GRAM = "This is for $X^\\top X$, whose condition number is the square of that of $X$."


@condition_numbers.rules
def _(answer, expected):
    singular, third = answer[:2], answer[2]
    yield (answer >= 1).all(), UPSIDE_DOWN
    yield not close(third, expected[2] ** 2, tolerance=5e-3), OF_THE_GRAM
    yield (singular > 1e10).all(), "The first two matrices are nearer to singular than this."
    yield close(third, expected[2], tolerance=5e-3), "The third is not that of your matrix."


@condition_numbers.alternative
def exactly_singular(design, noise):
    return np.inf, *condition_numbers(design, noise)[1:]


@condition_numbers.mistake(UPSIDE_DOWN)
def reciprocals(design, noise):
    return 1 / np.array(condition_numbers(design, noise))


@condition_numbers.mistake(OF_THE_GRAM)
def of_gram_matrices(design, noise):
    return [cond(A.T @ A) for A in three_matrices(design, noise)]


# A large fit


@cache
def large_fit(method):
    # Unlike default_rng, RandomState promises the same draws in every version of NumPy.
    draws = np.random.RandomState(7)
    features = draws.randn(20_000, 200)
    truth = draws.randn(200)
    response = features @ truth + draws.randn(20_000)
    return method(features, response), truth


@problem
def large_errors():
    estimate, truth = large_fit(least_squares)
    return estimate - truth


@large_errors.mistake("An error is estimate minus truth; yours is the reverse.", credit=0.5)
def truth_minus_estimate():
    return -large_errors()


@large_errors.mistake("These are the estimates. Subtract the true coefficients.", credit=0.5)
def estimates():
    return large_fit(least_squares)[0]


@large_errors.mistake("Keep each error's sign.", credit=0.5)
def absolute_errors():
    return np.abs(large_errors())


@large_errors.mistake(DEFAULT_INTERCEPT, credit=0.5)
def errors_with_intercept():
    estimate, truth = large_fit(default_intercept)
    return estimate - truth


@problem(unique=False)
def error_histogram(large_errors):
    _, axes = plt.subplots()
    axes.hist(large_errors, bins="auto")
    axes.set(xlabel="Estimate minus true value", ylabel="Coefficients")
    return axes


@error_histogram.rules
def _(answer, large_errors):
    yield histogram_of(answer, large_errors), "This is not a histogram of your `large_errors`."


def larger(rng):
    more_rows, more_features = rng.choice([3, 4, 5, 6, 7, 10], size=2, replace=False)
    return dict(more_rows=more_rows, more_features=more_features)


@problem(larger)
def step_growth(more_rows, more_features):
    n, p = more_rows, more_features
    return dict(draw=n * p, gram=n * p**2, moment=n * p, solve=p**3, predict=n * p)


@step_growth.mistake(
    "$X^\\top X$ has $p^2$ entries, and each is a sum of $n$ products.", credit=0.5
)
def gram_of_rows(more_rows, more_features):
    return step_growth(more_rows, more_features) | dict(gram=more_rows**2 * more_features)


@step_growth.mistake("Elimination passes over the matrix once for each column.", credit=0.5)
def solve_in_one_pass(more_rows, more_features):
    return step_growth(more_rows, more_features) | dict(solve=more_features**2)


@problem
def dominant_step():
    return "gram"


@dominant_step.mistake("That system is only $p \\times p$, however large $n$ is.")
def the_solve():
    return "solve"


@dominant_step.mistake("It can be slow on a clock, but count operations: it is one for each entry.")
def the_draw():
    return "draw"
