"""Every runaway here also ends by itself, in case the guard under test does not stop it."""

import os
import subprocess
import sys
import time
import tracemalloc

import pytest
from pydantic import ValidationError

from graders.portable.failure import Failure
from graders.sandbox import Limits, Program, Sandbox

SETUP = """
import contextlib, ctypes, os, signal, subprocess, sys, tempfile, threading, time
def spin(seconds=5):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
def in_child(work):
    if (pid := os.fork()) == 0:
        try: work()
        finally: os._exit(0)
    return pid
x = 1
"""
TIME = "it ran for more than 0.2 seconds"
MEMORY = "it used more than 40 MB of memory"
DISK = "it wrote more than 1 MB of files"
PROCESSES = "it started more than 4 processes or threads"
ENDED = "it ended Python, or closed the grader's files"
EXIT = "SystemExit: the code asked Python to exit"
RUNAWAYS = {
    "loop": ("spin()", TIME),
    "loop in C": ("sum(range(10**9))", TIME),
    "interrupts swallowed": (
        "for _ in range(3):\n  with contextlib.suppress(BaseException): spin(2)",
        TIME,
    ),
    "sleep": ("time.sleep(5)", TIME),
    "loop in a child": ("os.waitpid(in_child(spin), 0)", TIME),
    "sleep in a command": ("subprocess.run(['sleep', '5'])", TIME),
    "list": ("a = []\nfor i in range(10**7): a.append(str(i))", MEMORY),
    "memory over children": (
        "[in_child(lambda: (b'a' * 25_000_000, time.sleep(3))) for _ in 'abc'], time.sleep(3)",
        MEMORY,
    ),
    "shared memory": (
        "import mmap; m = mmap.mmap(-1, 10**8)\nfor _ in range(100): m.write(b'a' * 10**6)",
        MEMORY,
    ),
    "file": ("with open('a', 'w') as o:\n  for _ in range(5000): o.write('a' * 1000)", DISK),
    "small files": ("for i in range(2000): open(f'{i}.txt', 'w').close()", DISK),
    "deep folders": (
        "for _ in range(30): os.mkdir('d' * 200); os.chdir('d' * 200); spin(0.001)",
        "it made a folder that is closed or nested too deeply",
    ),
    "nameless files": (
        "for o in (held := [tempfile.TemporaryFile() for _ in range(50)]): o.write(b'a' * 10**6)",
        DISK,
    ),
    "processes": ("for _ in range(20): in_child(lambda: time.sleep(3))", PROCESSES),
    "processes that start processes": (
        "if [os.fork() for _ in range(6)]: time.sleep(3)",
        PROCESSES,
    ),
    "threads": (
        "threading.stack_size(2**18)\n"
        "for _ in range(20): threading.Thread(target=time.sleep, args=[3]).start(); spin(0.002)",
        PROCESSES,
    ),
    "os._exit": ("os._exit(0)", ENDED),
    "killed": (
        "os.kill(os.getpid(), 9)",
        "Python was killed, most likely for using too much memory",
    ),
    "closed descriptors": ("os.closerange(0, 256)", ENDED),
    "segfault": ("ctypes.string_at(0)", "it crashed Python (segmentation fault)"),
    "sys.exit": ("sys.exit(3)", EXIT),
    "exit": ("exit()", EXIT),
}


