import matplotlib.pyplot as plt
import numpy as np
from numpy.linalg import inv
from scipy.special import ndtri, stdtrit  # The normal and t quantiles, without all of scipy.stats.

from graders.authoring import assumes, close, orthonormal, problem, unit


def ridge_model(rng, size):
    n, p, scale = size + 6, size + 3, unit(rng)
    X = scale * rng.normal(size=(n, p))
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    # Each d^2 is near n scale^2. With a penalty far from that, ridge is OLS or nothing.
    lam = n * scale**2 * rng.uniform(0.2, 1.2)
    sigma2 = unit(rng) * rng.uniform(2, 4)
    y = rng.normal(size=n)
    return dict(X=X, y=y, U=U, D=np.diag(d), d=d, V=Vt.T, lam=lam, sigma2=sigma2)


# The SVD and least squares

TRANSPOSED = "Check $V$: NumPy's third factor is already transposed, to $V^\\top$, but R's is not."


@problem(ridge_model, unique=False)
def thin_svd(X):
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    return U, d, Vt.T


@thin_svd.rules
def _(answer, X):
    U, d, V = answer
    yield (d >= 0).all(), "Singular values are never negative."
    yield orthonormal(U), "The columns of $U$ are not orthonormal."
    yield orthonormal(V), "The columns of $V$ are not orthonormal."
    yield close(U @ np.diag(d) @ V.T, X), "Your three factors do not multiply back to $X$."


@thin_svd.alternative
def by_eigenvectors(X):
    squares, V = np.linalg.eigh(X.T @ X)
    d = np.sqrt(squares)
    return X @ V / d, d, V


@thin_svd.mistake(TRANSPOSED, credit=0.5)
def transposed_factor(X):
    return np.linalg.svd(X, full_matrices=False)


@thin_svd.mistake("This is the full SVD. In the thin one, $U$ has the shape of $X$.")
def full_svd(X):
    U, d, Vt = np.linalg.svd(X)
    return U, d, Vt.T


@problem(ridge_model)
def ols_formula(U, D, d, V, y):
    return "V D^-1 U' y"


@ols_formula.alternative
def by_singular_values():
    return "V @ diag(1 / d) @ U.T @ y"


@ols_formula.mistake("One $D$ comes from $X^\\top y$, and it cancels part of the inverse.")
def nothing_cancelled():
    return "V D^-2 U' y"


@ols_formula.mistake("These are the fitted values, not the coefficients.")
def the_fit():
    return "U U' y"


@problem(ridge_model)
def ols_variance_formula(V, D, d, sigma2):
    return "sigma2 V D^-2 V'"


@ols_variance_formula.mistake("The variance of $Ay$ has $A$ on both sides, so $D$ comes in twice.")
def one_power():
    return "sigma2 V D^-1 V'"


@ols_variance_formula.mistake("The noise's own variance is missing.", credit=0.5)
def no_noise():
    return "V D^-2 V'"


# Ridge


def singular_model(rng, size):
    model = ridge_model(rng, size)
    model["D"][-1, -1] = 0
    return {**model, "X": model["U"] @ model["D"] @ model["V"].T}


@problem(singular_model)
def ridge_matrix(X, U, D, V, lam):
    return """
    X'X + lam I
    = V D U'U D V' + lam I
    = V D^2 V' + lam V V'
    = V (D^2 + lam I) V'
    """


@ridge_matrix.alternative
def identity_first():
    return """
    X'X + lam I
    = V D U'U D V' + lam V V'
    = V (D U'U D + lam I) V'
    = V D^2 V' + lam I
    = V (D^2 + lam I) V'
    """


@ridge_matrix.mistake("Each factor of $X$ brings a $D$, so there are two.")
def one_d():
    return "X'X + lam I = V D V' + lam I"


@ridge_matrix.mistake(r"Transposing reverses a product: $X^\top$ is $V D U^\top$.")
def product_not_reversed():
    return "X'X + lam I = V' D^2 V + lam I"


@problem(ridge_model)
def ridge_variance(X, lam, sigma2):
    # The estimate is A y, and Var(A y) = A Var(y) A'.
    A = inv(X.T @ X + lam * np.eye(X.shape[1])) @ X.T
    return sigma2 * A @ A.T


def spectral(X, shrink):
    _, d, V = thin_svd(X)
    return V @ np.diag(shrink(d)) @ V.T


@ridge_variance.alternative
def by_the_svd(X, lam, sigma2):
    return sigma2 * spectral(X, lambda d: d**2 / (d**2 + lam) ** 2)


