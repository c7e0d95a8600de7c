import numpy as np
from numpy.linalg import solve

from graders.authoring import assumes, problem, unit


def whole(rng, size):
    """Small whole numbers. 0 and 1 would hide a missing term or factor."""
    return rng.choice([-3, -2, 2, 3, 4, 5], size=size)


# By hand


def linear_form(rng):
    return dict(a=whole(rng, 3), x=whole(rng, 3))


@problem(linear_form)
def linear_gradient(a):
    return a


@linear_gradient.mistake("You differentiated with respect to $a$; the variable is $x$.")
def wrong_variable(x):
    return x


@linear_gradient.mistake("This is the function's value. A gradient has an entry for each $x_j$.")
def linear_value(a, x):
    return a @ x


def quadratic_form(rng):
    return dict(A=whole(rng, (2, 2)), x=whole(rng, 2))


NOT_SYMMETRIC = "That rule holds only for a symmetric matrix, and this $A$ is not one."


@problem(quadratic_form)
def quadratic_gradient(A, x):
    return (A + A.T) @ x


@quadratic_gradient.mistake(NOT_SYMMETRIC, credit=0.5)
def gradient_as_if_symmetric(A, x):
    return 2 * A @ x


@quadratic_gradient.mistake("$x$ appears twice in the product; differentiate both.")
def one_factor(A, x):
    return A @ x


@problem(quadratic_form)
def quadratic_hessian(A):
    return A + A.T


@quadratic_hessian.mistake(f"A Hessian is symmetric. {NOT_SYMMETRIC}", credit=0.5)
def hessian_as_if_symmetric(A):
    return 2 * A


def polynomial(rng):
    return dict(c=whole(rng, 3), x=whole(rng, 2))


@problem(polynomial)
def component_gradient(c, x):
    (c1, c2, c3), (x1, x2) = c, x
    return 2 * c1 * x1 + c2 * x2, c2 * x1 + 2 * c3 * x2


@component_gradient.alternative
def as_a_quadratic_form(c, x):
    return quadratic_gradient(np.array([[c[0], c[1]], [0, c[2]]]), x)


@component_gradient.mistake(
    "In a symmetric matrix, the two cross entries share $c_2$ between them."
)
def cross_term_twice(c, x):
    return 2 * np.array([[c[0], c[1]], [c[1], c[2]]]) @ x


def point_in_the_plane(rng):
    return dict(x=rng.normal(1, 2, size=2))


@problem(point_in_the_plane)
def jacobian(x):
    x1, x2 = x
    return np.array([[x2, x1], [1, 2 * x2]])


@jacobian.mistake("This is the transpose: each row belongs to one output.", credit=0.5)
def transposed(x):
    return jacobian(x).T


# The two rules


@assumes(A="square")
def two_forms(rng, size):
    p = size + 3
    a, x, h, A = *rng.normal(size=(3, p)), rng.normal(size=(p, p))
    return dict(a=a, x=x, h=h, A=A, g=a + (A + A.T) @ x)


@problem(two_forms)
def linear_formula(a, x):
    return "a"


@linear_formula.mistake("You differentiated with respect to $a$; the variable is $x$.")
def linear_in_x():
    return "x"


@problem(two_forms)
def quadratic_formula(A, x):
    return "(A + A') x"


@quadratic_formula.alternative
def term_by_term():
    return "A @ x + A.T @ x"


@quadratic_formula.mistake(NOT_SYMMETRIC, credit=0.5)
def formula_as_if_symmetric():
    return "2 A x"


@problem(two_forms)
def first_order_change(a, A, x, h, g):
    return """
    a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax
    = a'h + x'Ah + h'Ax + h'Ah
    = g'h + h'Ah  # h'Ax = (Ax)'h, x'Ah = (A'x)'h, and g = a + Ax + A'x
    """


@first_order_change.alternative
def cancelling_last():
    return """
    a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax
    = a'x + a'h + x'Ax + x'Ah + h'Ax + h'Ah - a'x - x'Ax
    = a'h + x'Ax + x'Ah + h'Ax + h'Ah - x'Ax
    = a'h + x'(A + A')h + h'Ah
    = g'h + h'Ah
    """


@first_order_change.mistake(
    r"$x^\top A h$ and $h^\top A x$ differ, since $A$ need not be symmetric."
)
def cross_terms_merged():
    return "a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax = a'h + 2 x'Ah + h'Ah"


@first_order_change.mistake(
    r"$h^\top A x$ and $x^\top A h$ differ, since $A$ need not be symmetric."
)
def cross_terms_merged_the_other_way():
    return "a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax = a'h + 2 h'Ax + h'Ah"


