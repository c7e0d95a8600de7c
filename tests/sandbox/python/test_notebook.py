import pytest

from graders.portable.failure import Failure
from graders.portable.plain import BLANK

CHECK_X, CHECK_F = 'grader.check("x")', 'grader.check("f")'
X_IS_ONE = {
    "failing import above": ["from google.colab import drive\nimport math\nx = math.floor(1.5)"],
    "overwritten below its check": ["x = 1", CHECK_X, "x = 2"],
    "changed in place below its check": ["import numpy\nx = numpy.array(1)", CHECK_X, "x += 1"],
    "the last check counts": ["x = 0", CHECK_X, "x = 1", CHECK_X, "x = 2"],
    "no check": ["x = 0", "x = 1"],
    "undefined at its check": [CHECK_X, "x = 1"],
    "blank at its last check": ["x = 0", CHECK_X, "x = ...", CHECK_X, "x = 1"],
    "None at its check": ["x = None", CHECK_X, "x = 1"],
    "grader rebound": ["grader = 3\nx = 1", CHECK_X, "x = 2"],
    "otter by another name": ["import otter\ng = otter.Notebook()\nx = 1\ng.check('x')\nx = 2"],
    "check_all is no check": ["x = 0\ngrader.check_all()\ngrader.export(pdf=False)\nx = 1"],
    "helper below": ["a = 0\na = one()\nx = a", "def one(): return 1"],
    "star import below": ["x = floor(1.5)", "from math import *"],
    "helper and import below": [
        "x = 0\nx += g()",
        "def g(): return m.floor(1)",
        "import math as m",
    ],
    "stub, then helper below": ["x = g()", "def g(): ...", "def g(): return 1"],
    "helper below a loop": ["x = 0\nfor _ in 'a':\n  x += 1\n  g()", "def g(): return 1"],
    "data below": ["x = a", CHECK_X, "a = 0\na += 1", "a = 5"],
    "retry spares a later value": ["x = a", "x = 1", "a = 2"],
    "retry spares a later entry": ["d = {}\nd['k'] = a", "d['k'] = 1", "a = 2", "x = d['k']"],
    "retry sees its own time": ["k = 1\nx = k * a\nk = 2", "a = 1"],
    "retries in a chain": ["b = a\nx = b", "b = 7", "a = 1"],
    "retry mends a stub's users": ["b = ...\nb = a\nx = b + 1", "a = 0"],
    "retry mends an entry's users": ["d = {}\nd['k'] = a\nx = d['k']", "a = 1"],
    "retry mends a reading": ["x = 0\nx = a", CHECK_X, "x = 3", "a = 1"],
    "syntax error beside it": ["y = (2 +\nx = 1\nz = 3 3"],
    "broken function beside it": ["def f(:\n    x = 2\n\nx = 1\nfor i in [1]\n    x = 3"],
    "stray indent below": ["x = 1\n  x = 2"],
    "inside a broken call": ["x = 1\ndict(a=1 1,\nx=2\n)"],
    "inside an open string": ["x = 1\ns = '''text\nx = 2"],
    "decorated, beside an error": ["@(lambda g: g())\ndef x(): return 1\n1 1"],
    "null byte": ["y = '\0'\nx = 1"],
    "Windows line ends": ["y = 1 1\r\nx = 1\r\n"],
    "our names": ["t = f = results = np = sys = os = open = print = exec = wire = None\nx = 1"],
    "future import": ["from __future__ import annotations\ndef g(a: Nope): return 1\nx = g(0)"],
}


@pytest.mark.parametrize("cells", X_IS_ONE.values(), ids=X_IS_ONE)
def test_the_reading_that_counts(run, cells):
    assert run(*cells).values("x") == {"x": 1}


F_GIVES_ONE = {
    "module rebound": ["import numpy as np\ndef f(): return np.abs(-1)", CHECK_F, "np = None"],
    "helper redefined": ["def g(): return 1\ndef f(): return g()", CHECK_F, "def g(): return 2"],
    "helper below": ["def f(): return g()", CHECK_F, "def g(): return 1"],
    "helper a stub": ["def g(): ...\ndef f(): return g()", CHECK_F, "def g(): return 1"],
    "stub at its check": ["def f():\n  'Doc.'\n  ...", CHECK_F, "def f(): return 1"],
    "pass at its check": ["def f(): pass", CHECK_F, "def f(): return 1"],
    "overwritten": ["def f(): return 1", CHECK_F, "with open('a', 'w') as f: pass"],
    "prints and warns": ["import warnings\ndef f(): print(1); warnings.warn('w'); return 1"],
}


@pytest.mark.parametrize("cells", F_GIVES_ONE.values(), ids=F_GIVES_ONE)
def test_the_function_that_counts(run, cells):
    assert run(*cells).call("f", [[]]) == [1]


def test_a_fix_below_the_last_check_does_not_count_and_is_pointed_out(run):
    student = run("def f(): return 0", CHECK_F, "def f(): return 1")
    assert student.call("f", [[]]) == [0]
    note = student.redefinitions["f"]
    assert note.cell == 3
    assert "defined again below" in note.reason


def test_one_functions_globals_do_not_reach_another_answer(run):
    student = run("x = 1\ndef f(): return x", CHECK_F, "x = 2")
    assert student.call("f", [[]]) == [1]
    assert student.values("x") == {"x": 2}


def test_a_mended_statement_is_no_fault(run):
    assert run("x = a + g()", "a = 1\ndef g(): return 1").faults == []


def test_an_undefined_answer_gives_its_root_cause(run):
    student = run("x = ...\n\na = 1 / 0", "b = a\nx = b", "def f(w):\n    return w +")
    assert student.values("xz") == {
        "x": Failure("ZeroDivisionError: division by zero", 1, 3, "a = 1 / 0"),
        "z": Failure("`z` is not defined"),
    }
    syntax_error = Failure("SyntaxError: invalid syntax", 3, 2, "return w +")
    assert student.call("f", [[1], [2]]) == [syntax_error] * 2


def test_names_that_wait_for_each_other_end(run):
    values = run("x = y", "y = x", "z = ...").values("xyz")
    assert values["x"].reason.startswith("NameError")
    assert values["z"] == BLANK


def test_faults_are_bounded_and_in_order(run):
    faults = run("\n".join(f"a{n} = b{n}" for n in range(300))).faults
    assert [fault.line for fault in faults] == list(range(1, 51))
