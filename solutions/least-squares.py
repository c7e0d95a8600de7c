from itertools import combinations

import numpy as np

from graders.authoring import as_good_as, close, differs, problem, unit


def regression(rng, size):
    n, p = size + 6, size + 3
    X = unit(rng) * rng.normal(1, 1, size=(n, p))
    return dict(X=X, y=unit(rng) * rng.normal(2, 1, size=n), w=rng.normal(size=p))


def fit(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def with_ones(*columns):
    return np.column_stack([np.ones(len(columns[0])), *columns])


def mse(X, y):
    return np.mean((y - X @ fit(X, y)) ** 2)


# The gradient


@problem(regression)
def gradient(X, w):
    return 2 * X.T @ X @ w


@gradient.alternative
def row_by_row(X, w):
    return sum(2 * (r @ w) * r for r in X)


@gradient.mistake("$w$ appears twice in the product; differentiate both.", credit=0.5)
def one_factor(X, w):
    return X.T @ X @ w


@gradient.mistake("Check the shapes: $XX^\\top$ is $n \\times n$, but $w$ has $p$ entries.")
def outer_product(X, w):
    return 2 * X @ X.T @ w


@gradient.mistake("This is the function's value. Its gradient has one entry for each weight.")
def the_scalar(X, w):
    return w @ X.T @ X @ w


def by_rows(rng, size):
    X, _, w = regression(rng, size).values()
    # Indexing a matrix gives one of its rows, as a column.
    return dict(X=X, r=X, w=w, g=gradient(X, w))


@problem(by_rows)
def sum_over_rows(X, r, w):
    return """
    w'X'Xw
    = (Xw)'(Xw)
    = sum_i (Xw)_i^2
    = sum_i (r_i'w)^2
    """


@sum_over_rows.alternative
def as_a_length():
    return "w'X'Xw = ||Xw||^2 = sum((Xw)^2) = sum_i (r_i'w)^2"


@sum_over_rows.alternative
def by_outer_products():
    return "w'X'Xw = w' (sum_i r_i r_i') w = sum_i w'r_i r_i'w = sum_i (r_i'w)^2"


@sum_over_rows.alternative
def by_entries():
    return "w'X'Xw = sum_i (sum_j X_ij w_j)^2 = sum_i (r_i'w)^2"


@sum_over_rows.mistake("An inner product squares each entry first, and then adds.")
def square_of_the_sum():
    return "w'X'Xw = (sum_i r_i'w)^2"


@sum_over_rows.mistake(r"$z^\top z$ is the square of the length of $z$.")
def length_not_squared():
    return "w'X'Xw = ||Xw||"


@sum_over_rows.mistake(
    r"$X^\top X$ adds up the matrices $r_i r_i^\top$; $r_i^\top r_i$ is a number."
)
def inner_for_outer():
    return "w'X'Xw = w' (sum_i r_i'r_i) w"


@problem(by_rows)
def gradient_over_rows(g, X, r, w):
    return """
    g
    = 2 X'Xw
    = 2 (sum_i r_i r_i') w
    = sum_i 2 (r_i'w) r_i
    """


@gradient_over_rows.alternative
def weighting_the_rows():
    return "g = 2 X'Xw = 2 sum_i (Xw)_i r_i = 2 sum_i r_i r_i'w = sum_i 2 (r_i'w) r_i"


@gradient_over_rows.alternative
def differentiating_the_sum():
    return "g = grad_w sum_i (r_i'w)^2 = sum_i 2 (r_i'w) r_i"


@gradient_over_rows.mistake("$w$ appears twice in the product; differentiate both.")
def no_factor_of_two():
    return "g = X'Xw"


@gradient_over_rows.mistake(
    r"$X^\top X$ adds up the matrices $r_i r_i^\top$; $r_i^\top r_i$ is a number."
)
def rows_as_numbers():
    return "g = 2 X'Xw = 2 (sum_i r_i'r_i) w"


# Orthogonality


def two_candidates(rng):
    A = with_ones(rng.choice(np.arange(-4, 6), size=4, replace=False)).astype(int)
    x = A[:, 1]
    # Both columns are orthogonal to this, as expanding the two products shows.
    orthogonal = np.array([x[1] - x[2], x[2] - x[0], x[0] - x[1], 0])
    u, v = rng.permutation([orthogonal, rng.integers(-4, 5, size=4)])
    return dict(A=A, u=u, v=v)


@problem(two_candidates)
def column_products(A, u, v):
    return A.T @ u, A.T @ v


@column_products.mistake("Each product sums over all four rows; these stop after three.")
def short_sums(A, u, v):
    return A[:3].T @ u[:3], A[:3].T @ v[:3]


def one_vector(rng, size):
    b = rng.normal(1, 1, size=size + 4)
    return dict(n=len(b), m=b.mean())


@problem(one_vector)
def ones_product(n, m):
    return "n m"


@ones_product.mistake("Multiplying by the ones adds the entries up; it does not average them.")
def averaged():
    return "m"


def fitted_with_intercept(rng, size):
    X = with_ones(rng.normal(size=(size + 6, size + 2)))
    y = rng.normal(size=len(X))
    w = fit(X, y)
    return dict(X=X, y=y, w=w, e=y - X @ w, u=np.eye(len(w))[0])


@problem(fitted_with_intercept)
def residual_orthogonality(X, y, w):
    return """
    X'(y - Xw)
    = X'y - X'Xw
    = X'y - X'y
    = 0
    """


@residual_orthogonality.alternative
def by_substituting():
    return "X'(y - Xw) = X'(y - X (X'X)^-1 X'y) = X'Xw - X'Xw = 0"


@residual_orthogonality.mistake("The minus sign stays with the second term when you multiply out.")
def sign_lost():
    return "X'(y - Xw) = X'y + X'Xw"


@residual_orthogonality.mistake(r"$X^\top$ multiplies both terms in the bracket.")
def one_term_multiplied():
    return "X'(y - Xw) = X'y - w"


@problem(fitted_with_intercept)
def residual_sum(X, y, w, e, u):
    return """
    1'e
    = (Xu)'e
    = u'X'(y - Xw)
    = 0
    """


@residual_sum.alternative
def multiplying_out():
    return "1'e = u'X'y - u'X'Xw = u'(X'y - X'Xw) = 0"


@residual_sum.mistake("$Xu$ is the vector of ones; it must multiply $Xw$ as well as $y$.")
def first_column_alone():
    return "1'e = u'X'y - u'w"


@residual_sum.mistake("The columns are orthogonal to the residuals, not to the outcomes.")
def outcomes_for_residuals():
    return "1'e = (Xu)'e = u'X'y"


@problem(regression)
def residuals(X, y):
    A = with_ones(X)
    return y - A @ fit(A, y)


@residuals.rules
def _(answer):
    yield close(answer.sum(), 0, scale=answer), "With an intercept, residuals sum to zero."


@residuals.alternative
def by_centring(X, y):
    X, y = X - X.mean(axis=0), y - y.mean()
    return y - X @ np.linalg.solve(X.T @ X, X.T @ y)


@residuals.mistake("This fit has no intercept: `X` comes without a column of ones.")
def no_intercept(X, y):
    return y - X @ fit(X, y)


@residuals.mistake("A residual is observed minus fitted; yours is the reverse.", credit=0.5)
def reversed_sign(X, y):
    return -residuals(X, y)


@residuals.mistake("These are the fitted values. Residuals are what the fit leaves over.")
def fitted_values(X, y):
    return y - residuals(X, y)


@problem
def through_the_origin():
    return ["d", "e"]


@through_the_origin.mistake("Your proof used a column of ones. What if `X` has none?")
def always():
    return ["a"]


@through_the_origin.mistake(
    "Did your proof need the ones to be a column, or only $Xu$ for some $u$?"
)
def only_when_centred():
    return ["d"]


@through_the_origin.mistake("Work out $1^\\top (y - Xw)$ term by term under each condition.")
def only_with_ones():
    return ["e"]


@problem
def balanced_example():
    return [1, 2, 3], [2, 0, 4]


@balanced_example.rules
def _(answer):
    x, y = answer
    yield len(x) == len(y) >= 3, "`x` and `y` need the same length, 3 or more."
    yield differs(x, x.mean()), "`x` is constant, or nearly so: it acts as an intercept."
    e = y - x * (x @ y) / (x @ x)
    yield differs(y - e, y), "This fit is exact, or nearly so. The residuals must not all be 0."
    yield close(e.sum(), 0, scale=e), "These residuals do not sum to zero."


@balanced_example.alternative
def both_centred():
    return [-1, 0, 1, 0], [-1, 2, 1, -2]


@balanced_example.mistake("This fit is exact. The residuals must not all be 0.")
def on_a_line():
    return [1, 2, 3], [2, 4, 6]


# Tips


@problem
def tip_at_350(tips):
    w = fit(with_ones(tips.total_bill), tips.tip)
    return w @ [1, 350]


@tip_at_350.alternative
def by_polyfit(tips):
    return np.polyval(np.polyfit(tips.total_bill, tips.tip, 1), 350)


@tip_at_350.mistake("This line goes through the origin; it needs an intercept.")
def line_through_origin(tips):
    return 350 * fit(tips[["total_bill"]], tips.tip)[0]


@tip_at_350.mistake("The intercept belongs in the prediction too.")
def slope_only(tips):
    return 350 * fit(with_ones(tips.total_bill), tips.tip)[1]


def bill_and_size(tips):
    return with_ones(tips.total_bill, tips["size"])


@problem
def tip_weights(tips):
    return fit(bill_and_size(tips), tips.tip)


@tip_weights.alternative
def by_normal_equations(tips):
    X = bill_and_size(tips)
    return np.linalg.inv(X.T @ X) @ X.T @ tips.tip


@tip_weights.mistake("The model needs an intercept, as its first weight.")
def two_weights(tips):
    return fit(tips[["total_bill", "size"]], tips.tip)


@problem
def tip_errors(tips):
    return mse(with_ones(tips.total_bill), tips.tip), mse(bill_and_size(tips), tips.tip)


@tip_errors.mistake("These are root mean squared errors; leave out the root.", credit=0.5)
def roots(tips):
    return np.sqrt(tip_errors(tips))


@tip_errors.mistake("These divide by the degrees of freedom, not the rows.", credit=0.5)
def unbiased(tips):
    return np.array(tip_errors(tips)) * len(tips) / (len(tips) - np.array([2, 3]))


@tip_errors.mistake("These are sums of squares; a mean divides by the number of rows.", credit=0.5)
def sums(tips):
    return len(tips) * np.array(tip_errors(tips))


def standardised_fit(tips, ddof):
    features = tips[["total_bill", "size"]]
    return fit(with_ones((features - features.mean()) / features.std(ddof=ddof)), tips.tip)


@problem
def standardised_weights(tips):
    return standardised_fit(tips, ddof=0)


@standardised_weights.mistake("pandas' `std` divides by $n - 1$ unless `ddof=0`.", credit=0.75)
def sample_deviation(tips):
    return standardised_fit(tips, ddof=1)


@standardised_weights.mistake("Subtract each feature's mean as well as rescaling it.", credit=0.5)
def not_centred(tips):
    features = tips[["total_bill", "size"]]
    return fit(with_ones(features / features.std(ddof=0)), tips.tip)


@problem
def stronger_feature(standardised_weights):
    _, bill, size = np.abs(standardised_weights)
    return "bill" if bill > size else "size"


@stronger_feature.mistake("Raw weights depend on their units. Compare the standardised ones.")
def by_raw_weight():
    return "size"


def quartic(bill):
    return np.vander(bill, 5, increasing=True)


@problem
def quartic_error(tips):
    return mse(quartic(tips.total_bill), tips.tip)


@quartic_error.mistake("Degree 4 has five weights, counting the intercept.")
def cubic_error(tips):
    return mse(np.vander(tips.total_bill, 4), tips.tip)


@problem
def quartic_at_350(tips):
    return quartic([350])[0] @ fit(quartic(tips.total_bill), tips.tip)


@quartic_at_350.alternative
def quartic_by_pseudoinverse(tips):
    X = quartic(tips.total_bill)
    return quartic([350]) @ np.linalg.pinv(X.T @ X) @ X.T @ tips.tip


@quartic_at_350.mistake("Degree 4 has five weights, counting the intercept.")
def cubic_at_350(tips):
    return np.polyval(np.polyfit(tips.total_bill, tips.tip, 3), 350)


def day_columns(tips):
    return np.column_stack([tips.day == day for day in ("Thur", "Sat", "Sun")])


@problem
def day_intercepts(tips):
    thursday, saturday, sunday, _ = fit(np.c_[day_columns(tips), tips.total_bill], tips.tip)
    return {"Thur": thursday, "Sat": saturday, "Sun": sunday}


@day_intercepts.alternative
def from_a_baseline(tips):
    w = fit(with_ones(day_columns(tips)[:, 1:], tips.total_bill), tips.tip)
    return w[0], w[0] + w[1], w[0] + w[2]


@day_intercepts.mistake("The day columns add up to a column of ones, so leave that one out.")
def ones_as_well(tips):
    return fit(with_ones(day_columns(tips), tips.total_bill), tips.tip)[1:4]


@day_intercepts.mistake("This model has the bill and the day, but not the table's size.")
def size_as_well(tips):
    return fit(np.c_[day_columns(tips), tips.total_bill, tips["size"]], tips.tip)[:3]


# Planes


def design(points):
    """A row (x, y, 1) for each point, so that z = design @ (a, b, c)."""
    return np.column_stack([points[:, :2], np.ones(len(points))])


def three_points(rng):
    while True:
        A, B, C = np.array(unit(rng) * rng.normal(size=(3, 3)))
        if np.linalg.cond([B[:2] - A[:2], C[:2] - A[:2]]) < 50:
            return dict(A=A, B=B, C=C)


@problem(three_points)
def plane_through(A, B, C):
    points = np.array([A, B, C])
    return np.linalg.solve(design(points), points[:, 2])


@plane_through.alternative
def by_its_normal(A, B, C):
    normal = np.cross(B - A, C - A)
    return np.array([-normal[0], -normal[1], normal @ A]) / normal[2]


@plane_through.mistake("This is a normal vector. Solve the plane's equation for $z$.")
def the_normal(A, B, C):
    return np.cross(B - A, C - A)


@plane_through.mistake("The constant $c$ comes last.", credit=0.5)
def constant_first(A, B, C):
    return np.roll(plane_through(A, B, C), 1)


def whole_points(rng):
    plane = rng.choice([-3, -2, -1, 2, 3, 4], size=3, replace=False)
    while True:
        corners = rng.integers(-3, 4, size=(3, 2))
        if abs(np.linalg.det(design(corners))) > 0.5:
            A, B, C = np.column_stack([corners, design(corners) @ plane]).astype(int)
            return dict(A=A, B=B, C=C)


@problem(whole_points)
def plane_by_hand(A, B, C):
    return plane_through(A, B, C)


@plane_by_hand.mistake("The constant $c$ comes last.", credit=0.5)
def hand_constant_first(A, B, C):
    return constant_first(A, B, C)


def scattered_points(rng, size):
    # On a grid some triplets lie on one line, as they do in the tips.
    n = size + 7
    grid = [(x, y) for x in range(5) for y in range(4)]
    places = np.r_[[(0, 0), (1, 1), (2, 2), (4, 1)], rng.choice(grid, size=n - 4)]
    # In tenths, a sound triplet's determinant is small too, so a careless cut-off loses it.
    return dict(points=np.column_stack([places / 10, rng.normal(places @ [1, -2], 2)]))


def mae(plane, points):
    return np.mean(np.abs(points[:, 2] - design(points) @ plane))


def triplets(points):
    """The systems of all triplets, and which of them have one solution."""
    rows = np.array(list(combinations(range(len(points)), 3)))
    systems = design(points)[rows]
    return systems, points[rows, 2:], np.abs(np.linalg.det(systems)) > 1e-6


@problem(scattered_points, unique=False)
def lad_plane(points):
    systems, heights, solvable = triplets(points)
    planes = np.linalg.solve(systems[solvable], heights[solvable]).squeeze(axis=2)
    errors = np.abs(points[:, 2] - planes @ design(points).T).mean(axis=1)
    return planes[errors.argmin()]


@lad_plane.rules
def _(answer, expected, points):
    yield (
        as_good_as(mae(answer, points), mae(expected, points), tolerance=1e-4),
        "Another plane has a smaller mean absolute error.",
    )


@lad_plane.alternative
def by_linear_programming(points):
    from scipy.optimize import linprog

    n = len(points)
    constraints = np.c_[design(points), np.eye(n), -np.eye(n)]
    bounds = [(None, None)] * 3 + [(0, None)] * 2 * n
    cost = np.r_[np.zeros(3), np.ones(2 * n)]
    return linprog(cost, A_eq=constraints, b_eq=points[:, 2], bounds=bounds).x[:3]


@lad_plane.mistake("This plane minimises the squared error, not the absolute error.")
def least_squares_plane(points):
    return fit(design(points), points[:, 2])


def first_fifty(tips):
    return tips[["total_bill", "size", "tip"]].to_numpy()[:50]


@problem
def degenerate_triplets(tips):
    _, _, solvable = triplets(first_fifty(tips))
    return int(np.sum(~solvable))


@degenerate_triplets.mistake("This counts the triplets that do give a plane.")
def the_others(tips):
    return 19600 - degenerate_triplets(tips)


@problem
def tips_plane(tips):
    return lad_plane(first_fifty(tips))


@tips_plane.alternative
def tips_by_linear_programming(tips):
    return by_linear_programming(first_fifty(tips))


@tips_plane.mistake("This plane minimises the squared error, not the absolute error.")
def tips_least_squares(tips):
    return least_squares_plane(first_fifty(tips))


@problem
def tips_plane_error(tips, tips_plane):
    return mae(tips_plane, first_fifty(tips))


@tips_plane_error.mistake("This is the total; divide by the number of points.", credit=0.5)
def total_error(tips, tips_plane):
    return 50 * tips_plane_error(tips, tips_plane)