@pytest.mark.parametrize(("code", "reason"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_stopped_statement_costs_no_other(run, code, reason):
    seconds = 0.2 if reason == TIME else 10
    limits = {"cell_seconds": seconds, "memory_mb": 40, "disk_mb": 1, "processes": 4}
    student = run(SETUP, f"y = 2\n{code}\nz = 3", **limits)
    assert student.values("xyz") == {"x": 1, "y": 2, "z": 3}
    [fault] = student.faults
    assert (fault.reason, fault.cell) == (reason, 2)
    assert fault.source
    assert fault.source in code


def test_the_answer_of_a_stopped_statement_says_why(run):
    student = run(SETUP, "y = spin()\nz = y + 1", cell_seconds=0.2)
    assert student.values("z") == {"z": Failure(TIME, 2, 1, "y = spin()")}


def test_many_runaways_are_bounded_and_definitions_survive(run):
    cells = [SETUP, *["spin()"] * 200, "def f(): return x"]
    student = run(*cells, cell_seconds=0.2, notebook_seconds=0.4)
    assert student.call("f", [[]]) == [1]
    assert student.faults[-1].reason.startswith("it was not run, because the notebook ran for")


def test_a_slow_notebook_keeps_what_it_got_to(run):
    student = run(SETUP, *["spin(0.05)"] * 40, "y = 2", notebook_seconds=0.3)
    x, y = student.values("xy").values()
    assert x == 1
    assert y.reason == "it was not run, because the notebook ran for more than 0.3 seconds"


@pytest.mark.parametrize(("body", "reason"), [("spin()", TIME), ("os._exit(0)", ENDED)])
def test_a_stopped_call_fails_the_rest_of_its_request_only(run, body, reason):
    student = run(SETUP, f"def f(n):\n  if n == 2: {body}\n  return n", call_seconds=0.2)
    failure = Failure(reason, 2, 1, "def f(n):")
    assert student.call("f", [[1], [2], [3]]) == [1, failure, failure]
    assert student.call("f", [[3]]) == [3]
    assert student.values("x") == {"x": 1}


def test_a_value_that_hangs_when_read_costs_no_other(run):
    hangs = "class A:\n  def __array__(self, *a, **k): spin()\ny = A()\nz = 3"
    values = run(SETUP, hangs, call_seconds=0.2).values("xyz")
    assert values == {"x": 1, "y": Failure(TIME), "z": 3}


def test_waiting_for_a_cpu_is_free(run):
    cpu = min(os.sched_getaffinity(0))
    busy = "import time\nend = time.time() + 5\nwhile time.time() < end: pass"
    student = run(SETUP, "y = os.getpid()\ndef f(): spin(0.1); return 1", call_seconds=0.3)
    rivals = [subprocess.Popen([sys.executable, "-S", "-c", busy]) for _ in range(8)]
    try:
        for pid in (student.values("y")["y"], *(rival.pid for rival in rivals)):
            os.sched_setaffinity(pid, {cpu})
        assert student.call("f", [[]]) == [1]
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_one_kill_from_outside_is_not_held_against_the_student(run):
    student = run(SETUP, "y = os.getpid()\ndef f(): return 1")
    os.kill(student.values("y")["y"], 9)
    assert student.call("f", [[]]) == [1]


def test_floods_of_text_are_cut_short(run):
    run("x = 1")  # So that the judge's imports are not counted.
    tracemalloc.start()
    flood = "for _ in range(200): print('a' * 10**6)"
    student = run(flood, "raise ValueError('b' * 10**7)", "x = 1", output_kb=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10**6
    assert student.outputs == {1: "a" * 1023 + "…"}
    assert student.faults[0].reason.startswith("ValueError: bbb")
    assert len(student.faults[0].reason) <= 500
    assert student.values("x") == {"x": 1}


@pytest.mark.parametrize("given", [{"seconds": 1}, {"cell_seconds": 0}, {"memory_mb": True}])
def test_bad_limits_are_refused(given):
    with pytest.raises(ValidationError):
        Limits(**given)


def test_a_quick_statement_over_a_limit_is_not_blamed_on_the_next(run):
    written = "for i in range(3): open(f'{i}', 'w').write('a' * 500_000); spin(0.003)"
    student = run(SETUP, written, "z = spin(0.2) or 3", disk_mb=1)
    assert student.values("z") == {"z": 3}
    assert [(fault.cell, fault.reason) for fault in student.faults] == [(2, DISK)]


@pytest.mark.parametrize(
    ("cell", "result"),
    [
        ("time.sleep(8)\ndef f(): return 1", 1),
        ("def f(): time.sleep(8)", "the time for the whole submission ran out"),
    ],
)
def test_a_deadline_costs_only_what_is_slow(cell, result):
    program = Program(((1, SETUP), (2, cell)), ("x", "f"), {}, limits=Limits(call_seconds=10))
    with Sandbox([], [], deadline=time.monotonic() + 7) as sandbox, sandbox.run(program) as student:
        [got] = student.call("f", [[]])
        assert getattr(got, "reason", got) == result
        assert student.values("x") == {"x": 1}
        assert student.ran_short
