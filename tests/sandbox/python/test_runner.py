import numpy as np
import pytest

from graders.portable.failure import Failure
from graders.sandbox import Program, Sandbox

HARMLESS = {
    "installs": "!pip install nothing\n%pip install nothing\n!conda install -y nothing",
    "bare install": "pip install nothing",
    "magics": "%matplotlib inline\n%config InlineBackend.figure_format = 'svg'\n%timeit 1",
    "extension": "%load_ext autoreload\n%autoreload 2",
    "debuggers": "breakpoint()\nimport pdb; pdb.set_trace()",
    "another backend": "import matplotlib\nmatplotlib.use('TkAgg')",
    "closed streams": "import sys\nsys.stdout.close(); sys.stderr.close(); sys.stdin.close()",
    "closed descriptors": "import os\nos.closerange(0, 100)",
    "replaced stream": "import sys\nwith open('log', 'w') as sys.stdout: pass",
    "chdir": "import os\nos.chdir('/')\nopen('b', 'w')",
    "cd": "%cd ..",
    "thread": "import threading, time\nthreading.Thread(target=time.sleep, args=[5]).start()",
    "fork": "import os\nos.fork()",
    "copy": "import shutil\nshutil.copy2('a.csv', 'b.csv')",
    "setup cell": "from grader_kit import start",
}


@pytest.mark.parametrize("cell", HARMLESS.values(), ids=HARMLESS)
def test_harmless_cells(run, cell):
    student = run(cell, "x = open('a.csv').read()\nprint(x)", data={"a.csv": b"a"})
    assert student.faults == []
    assert student.values("x") == {"x": "a"}
    assert student.outputs[2] == "a\n"


def test_input_does_not_wait(run):
    student = run("y = input('Name?')\nx = 1")
    assert student.values("x") == {"x": 1}
    assert student.faults[0].reason.startswith("EOFError: nobody can type")


def test_lines_keep_their_numbers_among_magics(run):
    student = run("%%time\n1 / 0\nx = 1", "\n\n!true\n%time y = 2\n1 / 0")
    assert student.values("xy") == {"x": 1, "y": 2}
    assert [(fault.cell, fault.line) for fault in student.faults] == [(1, 2), (2, 5)]


def test_outputs_are_what_jupyter_shows(run):
    table = "import pandas\ndisplay(pandas.DataFrame({'a': [1]}))"
    student = run("print('a')\n1\n2", "3;", table, "n = 4\n!echo {n}", "object()")
    assert student.outputs == {1: "a\n2\n", 3: "   a\n0  1\n", 4: "4\n", 5: "<object at 0x…>\n"}


@pytest.mark.parametrize(
    "path",
    ["/content/drive/MyDrive/a.csv", r"C:\Users\me\A.CSV", "../data/a.csv", "data/a.csv", "a.csv"],
)
def test_data_is_found_under_any_folder(run, path):
    cell = f"""import numpy as np, pandas as pd, pathlib
path = {path!r}
x = [pd.read_csv(path).v[0], np.loadtxt(path, skiprows=1), int(open(path).read()[2:]),
     int(pathlib.Path(path).read_text()[2:])]"""
    files = {"a.csv": b"v\n2", "data/a.csv": b"v\n3"}
    assert run(cell, data={"a.csv": b"v\n1"}, files=files).values("x") == {"x": [1] * 4}


def test_helper_modules_are_imported_and_blamed(run):
    files = {"helper.py": b"def g(n):\n  return 1 // n", "../out": b"", "helper.py/a": b""}
    student = run("from helper import g\ndef f(n):\n  return g(n)", files=files)
    one, failure = student.call("f", [[1], [0]])
    assert (one, failure.line) == (1, 3)
    assert failure.reason.endswith("by zero (in helper.py, line 2)")


def test_a_written_module_is_imported(run):
    assert run("%%writefile mine.py\nx = 1", "from mine import x").values("x") == {"x": 1}


def test_randomness_repeats_at_a_regrade(run):
    cell = """import random, numpy as np
from sklearn.utils import shuffle
def f():
    return [np.random.rand(), np.random.default_rng().random(), np.random.default_rng().random(),
            random.random(), random.Random().random(), np.random.RandomState().rand(),
            str(shuffle(range(20))), str(set('abcdefgh'))]
x = f()"""
    first, second, other = run(cell), run(cell), run(cell, seed=2**70 + 1)
    assert first.values("x") == second.values("x") != other.values("x")
    assert len(set(first.values("x")["x"])) == 8
    first.call("f", [[]])
    assert first.call("f", [[]]) == second.call("f", [[]])


def test_arguments_are_fresh_and_writable(run):
    ones = np.ones(2)
    results = run("def f(a):\n  a += 1\n  return a").call("f", [[ones], [ones]])
    assert [result.tolist() for result in results] == [[2, 2], [2, 2]]


def test_a_failed_call_points_at_the_students_innermost_line(run):
    helper = "import numpy as np\ndef g(n):\n  return np.linalg.inv(np.eye(2) * n)"
    student = run(helper, "def f(n):\n  return f(n) if n < 0 else g(n)[0, 0]", "y = 3")
    singular, endless, one = student.call("f", [[0], [-1], [1]])
    assert (singular.reason, singular.place) == ("LinAlgError: Singular matrix", "cell 1, line 3")
    assert endless.reason.startswith("RecursionError")
    assert (endless.place, one) == ("cell 2, line 2", 1)
    assert student.call("f", [[]])[0].source == "def f(n):"
    assert student.call("y", [[]]) == [Failure("`y` is of type int, but must be a function")]


