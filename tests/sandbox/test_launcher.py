import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from graders.errors import GraderError
from graders.sandbox import Program, Sandbox


def program(source):
    return Program(((1, source),), ("x",), {})


def x_of(sandbox, source):
    with sandbox.run(program(source)) as student:
        return student.values("x")["x"]


def test_threads_and_forks_share_one_warm_parent(sandbox):
    fork = multiprocessing.get_context("fork")
    results = fork.SimpleQueue()
    workers = [
        fork.Process(target=lambda n=n: results.put(x_of(sandbox, f"x = {n}"))) for n in range(3)
    ]
    for worker in workers:
        worker.start()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: x_of(sandbox, f"x = {n}"), range(12))) == list(range(12))
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0, 0, 0]
    assert sorted(results.get() for _ in workers) == [0, 1, 2]


def test_a_missing_package_is_named():
    with pytest.raises(GraderError, match="`not_a_package`, but it is not installed"):
        Sandbox(["numpy", "not_a_package"], [])


def test_a_full_disk_is_our_fault(sandbox, monkeypatch):
    full = shutil.disk_usage("/")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    with pytest.raises(GraderError, match="is full"):
        x_of(sandbox, "x = 1")


def test_only_what_is_asked_for_is_warm_and_a_dead_parent_is_our_fault():
    preload = ["this", "numpy.f2py.__main__", "numpy.nothing", "scipy.constants"]
    with Sandbox(["numpy", "scipy", "matplotlib"], [], preload) as sandbox:
        loaded = set(x_of(sandbox, "import sys\nx = list(sys.modules)"))
        assert {"numpy", "pandas", "IPython", "scipy.constants"} <= loaded
        assert not loaded & {"this", "numpy.f2py.__main__", "matplotlib", "otter.check"}

        # Building a font list starts a timer, to apologise for the wait.
        late = "import threading\nthreading.Timer = None\nimport matplotlib.pyplot as plt\n"
        assert x_of(sandbox, late + "plt.plot([1, 2])\nplt.show()\nx = plt.gca()").panels

        with sandbox.run(program("import os\nx = os.getppid()")) as student:
            parent = student.values("x")["x"]
            os.kill(parent, 9)
            os.waitid(os.P_PID, parent, os.WEXITED | os.WNOWAIT)
            with pytest.raises(GraderError, match="warm parent has stopped"):
                student.values("x")
        with pytest.raises(GraderError, match="warm parent has stopped"):
            x_of(sandbox, "x = 1")


def test_nothing_outlives_a_killed_judge():
    notebook = """import os, subprocess
x = [os.getcwd(), os.getpid(), os.getppid(), subprocess.Popen(['sleep', '30']).pid]"""
    code = f"""import time
from graders.sandbox import Program, Sandbox
with Sandbox([], []) as sandbox, sandbox.run(Program(((1, {notebook!r}),), (), {{}})) as student:
    print(*student.values('x')['x'], sep='\\t', flush=True)
    time.sleep(30)"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as judge:
        scratch, *pids = judge.stdout.readline().split("\t")
        student, parent, child = (psutil.Process(int(pid)) for pid in pids)
        assert Path(scratch).exists()
        judge.kill()
    deadline = time.monotonic() + 20
    while not ended(parent) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert all(map(ended, (parent, student, child)))
    assert not Path(scratch).parent.exists()


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_importing_needs_neither_numpy_nor_linux():
    code = """import sys
sys.modules.update(dict.fromkeys(['numpy', 'pandas', 'pyseccomp', 'fcntl', 'resource', 'pwd']))
from graders.sandbox import confinement_available
sys.platform = 'darwin'
print(confinement_available())"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