@first_order_change.mistake("A product of two sums has four terms; two of them mix $x$ and $h$.")
def no_cross_terms():
    return "a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax = a'h + h'Ah"


@first_order_change.mistake("This is an exact identity, so the term of second order in $h$ stays.")
def second_order_dropped():
    return "a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax = a'h + x'Ah + h'Ax"


# Least squares


@assumes(H="symmetric")
def regression(rng, size):
    n, p, scale = size + 6, size + 3, unit(rng)
    X = scale * rng.normal(size=(n, p))
    beta, h, v = rng.normal(size=(3, p)) / scale
    y, w = rng.normal(size=n), rng.uniform(0.2, 3, size=n)
    lam = n * scale**2 * rng.uniform(0.2, 1.2)
    return dict(X=X, y=y, beta=beta, h=h, v=v, w=w, W=np.diag(w), lam=lam, H=2 * X.T @ X)


def ols(X, y):
    return solve(X.T @ X, X.T @ y)


@problem(regression)
def squared_error_change(X, y, beta, h):
    return """
    ||y - X(beta + h)||^2 - ||y - X beta||^2
    = ||y - X beta||^2 - 2 (Xh)'(y - X beta) + ||Xh||^2 - ||y - X beta||^2  # expand
    = -2 h'X'(y - X beta) + ||Xh||^2
    """


@squared_error_change.alternative
def term_by_term_expansion():
    return """
    ||y - X(beta + h)||^2 - ||y - X beta||^2
    = y'y - 2 y'X(beta + h) + ||X(beta + h)||^2 - y'y + 2 y'X beta - ||X beta||^2
    = -2 y'X(beta + h) + ||X(beta + h)||^2 + 2 y'X beta - ||X beta||^2
    = y'y - 2 y'X beta - 2 y'Xh + ||X beta||^2 + 2 beta'X'Xh + ||Xh||^2
      - y'y + 2 y'X beta - ||X beta||^2
    = -2 h'X'(y - X beta) + ||Xh||^2
    """


@squared_error_change.alternative
def cancelling_at_once():
    return """
    ||y - X(beta + h)||^2 - ||y - X beta||^2
    = ||y - X beta||^2 - (Xh)'(y - X beta) - (y - X beta)'Xh + ||Xh||^2 - ||y - X beta||^2
    = -(Xh)'(y - X beta) - (y - X beta)'Xh + ||Xh||^2
    = -2 h'X'(y - X beta) + ||Xh||^2
    """


@squared_error_change.mistake(
    r"The minus applies to both terms: $y - X(\beta + h) = y - X\beta - Xh$."
)
def bracket_sign():
    return "||y - X(beta + h)||^2 - ||y - X beta||^2 = ||y - X beta + Xh||^2 - ||y - X beta||^2"


@squared_error_change.mistake("Squaring a difference gives two equal cross terms.")
def one_cross_term():
    return "||y - X(beta + h)||^2 - ||y - X beta||^2 = -h'X'(y - X beta) + ||Xh||^2"


@squared_error_change.mistake("The last term is $(-Xh)$ times itself, so it is added.")
def square_subtracted():
    return "||y - X(beta + h)||^2 - ||y - X beta||^2 = -2 h'X'(y - X beta) - ||Xh||^2"


def at_the_minimum(rng, size):
    model = regression(rng, size)
    X, y = model["X"], model["y"]
    return dict(X=X, y=y, beta=ols(X, y), g=np.zeros(X.shape[1]))


@problem(at_the_minimum)
def normal_equations(X, y, beta, g):
    return """
    X'y - X'X beta
    = -g / 2
    = 0
    """


@normal_equations.alternative
def from_the_gradient():
    return """
    0 = grad_beta ||y - X beta||^2 = -2 X'(y - X beta) = -2 X'y + 2 X'X beta
    X'y - X'X beta = -1/2 (-2 X'y + 2 X'X beta) = 0
    """


@normal_equations.mistake(
    r"Taking $X^\top$ out of $X^\top X \beta$ leaves $X \beta$, with its sign."
)
def factored_out_wrongly():
    return "X'y - X'X beta = X'(y + X beta)"


@problem(regression)
def hessian_form(H, X, v, y, beta):
    return """
    v'Hv
    = 2 v'X'Xv  # the gradient is 2 X'X beta - 2 X'y
    = 2 ||Xv||^2  # v'X' is (Xv)'
    """


@hessian_form.alternative
def differentiating_twice():
    return "v'Hv = v' (grad_beta (2 X'X beta - 2 X'y)) v = 2 ||Xv||^2"