@ridge_variance.mistake(
    "That shortcut works for OLS because two factors cancel; with a penalty they do not. "
    "Write the estimate as $Ay$, and find the variance of that."
)
def one_inverse(X, lam, sigma2):
    return sigma2 * inv(X.T @ X + lam * np.eye(X.shape[1]))


@ridge_variance.mistake("This is the variance of OLS: the penalty plays no part in it.")
def ols_variance(X, sigma2):
    return sigma2 * inv(X.T @ X)


@ridge_variance.mistake(TRANSPOSED, credit=0.5)
def v_transposed(X, lam, sigma2):
    _, d, Vt = np.linalg.svd(X, full_matrices=False)
    return sigma2 * Vt @ np.diag(d**2 / (d**2 + lam) ** 2) @ Vt.T


@ridge_variance.mistake("The eigenvalues of $X^\\top X$ are the squares of the singular values.")
def not_squared(X, lam, sigma2):
    return sigma2 * spectral(X, lambda d: d / (d + lam) ** 2)


@ridge_variance.mistake("Check the powers of $d$: the estimate's matrix appears twice.")
def numerator_not_squared(X, lam, sigma2):
    return sigma2 * spectral(X, lambda d: d / (d**2 + lam) ** 2)


@assumes(S="symmetric", R="symmetric")
def two_variances(rng, size):
    model = ridge_model(rng, size)
    X, lam, sigma2 = model["X"], model["lam"], model["sigma2"]
    return {**model, "S": ols_variance(X, sigma2), "R": ridge_variance(X, lam, sigma2)}


@problem(two_variances)
def variance_gap(S, R, X, U, D, d, V, lam, sigma2):
    return """
    S - R
    = sigma2 V D^-2 V' - sigma2 V D^2 (D^2 + lam I)^-2 V'
    = sigma2 V diag(1 / d^2 - d^2 / (d^2 + lam)^2) V'
    """


@variance_gap.alternative
def from_the_definitions():
    return """
    S - R
    = sigma2 (X'X)^-1 - sigma2 (X'X + lam I)^-1 X'X (X'X + lam I)^-1
    = sigma2 ((X'X)^-1 - (X'X + lam I)^-1 X'X (X'X + lam I)^-1)
    = sigma2 V (D^-2 - D^2 (D^2 + lam I)^-2) V'
    """


@variance_gap.mistake(
    r"For the ridge estimate $Ay$, the variance is $\sigma^2 A A^\top$: two inverses."
)
def no_sandwich():
    return "S - R = sigma2 (X'X)^-1 - sigma2 (X'X + lam I)^-1"


@variance_gap.mistake(r"The eigenvalues of $X^\top X$ are the squares of the singular values.")
def d_not_squared():
    return "S - R = sigma2 V diag(1 / d - d / (d + lam)^2) V'"


@variance_gap.mistake(r"Both covariances carry the variance of $y$, which is $\sigma^2$.")
def no_error_variance():
    return "S - R = V diag(1 / d^2 - d^2 / (d^2 + lam)^2) V'"


# The hat matrix


def small_design(rng):
    return dict(X=rng.integers(1, 10, size=(5, 2)))


def hat(X):
    return X @ inv(X.T @ X) @ X.T


@problem(small_design)
def hat_row_sums(X):
    with_intercept = np.column_stack([np.ones(len(X)), X])
    return hat(with_intercept).sum(axis=1), hat(X).sum(axis=1)


@hat_row_sums.mistake("These are the diagonal entries, not the sums along each row.")
def leverages(X):
    return np.diag(hat(np.c_[np.ones(len(X)), X])), np.diag(hat(X))


@problem(small_design)
def u_products(X):
    U, _, _ = thin_svd(X)
    return U @ U.T, U.T @ U


@u_products.alternative
def as_theory_says(X):
    return hat(X), np.eye(2)


@u_products.mistake("This $U$ is square, from the full SVD. Use the thin one.")
def square_u(X):
    return np.eye(5), np.eye(5)


@problem(ridge_model)
def hat_matrix(X, U, D, V):
    return """
    X (X'X)^-1 X'
    = U D V' (V D^2 V')^-1 V D U'
    = U D V'V D^-2 V'V D U'
    = U U'
    """


@hat_matrix.alternative
def inverse_first():
    return """
    X (X'X)^-1 X'
    = X V D^-2 V' X'
    = U D V'V D^-1 U'
    = U D D^-2 D U'
    = U U'
    """


