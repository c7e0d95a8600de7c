from functools import cache

import numpy as np
from numpy.linalg import solve

from graders.authoring import assumes, problem, unit


def fit(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def residual(X, y):
    return y - X @ fit(X, y)


def regression(rng, size):
    n, p = 2 * size + 7, size + 3
    X = rng.normal(1, 1, size=(n, p))
    return dict(X=unit(rng) * X, y=unit(rng) * rng.normal(2 + X[:, 0], 1))


# The best linear predictor


@assumes(Exx="symmetric")
def moments(rng, size):
    X, y = regression(rng, size).values()
    n = len(y)
    return dict(Ex=X.mean(axis=0), Ey=y.mean(), Exx=X.T @ X / n, Exy=X.T @ y / n)


@problem(moments)
def best_linear_predictor(Ex, Ey, Exx, Exy):
    return solve(Exx, Exy)


@best_linear_predictor.mistake(
    "This makes the error zero on average: one equation for $p$ unknowns. "
    "The minimum needs the derivative in every coefficient to vanish."
)
def mean_zero_error(Ex, Ey):
    return Ex * Ey / (Ex @ Ex)


@best_linear_predictor.mistake("Covariances give the slopes of a model with an added intercept.")
def from_covariances(Ex, Ey, Exx, Exy):
    return solve(Exx - np.outer(Ex, Ex), Exy - Ex * Ey)


@problem
def first_order_condition():
    return ["b", "e"]


@first_order_condition.mistake(
    "A mean of zero is one equation for $p$ unknowns. It follows only if $X$ holds a constant."
)
def error_has_mean_zero():
    return ["a", "b", "e"]


@first_order_condition.mistake(
    "A zero mean at every value would make the true regression linear, which it need not be."
)
def conditional_mean_zero():
    return ["a", "b", "c", "e"]


@first_order_condition.mistake("Write $Y$ as the prediction plus $e$, and work out $E[eY]$.")
def the_definition_alone():
    return ["b"]


def population(rng, size):
    X, Y = regression(rng, size).values()
    b = fit(X, Y)
    return dict(X=X, Y=Y, b=b, e=Y - X @ b)


@problem(population)
def error_orthogonality(X, Y, b, e):
    return """
    E[(Y - b'X) X]
    = E[X Y] - E[X X'] E[X X']^-1 E[X Y]
    = 0
    """


@error_orthogonality.alternative
def substituting_first():
    return "E[(Y - b'X) X] = E[(Y - E[X Y]' E[X X']^-1 X) X] = E[X Y] - E[X Y] = 0"


@error_orthogonality.mistake("The mean of a product is not the product of the means.")
def product_of_means():
    return "E[(Y - b'X) X] = E[X] E[Y] - E[X X'] b"


@error_orthogonality.mistake(r"$E[XX^\top]$ is not $E[X] E[X]^\top$: they differ by the variance.")
def outer_product_of_means():
    return "E[(Y - b'X) X] = E[X Y] - E[X] E[X]' b"


@error_orthogonality.mistake(
    r"$(b^\top X) X$ is $X X^\top b$. The product $X^\top X$ is only a number."
)
def inner_product():
    return "E[(Y - b'X) X] = E[X Y] - E[X'X] b"


def groups(rng, size):
    counts = rng.permutation(np.arange(1, size + 4) ** 2)
    return dict(means=unit(rng) * rng.normal(5, 2, size=len(counts)), shares=counts / counts.sum())


@problem(groups)
def overall_mean(means, shares):
    return shares @ means


@overall_mean.mistake("A large group counts for more than a small one.")
def unweighted(means):
    return means.mean()


@overall_mean.mistake("The shares already add up to 1, so there is nothing left to divide by.")
def divided_again(means, shares):
    return np.mean(shares * means)


# Explained and unexplained


@problem(population)
def analysis_of_variance(X, Y, b, e):
    return """
    E[Y^2]
    = E[(b'X)^2] + 2 b' E[X e] + E[e^2]  # square Y = b'X + e
    = E[(b'X)^2] + E[e^2]  # E[X e] = 0
    """


@analysis_of_variance.alternative
def one_factor_at_a_time():
    return "E[Y^2] = E[(b'X)^2] + E[b'X e] + E[e^2] = E[(b'X)^2] + E[e^2]"


@analysis_of_variance.mistake("The square is inside the expectation: $E[e^2]$ is not $E[e]^2$.")
def square_of_the_mean():
    return "E[Y^2] = E[(b'X)^2] + E[e]^2"


@analysis_of_variance.mistake("The mean of a product is not the product of the means.")
def cross_term_of_means():
    return "E[Y^2] = E[(b'X)^2] + 2 E[b'X] E[e] + E[e^2]"


@problem(regression)
def decomposition(X, y):
    e = residual(X, y)
    return np.mean((y - e) ** 2), np.mean(e**2)


@decomposition.alternative
def by_subtraction(X, y):
    explained = y @ X @ solve(X.T @ X, X.T @ y) / len(y)
    return explained, np.mean(y**2) - explained


@decomposition.mistake("These are variances. The mean squares here are about 0, not the mean.")
def variances(X, y):
    e = residual(X, y)
    return np.var(y - e), np.var(e)


@decomposition.mistake("These are sums; divide by the number of rows.", credit=0.5)
def sums(X, y):
    return len(y) * np.array(decomposition(X, y))


@problem(regression)
def r_squared(X, y):
    n, p = X.shape
    unexplained = np.mean(residual(X, y) ** 2) / np.mean(y**2)
    return 1 - unexplained, 1 - n / (n - p) * unexplained


@r_squared.mistake("This centres $y$; the definition here does not.", credit=0.5)
def centred(X, y):
    n, p = X.shape
    unexplained = np.mean(residual(X, y) ** 2) / np.var(y)
    return 1 - unexplained, 1 - n / (n - p) * unexplained


@r_squared.mistake("That adjustment is for a model with an intercept; this has none.", credit=0.5)
def intercept_adjustment(X, y):
    n, p = X.shape
    plain, _ = r_squared(X, y)
    return plain, 1 - (n - 1) / (n - p - 1) * (1 - plain)


def own_seed(rng):
    return dict(seed=rng.integers(1000, 10_000))


@cache
def noise_fits(seed):
    """The outcome, and the mean squared residual at p = 200, 100 and 10."""
    # Unlike default_rng, RandomState promises the same draws in every version of NumPy.
    draws = np.random.RandomState(seed)
    X, y = draws.randn(200, 200), draws.randn(200)
    return y, np.array([np.mean(residual(X[:, :p], y) ** 2) for p in (200, 100, 10)])


@problem(own_seed)
def noise_r_squared(seed):
    y, errors = noise_fits(seed)
    return 1 - errors / np.mean(y**2)


@noise_r_squared.mistake("This centres $y$; the definition here does not.", credit=0.5)
def noise_centred(seed):
    y, errors = noise_fits(seed)
    return 1 - errors / np.var(y)


@noise_r_squared.mistake("These are the averages over many draws. Report your own draw.")
def p_over_n():
    return [1, 0.5, 0.05]


@problem
def noise_adjusted(noise_r_squared):
    n, p = 200, np.array([100, 10])
    return 1 - n / (n - p) * (1 - noise_r_squared[1:])


@noise_adjusted.mistake("These are not adjusted yet.")
def unadjusted(noise_r_squared):
    return noise_r_squared[1:]


@noise_adjusted.mistake("That adjustment is for a model with an intercept.", credit=0.5)
def noise_intercept_adjustment(noise_r_squared):
    n, p = 200, np.array([100, 10])
    return 1 - (n - 1) / (n - p - 1) * (1 - noise_r_squared[1:])


# Partialling out


def controlled(rng, size):
    n = 2 * size + 7
    controls = rng.normal(size=(n, size + 2))
    d = rng.normal(1 + controls[:, 0], 1)
    y = rng.normal(2 * d + controls.sum(axis=1), 1)
    return dict(y=unit(rng) * y, d=unit(rng) * d, W=np.column_stack([np.ones(n), controls]))


@problem(controlled)
def partial_out(y, d, W):
    y_left, d_left = residual(W, y), residual(W, d)
    return (d_left @ y_left) / (d_left @ d_left)


@partial_out.alternative
def in_one_regression(y, d, W):
    return fit(np.column_stack([d, W]), y)[0]


@partial_out.mistake("The controls have been taken out of $y$, but not out of $d$.")
def only_the_outcome(y, d, W):
    return d @ residual(W, y) / (d @ d)


@partial_out.mistake("This regresses $d$ on $y$; it should be the other way round.")
def reversed_roles(y, d, W):
    return partial_out(d, y, W)


def with_ones(columns):
    return np.column_stack([np.ones(len(columns)), columns])


CONTROLS = ["educ", "exper", "expersq", "tenure", "tenursq"]
NO_CONSTANT = "This regression has no constant."


@problem
def raw_gap(wages):
    return fit(with_ones(wages.female), wages.lwage)[1]


@raw_gap.alternative
def difference_of_means(wages):
    men, women = wages.groupby("female").lwage.mean()
    return women - men


@raw_gap.mistake(NO_CONSTANT)
def raw_without_constant(wages):
    return fit(wages[["female"]], wages.lwage)[0]


@problem
def adjusted_gap(wages):
    return fit(with_ones(wages[["female", *CONTROLS]]), wages.lwage)[1]


@adjusted_gap.mistake(NO_CONSTANT)
def adjusted_without_constant(wages):
    return fit(wages[["female", *CONTROLS]], wages.lwage)[0]


@adjusted_gap.mistake("The two squared terms are controls too.")
def no_squares(wages):
    return fit(with_ones(wages[["female", "educ", "exper", "tenure"]]), wages.lwage)[1]


@problem
def partialled_gap(wages):
    return partial_out(wages.lwage, wages.female, with_ones(wages[CONTROLS]))


@partialled_gap.mistake("The constant belongs among the controls.")
def controls_without_constant(wages):
    return partial_out(wages.lwage, wages.female, wages[CONTROLS].to_numpy())


@problem
def wage_r_squared(wages):
    e = residual(with_ones(wages[["female", *CONTROLS]]), wages.lwage)
    return 1 - np.var(e) / np.var(wages.lwage)


@wage_r_squared.mistake("This is the adjusted $R^2$; give the plain one.", credit=0.5)
def adjusted_for_controls(wages):
    n, p = len(wages), len(CONTROLS) + 2
    return 1 - (1 - wage_r_squared(wages)) * (n - 1) / (n - p)


@wage_r_squared.mistake("This is the uncentred value; here, centre the outcome.", credit=0.5)
def uncentred(wages):
    return r_squared(with_ones(wages[["female", *CONTROLS]]), wages.lwage)[0]


# Penalties


def orthonormal_design(rng, size):
    n, p = size + 6, size + 3
    X = np.linalg.qr(rng.normal(size=(n, p)))[0]
    y = rng.normal(0, 4, size=n)
    # Between the smallest and the largest coefficient, so that some are cut and some are kept.
    smallest, *_, largest = np.sort(np.abs(X.T @ y))
    return dict(X=X, y=y, lam=smallest + (largest - smallest) * rng.uniform(0.2, 0.6))


@problem(orthonormal_design)
def lasso_orthonormal(X, y, lam):
    z = X.T @ y
    return np.sign(z) * np.maximum(np.abs(z) - lam, 0)


@lasso_orthonormal.mistake("The coefficients that survive are pulled towards zero too.")
def hard_threshold(X, y, lam):
    z = X.T @ y
    return z * (np.abs(z) > lam)


@lasso_orthonormal.mistake("Mind the half in front of the squared error.", credit=0.5)
def half_threshold(X, y, lam):
    return lasso_orthonormal(X, y, lam / 2)


@problem(orthonormal_design)
def ridge_orthonormal(X, y, lam):
    return X.T @ y / (1 + lam)


@ridge_orthonormal.alternative
def as_for_any_design(X, y, lam):
    return solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


@ridge_orthonormal.mistake("Both terms have a half in front, so no 2 is left.", credit=0.5)
def doubled_penalty(X, y, lam):
    return ridge_orthonormal(X, y, 2 * lam)


def held_out(rng, size):
    model = orthonormal_design(rng, size)
    m, p = size + 4, size + 3
    return dict(**model, X_new=rng.normal(size=(m, p)), y_new=rng.normal(0, 4, size=m))


@problem(held_out)
def held_out_errors(X, y, lam, X_new, y_new):
    estimates = lasso_orthonormal(X, y, lam), ridge_orthonormal(X, y, lam)
    return [np.mean((y_new - X_new @ b) ** 2) for b in estimates]


@held_out_errors.mistake("These are the errors on the data that the models were fitted to.")
def training_errors(X, y, lam):
    return held_out_errors(X, y, lam, X, y)