@hessian_form.mistake(r"The gradient is $-2 X^\top (y - X\beta)$; the Hessian keeps its factor 2.")
def hessian_halved():
    return "v'Hv = v'X'Xv"


@hessian_form.mistake(r"The gradient's two minus signs cancel in the term that holds $\beta$.")
def hessian_negative():
    return "v'Hv = -2 v'X'Xv"


def any_rank(rng, size):
    model = regression(rng, size)
    if size % 2:
        model["X"][:, -1] = model["X"][:, 0]
    return model


@problem(any_rank)
def ridge_formula(X, y, lam):
    return "(X'X + lam I)^-1 X'y"


@ridge_formula.alternative
def dual_form():
    return "X' (X X' + lam I)^-1 y"


@ridge_formula.mistake("Both terms of the gradient have a factor 2, so it cancels.", credit=0.5)
def doubled_penalty():
    return "(X'X + 2 lam I)^-1 X'y"


@problem(any_rank)
def ridge_estimate(X, y, lam):
    return solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


@ridge_estimate.alternative
def with_extra_rows(X, y, lam):
    p = X.shape[1]
    return np.linalg.lstsq(np.r_[X, np.sqrt(lam) * np.eye(p)], np.r_[y, np.zeros(p)])[0]


@ridge_estimate.mistake("The penalty here is on the sum of squares, not on its mean.", credit=0.5)
def penalty_times_n(X, y, lam):
    return ridge_estimate(X, y, len(y) * lam)


@ridge_estimate.mistake("Both terms of the gradient have a factor 2, so it cancels.", credit=0.5)
def penalty_doubled(X, y, lam):
    return ridge_estimate(X, y, 2 * lam)


def four_points(rng):
    x = np.arange(1, 5) + rng.integers(-1, 2)
    return dict(x=x, y=np.sort(rng.integers(1, 10, size=4)), b=rng.integers(0, 3, size=2))


def line_design(x):
    return np.column_stack([np.ones(len(x)), x])


@problem(four_points)
def error_gradient(x, y, b):
    X = line_design(x)
    return 2 * (X.T @ X @ b - X.T @ y)


@error_gradient.mistake("Differentiating a square brings down a factor.", credit=0.5)
def halved(x, y, b):
    return error_gradient(x, y, b) / 2


@error_gradient.mistake("This points downhill; a gradient points uphill.", credit=0.5)
def downhill(x, y, b):
    return -error_gradient(x, y, b)


@problem(four_points)
def stationary_point(x, y):
    return ols(line_design(x), y)


@stationary_point.alternative
def by_covariance(x, y):
    slope = np.cov(x, y)[0, 1] / np.var(x, ddof=1)
    return y.mean() - slope * x.mean(), slope


@stationary_point.mistake("The intercept comes first.", credit=0.5)
def slope_first(x, y):
    return np.polyfit(x, y, 1)


@problem(four_points)
def coefficient_shift(x):
    return ols(line_design(x), np.array([0, 0, 0, 1]))


@coefficient_shift.mistake("These are the new coefficients; give only their change.", credit=0.5)
def new_coefficients(x, y):
    return ols(line_design(x), y + np.array([0, 0, 0, 1]))


@problem(regression)
def sensitivity(X):
    return solve(X.T @ X, X.T)


@sensitivity.alternative
def pseudoinverse(X):
    return np.linalg.pinv(X)


@sensitivity.mistake("This is how the fitted values move, not the coefficients.")
def hat_matrix(X):
    return X @ sensitivity(X)


# Weights


@problem(regression)
def weighted_formula(X, W, y):
    return "(X'WX)^-1 X'Wy"


@weighted_formula.mistake("The weights enter both sides of the normal equations.")
def one_side():
    return "(X'WX)^-1 X'y"


@problem(regression)
def weighted_estimate(X, y, w):
    W = np.diag(w)
    return solve(X.T @ W @ X, X.T @ W @ y)


@weighted_estimate.alternative
def by_rescaling(X, y, w):
    return ols(np.sqrt(w)[:, None] * X, np.sqrt(w) * y)


@weighted_estimate.mistake("Scaling a row by its weight puts the weight's square on its error.")
def weights_squared(X, y, w):
    return ols(w[:, None] * X, w * y)


def experiment(rng, size):
    n = size + 7
    T = rng.permutation(np.arange(n) % 2)
    return dict(T=T, y=unit(rng) * rng.normal(1 + 2 * T, 1), e=rng.uniform(0.1, 0.9, size=n))