@hat_matrix.mistake(r"$X^\top X$ holds $D$ twice, so its inverse holds $D^{-2}$.")
def one_inverse_of_d():
    return "X (X'X)^-1 X' = U D V'V D^-1 V'V D U'"


@hat_matrix.mistake(r"Inverting $V D^2 V^\top$ inverts the $D^2$ in the middle.")
def inverse_dropped():
    return "X (X'X)^-1 X' = U D V'V D^2 V'V D U'"


@hat_matrix.mistake(r"$U$ is not square: $U^\top U = I$, but $U U^\top$ is only a projection.")
def u_taken_for_square():
    return "X (X'X)^-1 X' = I"


# Florida


@problem
def votes_plot(votes):
    _, axes = plt.subplots()
    axes.scatter(votes.Bush2000, votes.Buchanan2000)
    axes.set(xlabel="Votes for Bush", ylabel="Votes for Buchanan")
    return axes


@votes_plot.alternative
def with_pandas(votes):
    return votes.plot.scatter("Bush2000", "Buchanan2000")


@votes_plot.mistake("Buchanan against Bush puts Bush along the bottom.", credit=0.5)
def axes_swapped(votes):
    return votes.plot.scatter("Buchanan2000", "Bush2000")


@problem
def outlier_county(votes):
    return votes.County[votes.Buchanan2000.idxmax()]


@outlier_county.alternative
def in_full():
    return "Palm Beach County"


@outlier_county.mistake("That county is the largest, but is it the one far from the pattern?")
def most_votes(votes):
    return votes.County[votes.Bush2000.idxmax()]


def transformed(counties, model):
    """Bush's and Buchanan's votes, on the scales of one of the four models."""
    x, y = counties.Bush2000.to_numpy(), counties.Buchanan2000.to_numpy()
    return {1: (x, y), 2: (x, np.log(y)), 3: (np.log(x), y), 4: (np.log(x), np.log(y))}[model]


def others(votes):
    return votes[votes.County != "Palm Beach"]


def r_squared_of(counties):
    return [np.corrcoef(*transformed(counties, model))[0, 1] ** 2 for model in (1, 2, 3, 4)]


@problem
def r_squared(votes):
    return r_squared_of(others(votes))


@r_squared.mistake("These fits still include the outlying county.")
def with_every_county(votes):
    return r_squared_of(votes)


@r_squared.mistake("These are the correlations; $R^2$ is their square.", credit=0.5)
def correlations(votes):
    return np.sqrt(r_squared(votes))


@problem
def best_model():
    return 4


@best_model.mistake("Plot its residuals against the fit: is their spread the same throughout?")
def untransformed():
    return 1


def simple_regression(rng, size):
    n, x_unit = size + 6, unit(rng)
    x = rng.normal(3, 2, size=n)
    y = unit(rng) * rng.normal(1 + 2 * x, 1)
    level = rng.choice([0.8, 0.9, 0.95, 0.99])
    return dict(x=x_unit * x, y=y, x0=x_unit * rng.normal(5, 2), level=level)


def fit_at(x, y, x0):
    """The fitted value at x0, the residual sum of squares, and the leverage of x0."""
    slope, intercept = np.polyfit(x, y, deg=1)
    rss = np.sum((y - intercept - slope * x) ** 2)
    leverage = 1 / len(x) + (x0 - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2)
    return intercept + slope * x0, rss, leverage


def around(centre, half_width):
    return centre - half_width, centre + half_width


@problem(simple_regression)
def prediction_interval(x, y, x0, level):
    centre, rss, leverage = fit_at(x, y, x0)
    df = len(x) - 2
    return around(centre, stdtrit(df, (1 + level) / 2) * np.sqrt(rss / df * (1 + leverage)))


@prediction_interval.alternative
def in_matrix_form(x, y, x0, level):
    from scipy import stats

    X, new = np.c_[np.ones(len(x)), x], np.array([1, x0])
    beta = inv(X.T @ X) @ X.T @ y
    s2 = np.sum((y - X @ beta) ** 2) / (len(x) - 2)
    error = np.sqrt(s2 * (1 + new @ inv(X.T @ X) @ new))
    return stats.t.interval(level, len(x) - 2, new @ beta, error)


ABOUT_THE_MEAN = (
    "This interval is for the mean at that point. A new observation adds its own noise."
)
ESTIMATED_NOISE = "The noise level is estimated, so the quantile is not the normal one."


