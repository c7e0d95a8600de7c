"""The small course that the service's tests run."""

from tests.courses import notebook, write_course

PROBLEMS = """
gradient:
  title: The gradient
  ask: Return the gradient of $w^\\top X^\\top X w$.
  answer: function
  points: 4
best_model:
  ask: Which model fits best?
  answer: choice
  options: [linear, log, square]
  points: 2
parameters:
  ask: How many letters has your model's name?
  answer: value
  points: 1
why:
  title: Why it is convex
  ask: Why is $\\|Xw\\|^2$ convex?
  answer: written
  points: 3
  rubric: {RUBRIC names the Hessian: 2, RUBRIC shows that it is semidefinite: 1}
  model: MODEL The Hessian is $2 X^\\top X$.
"""
SOLUTION = """
@problem(regression)
def gradient(X, w):
    return 2 * X.T @ X @ w

@gradient.mistake("HINT w appears twice.", credit=0.5)
def one_factor(X, w):
    return X.T @ X @ w

@problem
def best_model():
    return "log"

@problem
def parameters(best_model):
    return len(best_model)
"""
SETTINGS = """
packages: [numpy]
late: {zone: America/New_York, slip_days: 1, percent_per_day: 10, max_days: 3}
"""
ROSTER = "Name,Email,Student ID\n" + "".join(
    f"Test Student {n},s{n}@example.edu,100{n}\n" for n in (1, 2, 3)
)


def write(folder, due="2999-01-15 23:59"):
    return write_course(folder, PROBLEMS, SOLUTION, top=f"due: {due}\n", settings=SETTINGS)


def work(factor=2, choice="log", why="Its Hessian is $2X^\\top X \\succeq 0$.", more=""):
    """As it stands, right: 7 automatic points."""
    from graders.grading.written import label

    return notebook(
        f"def gradient(X, w):\n    return {factor} * X.T @ X @ w",
        f"best_model = {choice!r}\nparameters = {len(choice)}",
        f"md:{label('why')}\n\n{why}",
        more,
    )