def test_processes_work_within_the_limits(run):
    student = run(
        "import joblib, multiprocessing, subprocess, sys\ndef g(n): return n + 1",
        "with multiprocessing.Pool() as pool: x = pool.map(g, [1, 2])",
        "y = joblib.Parallel(n_jobs=-1)(joblib.delayed(g)(n) for n in [1, 2])",
        "z = subprocess.check_output([sys.executable, '-c', 'import numpy; print(1)'], text=True)",
    )
    assert student.values("xyz") == {"x": [2, 3], "y": [2, 3], "z": "1\n"}


def test_scikit_learn_works_in_a_students_own_workers(run):
    student = run(
        "import concurrent.futures, multiprocessing\nfrom sklearn.cluster import KMeans",
        "def g(k): return len(set(KMeans(k).fit_predict([[0], [5], [9]])))",
        "with multiprocessing.Pool() as pool: x = pool.map(g, [1, 2])",
        "with concurrent.futures.ProcessPoolExecutor() as pool: y = list(pool.map(g, [3]))",
    )
    assert student.values("xy") == {"x": [1, 2], "y": [3]}


MODELS = """import numpy as np, pandas as pd, scipy.linalg, statsmodels.api as sm
from sklearn.linear_model import LinearRegression
X, v = np.array([[1.0], [2], [4]]), [1, 2, 3]
model, fit = LinearRegression().fit(X, v), sm.OLS(v, X).fit()
def helper(): return model.predict(X)
def predict(X): return X
from scipy.special import expit as squash"""


@pytest.mark.parametrize(
    ("body", "name", "place"),
    [
        ("model.predict(X)", "predict", "cell 2, line 2"),
        ("helper()", "predict", "cell 1, line 5"),
        ("fit.get_prediction(X)", "get_prediction", "cell 2, line 2"),
        ("LinearRegression().fit(X, v)", "fit", "cell 2, line 2"),
        ("np.linalg.inv(X.T @ X)", "inv", "cell 2, line 2"),
        ("scipy.linalg.inv(X.T @ X)", "inv", "cell 2, line 2"),
        ("X.cumsum()", "cumsum", "cell 2, line 2"),
        ("np.matrix(X.T @ X).I", "inv", "cell 2, line 2"),
        ("np.matrix(X.T @ X) ** -1", "inv", "cell 2, line 2"),
        ("np.linalg.matrix_power(X.T @ X, -1)", "inv", "cell 2, line 2"),
        ("pd.DataFrame(X.T @ X).pipe(np.linalg.inv)", "inv", "cell 2, line 2"),
        ("np.apply_along_axis(np.linalg.norm, 0, X)", "norm", "cell 2, line 2"),
        ("np.logaddexp(X, X)", "logaddexp", "cell 2, line 2"),
        ("np.logaddexp.reduce(X)", "logaddexp", "cell 2, line 2"),
        ("squash(X)", "expit", "cell 2, line 2"),
    ],
)
def test_a_forbidden_call_is_named(run, body, name, place):
    [failure] = run(MODELS, f"def f():\n  {body}").call("f", [[]], forbid=[name])
    assert f"it calls `{name}`" in failure.reason
    assert failure.place == place


@pytest.mark.parametrize("body", ["predict(X)", "model.score(X, v)", "fit.resid"])
def test_own_and_indirect_calls_are_not_forbidden(run, body):
    student = run(MODELS, f"def f():\n  {body}\n  return 1")
    assert student.call("f", [[]], forbid=["predict"]) == [1]


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ("np.linalg.cholesky", "cholesky"),
        ("scipy.linalg.cholesky", "cholesky"),
        ("functools.partial(scipy.linalg.cholesky, lower=True)", "cholesky"),
        ("squash", "expit"),
    ],
)
def test_an_answer_that_only_renames_a_forbidden_function_fails(run, answer, name):
    student = run(MODELS, f"import functools\nf = {answer}")
    assert f"it calls `{name}`" in student.call("f", [[np.eye(2)]], forbid=[name])[0].reason
    assert isinstance(student.call("f", [[np.eye(2)]])[0], np.ndarray)


def test_a_library_may_use_a_forbidden_ufunc_and_a_power_needs_no_inverse(run):
    body = "return scipy.special.softmax([0.0, 0]) @ np.linalg.matrix_power(np.eye(2), 2)"
    [result] = run(MODELS, f"def f(): {body}").call("f", [[]], forbid=["exp", "inv"])
    assert result.tolist() == [0.5, 0.5]


def test_await_and_a_kept_timing_work_as_in_jupyter(run):
    student = run(
        "import asyncio\nx = await asyncio.sleep(0, 1)",
        "calls = []\ntiming = %timeit -o -n 1000 -r 3 calls.append(1)\n%timeit calls.append(2)",
        "y, z = timing.average > 0, calls",
    )
    assert student.values("xyz") == {"x": 1, "y": True, "z": [1]}


def test_what_classmates_import_changes_no_result(sandbox):
    cell = """import random, numpy as np, scipy, statsmodels, matplotlib
y = scipy.stats.norm.cdf(0), statsmodels.api.OLS.__name__, matplotlib.pyplot.gca().name
x = random.random(), np.random.rand(), np.random.default_rng().random()
z = statsmodels.nothing"""

    def answers(sandbox):
        with sandbox.run(Program(((1, cell),), ("x", "y", "z"), {})) as student:
            return student.values("xyz")

    with Sandbox(["scipy", "statsmodels", "matplotlib"], []) as cold:
        alone = answers(cold)
    assert alone == answers(sandbox)
    assert alone["y"] == [0.5, "OLS", "rectilinear"]
    assert "has no attribute 'nothing'" in alone["z"].reason