@prediction_interval.mistake(ABOUT_THE_MEAN, credit=0.5)
def confidence_interval(x, y, x0, level):
    centre, rss, leverage = fit_at(x, y, x0)
    df = len(x) - 2
    return around(centre, stdtrit(df, (1 + level) / 2) * np.sqrt(rss / df * leverage))


@prediction_interval.mistake(ESTIMATED_NOISE, credit=0.5)
def z_for_t(x, y, x0, level):
    centre, rss, leverage = fit_at(x, y, x0)
    error = np.sqrt(rss / (len(x) - 2) * (1 + leverage))
    return around(centre, ndtri((1 + level) / 2) * error)


@prediction_interval.mistake("Each fitted coefficient uses up a degree of freedom.", credit=0.5)
def n_degrees(x, y, x0, level):
    centre, rss, leverage = fit_at(x, y, x0)
    n = len(x)
    return around(centre, stdtrit(n, (1 + level) / 2) * np.sqrt(rss / n * (1 + leverage)))


@prediction_interval.mistake("The intercept uses up a degree of freedom too.", credit=0.5)
def n_minus_one_degrees(x, y, x0, level):
    centre, rss, leverage = fit_at(x, y, x0)
    df = len(x) - 1
    return around(centre, stdtrit(df, (1 + level) / 2) * np.sqrt(rss / df * (1 + leverage)))


@prediction_interval.mistake("Dividing by $n$ makes the noise variance too small.", credit=0.5)
def variance_over_n(x, y, x0, level):
    centre, rss, leverage = fit_at(x, y, x0)
    n = len(x)
    return around(centre, stdtrit(n - 2, (1 + level) / 2) * np.sqrt(rss / n * (1 + leverage)))


@prediction_interval.mistake("The interval can miss on either side: split the tail.", credit=0.5)
def one_tail(x, y, x0, level):
    return prediction_interval(x, y, x0, 2 * level - 1)


def predicted(votes, counties, model, interval):
    """An interval for Palm Beach from a model of `counties`, on that model's scale."""
    (x0,), _ = transformed(votes[votes.County == "Palm Beach"], model)
    return np.array(interval(*transformed(counties, model), x0, 0.95))


def in_votes(y, model):
    return np.exp(y) if model in (2, 4) else y


STILL_IN_LOGS = "This is a logarithm; turn it back into votes."
STILL_INCLUDED = "The county that you are predicting is still in the fit, and pulls it upward."


@problem
def palm_beach_prediction(votes, best_model):
    fitted = predicted(votes, others(votes), best_model, prediction_interval).mean()
    return in_votes(fitted, best_model)


@palm_beach_prediction.mistake(STILL_IN_LOGS, credit=0.5)
def prediction_in_logs(votes, best_model):
    return predicted(votes, others(votes), best_model, prediction_interval).mean()


@palm_beach_prediction.mistake(STILL_INCLUDED)
def prediction_with_county(votes, best_model):
    return in_votes(predicted(votes, votes, best_model, prediction_interval).mean(), best_model)


@problem
def palm_beach_interval(votes, best_model):
    return in_votes(predicted(votes, others(votes), best_model, prediction_interval), best_model)


@palm_beach_interval.mistake(STILL_IN_LOGS, credit=0.5)
def left_in_logs(votes, best_model):
    return predicted(votes, others(votes), best_model, prediction_interval)


@palm_beach_interval.mistake(ABOUT_THE_MEAN, credit=0.5)
def interval_for_the_mean(votes, best_model):
    return in_votes(predicted(votes, others(votes), best_model, confidence_interval), best_model)


@palm_beach_interval.mistake(ESTIMATED_NOISE, credit=0.5)
def interval_with_z(votes, best_model):
    return in_votes(predicted(votes, others(votes), best_model, z_for_t), best_model)


@palm_beach_interval.mistake(STILL_INCLUDED)
def county_left_in(votes, best_model):
    return in_votes(predicted(votes, votes, best_model, prediction_interval), best_model)


def actual(votes):
    return votes.Buchanan2000[votes.County == "Palm Beach"].item()


@problem
def votes_beyond(votes, palm_beach_interval):
    _, high = palm_beach_interval
    return actual(votes) - high


@votes_beyond.mistake("Measure from the top of the interval, not from the prediction.")
def beyond_the_prediction(votes, palm_beach_prediction):
    return actual(votes) - palm_beach_prediction


@problem
def supports_miscast(votes_beyond):
    return "a" if votes_beyond > 0 else "b"


@supports_miscast.mistake("A regression can show that a count is unusual, but not what caused it.")
def proves_it():
    return "c"
