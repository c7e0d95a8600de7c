from time import perf_counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.linalg import cond, inv, norm, solve

from graders.authoring import close, histogram_of, problem, same_columns, unit, within_chance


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


def scikit_learn(X, Y, fit_intercept):
    from sklearn.linear_model import LinearRegression

    return LinearRegression(fit_intercept=fit_intercept).fit(X, Y)


DEFAULT_INTERCEPT = "scikit-learn fits an intercept unless it is told not to."


@problem
def theta_sklearn(X, Y):
    return scikit_learn(X, Y, fit_intercept=False).coef_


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


@problem(unique=False)
def perturbed(design):
    return design + 1e-15 * np.random.default_rng().normal(size=design.shape)


@perturbed.rules
def _(answer, design):
    noise = answer - design
    yield np.abs(noise).max() < 1e-14, "This is not within about 1e-15 of your `design`."
    yield np.abs(noise).max() > 1e-16, "This is your `design` with too little noise, or none."
    # Beside a 1 the noise is rounded, but the zeros keep it exactly.
    yield len(set(noise[design == 0])) > 5, "Each entry needs a random number of its own."


@perturbed.mistake("Each entry needs a random number of its own.")
def shifted(design):
    return design + 1e-15


@problem(unique=False, finite=False)
def condition_numbers(design, perturbed):
    return cond(design), cond(perturbed)


@condition_numbers.rules
def _(answer):
    yield (answer > 1e10).all(), "At least one is too small for a matrix this close to singular."


@condition_numbers.alternative
def exactly_singular(perturbed):
    return np.inf, cond(perturbed)


# A large fit


@problem(unique=False)
def large_errors():
    n, p, rng = 20_000, 200, np.random.default_rng()
    A, theta = rng.normal(size=(n, p)), rng.normal(size=p)
    return least_squares(A, A @ theta + rng.normal(size=n)) - theta


@large_errors.rules
def _(answer):
    # Each error is close to normal, with variance 1 / (n - p - 1).
    z, p = answer * np.sqrt(19_799), 200
    yield within_chance(z.std(), 1, 1.1 / np.sqrt(2 * p)), "These errors have the wrong spread."
    yield within_chance(z.mean(), 0, 1.1 / np.sqrt(p)), "These errors are not centred on zero."


@problem(unique=False)
def error_histogram(large_errors):
    _, axes = plt.subplots()
    axes.hist(large_errors, bins="auto")
    axes.set(xlabel="Estimate minus true value", ylabel="Coefficients")
    return axes


@error_histogram.rules
def _(answer, large_errors):
    yield histogram_of(answer, large_errors), "This is not a histogram of your `large_errors`."


@problem(unique=False)
def timings():
    n, p, rng = 20_000, 200, np.random.default_rng()
    clock = [perf_counter()]
    A, b = rng.normal(size=(n, p)), rng.normal(size=n)
    clock.append(perf_counter())
    G = A.T @ A
    clock.append(perf_counter())
    c = A.T @ b
    clock.append(perf_counter())
    theta = solve(G, c)
    clock.append(perf_counter())
    A @ theta
    clock.append(perf_counter())
    return dict(zip(["draw", "gram", "moment", "solve", "predict"], np.diff(clock), strict=True))


@timings.rules
def _(answer):
    seconds = list(answer.values())
    yield min(seconds) >= 0, "A duration cannot be negative."
    yield len(set(seconds)) > 1, "Time each step on its own."


@problem
def dominant_step():
    return "gram"


@dominant_step.mistake("That system is only $p \\times p$, however large $n$ is.")
def the_solve():
    return "solve"


@dominant_step.mistake("It can be slow on a clock, but count operations: it is one for each entry.")
def the_draw():
    return "draw"
