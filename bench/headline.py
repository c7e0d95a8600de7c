"""One assignment and one class of notebooks, which all three graders can grade."""

import json
from pathlib import Path

from ruamel.yaml import YAML

from graders.course.new import create_course

DATA = "florida-votes-2000.csv"

# `{own}` makes every notebook distinct.
PREAMBLE = f"""\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

votes = pd.read_csv("{DATA}")
rng = np.random.default_rng({{own}})
rng.normal(size=(30, 3)).mean(axis=0)"""

RIGHT = {
    "gradient": "def gradient(X, w):\n    return 2 * X.T @ (X @ w)",
    "residuals": """\
def residuals(X, y):
    A = np.column_stack([np.ones(len(y)), X])
    return y - A @ np.linalg.lstsq(A, y, rcond=None)[0]""",
    "ridge_variance": """\
def ridge_variance(X, lam, sigma2):
    W = np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1]))
    return sigma2 * W @ X.T @ X @ W""",
    "votes_plot": """\
votes_plot, ax = plt.subplots()
ax.scatter(votes.Bush2000, votes.Buchanan2000)
ax.set(xlabel="Bush", ylabel="Buchanan")
plt.show()""",
    "palm_beach_interval": """\
rest = votes[votes.County != "Palm Beach"]
x, y, x0 = np.log(rest.Bush2000), np.log(rest.Buchanan2000), np.log(152846)
b, a = np.polyfit(x, y, 1)
s2 = ((y - a - b * x) ** 2).sum() / 64
se = np.sqrt(s2 * (1 + 1 / 66 + (x0 - x.mean()) ** 2 / ((x - x.mean()) ** 2).sum()))
palm_beach_interval = np.exp(a + b * x0 + stats.t.ppf([0.025, 0.975], 64) * se)""",
}
# Each earns nothing from any of the graders.
SLIPS = {
    "gradient": ("2 * X.T", "3 * X.T"),
    "residuals": ("np.ones(len(y)), ", ""),
    "ridge_variance": (" @ X.T @ X @ W", ""),
    "votes_plot": (', ylabel="Buchanan"', ""),
    "palm_beach_interval": ("152846", "15284"),
}

_INSTANCES = """\
import numpy as np
for size in range(8):
    _rng = np.random.default_rng(size)
    _X, _y = _rng.normal(size=(size + 6, size + 3)), _rng.normal(size=size + 6)
    _w, _A = _rng.normal(size=size + 3), np.c_[np.ones(size + 6), _X]
    _B = np.linalg.solve(_X.T @ _X + 5 * np.eye(size + 3), _X.T)
    assert np.allclose({})"""
# What an instructor would write for otter or nbgrader.
ASSERTS = {
    "gradient": _INSTANCES.format("gradient(_X, _w), 2 * _X.T @ _X @ _w"),
    "residuals": _INSTANCES.format("residuals(_X, _y), _y - _A @ np.linalg.pinv(_A) @ _y"),
    "ridge_variance": _INSTANCES.format("ridge_variance(_X, 5, 2), 2 * _B @ _B.T"),
    "votes_plot": "assert len(votes_plot.axes[0].collections[0].get_offsets()) == 67\n"
    "assert votes_plot.axes[0].get_xlabel() and votes_plot.axes[0].get_ylabel()",
    "palm_beach_interval": "import numpy as np\n"
    "assert np.allclose(palm_beach_interval, [250.800, 1399.16], rtol=1e-5)",
}

_SOLUTION = """\
from pathlib import Path
from runpy import run_path

_shipped = {}
for _name in ("least-squares", "ridge"):
    _shipped |= run_path(str(Path(__file__).with_name(f"{_name}.py")))
for _name in %r:
    globals()[_name] = _shipped[_name]
"""


def write_course(folder: Path) -> None:
    """The shipped course, plus `headline`: five of its problems, worth a point each."""
    create_course(folder)
    yaml = YAML()
    shipped: dict[str, dict[str, object]] = {}
    for name in ("least-squares", "ridge"):
        shipped |= yaml.load(folder / "assignments" / f"{name}.yaml")["problems"]
    names = ["best_model", *RIGHT]
    problems = {name: {**shipped[name], "points": 1} for name in names}
    assignment = {"title": "Headline", "data": {"votes": DATA}, "problems": problems}
    yaml.dump(assignment, folder / "assignments" / "headline.yaml")
    (folder / "solutions" / "headline.py").write_text(_SOLUTION % names)


def expected_score(index: int) -> int:
    """Every third student has one slip."""
    return len(RIGHT) - (index % 3 == 0)


def notebook(index: int, extra: tuple[str, ...] = (), stored: int = 0, tests: bool = False) -> str:
    """With nbgrader's cell marks, which the others ignore. `tests` gives its source notebook."""
    answers = dict(RIGHT)
    if not tests and expected_score(index) < len(RIGHT):
        name = list(RIGHT)[index // 3 % len(RIGHT)]
        answers[name] = answers[name].replace(*SLIPS[name])
    cells = [_cell(PREAMBLE.format(own=index)), *map(_cell, extra)]
    for name, code in answers.items():
        cells.append(_cell(code, grade_id=name, solution=True))
        check = f"### BEGIN HIDDEN TESTS\n{ASSERTS[name]}\n### END HIDDEN TESTS" if tests else ""
        cells.append(_cell(check, grade_id=f"test_{name}", grade=True, locked=True, points=1))
    if stored:
        picture = {"image/png": "QUJD" * (stored // 4)}
        cells[0]["outputs"] = [{"output_type": "display_data", "data": picture, "metadata": {}}]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    metadata = {"kernelspec": kernel}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def short_notebook(index: int) -> str:
    """The same work in five cells."""
    whole = json.loads(notebook(index))
    preamble, first, *others = (cell["source"] for cell in whole["cells"] if cell["source"])
    return json.dumps(whole | {"cells": list(map(_cell, [f"{preamble}\n{first}", *others]))})


def _cell(source: str, **marks: object) -> dict[str, object]:
    unset = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    metadata = {"nbgrader": unset | marks} if marks else {}
    unrun: dict[str, object] = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "source": source, "metadata": metadata, **unrun}