@problem(experiment)
def weighted_effect(T, y, e):
    _, effect = weighted_estimate(line_design(T), y, T / e + (1 - T) / (1 - e))
    return effect


@weighted_effect.alternative
def hajek(T, y, e):
    return np.average(y, weights=T / e) - np.average(y, weights=(1 - T) / (1 - e))


@weighted_effect.mistake("This divides by $n$; a regression divides by each group's total weight.")
def horvitz_thompson(T, y, e):
    return np.mean(T * y / e - (1 - T) * y / (1 - e))


@weighted_effect.mistake("An untreated unit's weight comes from its chance of going untreated.")
def one_weight_for_all(T, y, e):
    return weighted_estimate(line_design(T), y, 1 / e)[1]


# Likelihoods


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def classification(rng, size):
    n, p, scale = size + 6, size + 3, unit(rng)
    X, beta = scale * rng.normal(size=(n, p)), rng.normal(0, 0.5, size=p) / scale
    return dict(X=X, y=rng.permutation(np.arange(n) % 2), beta=beta, mu=sigmoid(X @ beta))


OF_THE_LOSS = "This belongs to the negative log-likelihood; the problem asks for the likelihood's."


@problem(classification)
def logit_gradient_formula(X, y, mu):
    return "X'(y - mu)"


@logit_gradient_formula.mistake(OF_THE_LOSS, credit=0.5)
def loss_gradient_formula():
    return "X'(mu - y)"


@problem(classification)
def logit_hessian_formula(X, mu):
    return "-X' diag(mu) (I - diag(mu)) X"


@logit_hessian_formula.alternative
def entry_by_entry():
    return "-X.T @ np.diag(mu * (1 - mu)) @ X"


@logit_hessian_formula.mistake(OF_THE_LOSS, credit=0.5)
def loss_hessian_formula():
    return "X' diag(mu) (I - diag(mu)) X"


@problem(classification)
def logit_gradient(X, y, beta):
    return X.T @ (y - sigmoid(X @ beta))


@logit_gradient.mistake(OF_THE_LOSS, credit=0.5)
def loss_gradient(X, y, beta):
    return -logit_gradient(X, y, beta)


@logit_gradient.mistake("Compare $y$ with the probabilities, not with the linear predictor.")
def no_sigmoid(X, y, beta):
    return X.T @ (y - X @ beta)


@problem(classification)
def logit_hessian(X, beta):
    mu = sigmoid(X @ beta)
    return -X.T @ np.diag(mu * (1 - mu)) @ X


@logit_hessian.mistake(OF_THE_LOSS, credit=0.5)
def loss_hessian(X, beta):
    return -logit_hessian(X, beta)


@logit_hessian.mistake("The logistic function's derivative has a second factor.")
def half_the_derivative(X, beta):
    return -X.T @ np.diag(sigmoid(X @ beta)) @ X


@problem
def logit_shape():
    return "concave"


@logit_shape.mistake("That describes the negative log-likelihood. Look at your Hessian's sign.")
def as_a_loss():
    return "convex"


def fitted_model(rng, size):
    X, y, beta, _ = at_the_minimum(rng, size).values()
    return dict(e=y - X @ beta, n=len(y), k=len(beta))


@problem(fitted_model)
def variance_mle(e, n, k):
    return "e'e / n"


@variance_mle.mistake("This is the unbiased estimate. Does $k$ appear in the likelihood at all?")
def unbiased():
    return "e'e / (n - k)"


@problem
def mle_bias():
    return "a"


@mle_bias.mistake("Maximum likelihood does not promise that. Compare the two denominators.")
def no_bias():
    return "b"


# Checking a gradient


def point_and_step(rng, size):
    return dict(x=rng.normal(size=size + 3), h=rng.uniform(0.1, 0.5))


def log_sum_exp(x):
    return np.log(np.sum(np.exp(x)))


@problem(point_and_step)
def central_gradient(x, h):
    steps = h * np.eye(len(x))
    return np.array([(log_sum_exp(x + s) - log_sum_exp(x - s)) / (2 * h) for s in steps])


@central_gradient.mistake("This steps to one side only; a central difference steps to both.")
def forward_difference(x, h):
    return np.array([(log_sum_exp(x + s) - log_sum_exp(x)) / h for s in h * np.eye(len(x))])


@central_gradient.mistake("The two points lie two steps apart.", credit=0.5)
def one_step(x, h):
    return 2 * central_gradient(x, h)


@central_gradient.mistake("This is the exact gradient; the problem asks for its approximation.")
def softmax(x):
    return np.exp(x) / np.exp(x).sum()
