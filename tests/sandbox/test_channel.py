"""A confined process answers the judge with garbage, silence and endless data.

Whatever is endless here stops by itself within seconds, in case the guard under test does not.
"""

import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graders.portable.failure import Failure
from graders.sandbox import Limits, Program

SETUP = """
import os, time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
def keep_sending(data, pause=0):
    end = time.time() + 5
    while time.time() < end:
        os.write(200, data)
        time.sleep(pause)
x = 1
"""
INTERFERED = "it interfered with the grader's connection to the notebook"
TIME = "it ran for more than 0.3 seconds"


def test_an_enormous_answer_costs_no_other(run):
    x, y = run("x = 'a' * 30_000_000\ny = 2").values("xy").values()
    assert (x.description, y) == ("far more data than any answer needs", 2)


@pytest.mark.parametrize(
    "sent",
    [
        r"b'garbage\n'",
        r"b'[1]\n'",
        r"b'[' * 10**5 + b'\n'",
        "b'a' * 30_000_000",
        r"""b'{"type":"dict","items":{"step":1,"failure":2}}\n'""",
    ],
)
def test_whatever_is_sent_to_the_judge_is_the_students_failure(run, sent):
    tamper = f"def f():\n  open(200, 'wb', closefd=False).write({sent})"
    student = run(SETUP, tamper, "f()\ny = 2")
    [failure] = student.call("f", [[]])
    assert "interfered" in failure.reason
    assert [(fault.cell, fault.reason) for fault in student.faults] == [(3, failure.reason)]
    assert student.values("xy") == {"x": 1, "y": 2}


def test_false_progress_buys_no_time(run):
    forever = """
from graders.portable import wire
for n in range(500):
    os.write(200, wire.dumps({'step': {'cell': 2, 'line': 1, 'column': n}}) + b'\\n')
    spin(0.01)
y = 2"""
    y = run(SETUP, forever, notebook_seconds=0.2).values("y")["y"]
    assert "the notebook ran for more than 0.2 seconds" in y.reason


def test_a_reported_place_is_looked_up_by_the_judge(run):
    forge = """from graders.portable import wire
def f(line):
    report = {'reason': 'r', 'cell': 2, 'line': line, 'source': 'forged'}
    os.write(200, wire.dumps({'failure': report}) + b'\\n')"""
    assert run(SETUP, forge).call("f", [[2]]) == [Failure("r", 2, 2, "def f(line):")]
    assert run(SETUP, forge).call("f", [[-1]]) == [Failure("r", 2)]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("time.sleep(5)", TIME),
        ("os.write(200, b'{\"type\":'); time.sleep(5)", TIME),
        ("os.close(200); time.sleep(5)", TIME),
        ("os.read(200, 1)", TIME),
        ("os.kill(os.getpid(), 19)", TIME),
        ("keep_sending(b' ', pause=0.01)", TIME),
        ("keep_sending(b'0' * 2**16)", INTERFERED),
        ("keep_sending(b'\\n')", INTERFERED),
    ],
    ids=[
        "silent",
        "half a line",
        "hung up",
        "listening",
        "stopped",
        "drip",
        "flood",
        "blank lines",
    ],
)
def test_silence_and_endless_data_cost_only_their_own_answer(run, body, reason):
    student = run(SETUP, f"def f():\n  {body}", "f()\ny = 2", cell_seconds=0.3, call_seconds=0.3)
    assert [(fault.cell, fault.reason) for fault in student.faults] == [(3, reason)]
    assert student.call("f", [[]])[0].reason == reason
    assert student.values("xy") == {"x": 1, "y": 2}


def test_many_large_answers_are_not_all_kept(run):
    student = run("def f(n): return 'a' * n\nx = y = z = f(20_000_000)")
    assert [type(value) for value in student.values("xyz").values()] == [str, str, Failure]
    tracemalloc.start()
    *large, small = student.call("f", [[10_000_000]] * 20 + [[1]])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (small, large[-1].reason) == ("a", "it gave far more data than any answer needs")
    assert peak < 120_000_000


KEYS = "step faults redefinitions outputs at value failure cell line column defines reason x f 1 2"
MESSAGES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2**70) | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5).map(
            lambda items: {"type": "dict", "items": items}
        )
    ),
)


@settings(max_examples=40)
@given(st.lists(MESSAGES, min_size=1, max_size=3), st.sampled_from(["", "f()"]))
def test_no_forged_message_is_taken_for_a_fault_of_ours(sandbox, messages, while_running):
    lines = "".join(f"{json.dumps(message)}\n" for message in messages).encode()
    cells = (SETUP, f"def f(): os.write(200, {lines!r})", while_running)
    limits = Limits(cell_seconds=0.3, call_seconds=0.3)
    with sandbox.run(Program(tuple(enumerate(cells, 1)), ("x", "f"), {}, limits=limits)) as student:
        assert len(student.call("f", [[], []])) == 2
        assert list(student.values(["x"])) == ["x"]
        assert all(isinstance(fault.reason, str) for fault in student.faults)
