"""`grade` and `explain` as real processes: stopped, starved of disk, and run twice at once."""

import os
import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.batch.classes import Week, work
from tests.courses import REPOSITORY, notebook
from tests.intake.exports import write_export, zipped


def start(week, *words, limit=None, flags=()):
    command = [sys.executable, *flags, "-m", "graders", *words, "--course", week.course]
    return subprocess.Popen(
        [*map(str, command), "--out", week.out],
        cwd=REPOSITORY,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], -1))),
    )


def finish(process):
    return process.communicate(timeout=120)[0], process.returncode


def test_the_week_from_download_to_explanation(tmp_path):
    week = Week(tmp_path)
    week.write("drop: why")
    faulty = notebook("print('<i>', 6 * 7)\n1 / 0\nseven = 8\n111 * 111").encode()
    export = write_export("canvas", tmp_path, [work().encode(), faulty], points=7)
    words = ("grade", "hw", export.download, "--roster", export.gradebook, "--column", "Homework 1")
    said, status = finish(start(week, *words))
    assert status == 0, said
    assert export.scores((week.out / "gradebook.csv").read_bytes()) == ["7", "0"]

    said, _ = finish(start(week, *words, flags=["-X", "importtime"]))
    assert "2 unchanged, 0 run." in said
    imported = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "pydantic" in imported
    assert not {"otter", "numpy"} & imported

    said, status = finish(start(week, "explain", "hw", export.download, "0000002"))
    assert (status, "Total: 0 of 7" in said, "`seven` is not right" in said) == (0, True, True)
    page = week.text(f"explained/{export.students[2]}.html")
    assert "Printed &lt;i&gt; 42 12321" in page
    assert "ZeroDivisionError" in page.partition("Printed")[2]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_process_and_resumes(tmp_path, stop):
    week = Week(tmp_path)
    slow = "__import__('time').sleep(0.1) or "
    week.hand_in(**{f"s{n:02}": work(seven=f"{slow}{7 + n % 2}") for n in range(16)})
    words = ("grade", "hw", week.inbox, "--jobs", 2)
    run = start(week, *words)
    while len(list(week.out.glob("results/*.json"))) < 3 and run.poll() is None:
        time.sleep(0.01)
    children = psutil.Process(run.pid).children(recursive=True)
    # Ctrl-C goes to the terminal's whole group.
    (os.killpg if stop == signal.SIGINT else os.kill)(run.pid, stop)
    assert finish(run)[1] != 0
    assert children
    assert not [child for child in psutil.wait_procs(children, 0.3)[1] if outlives(child)]
    assert not (week.out / "grades.csv").exists()

    both = [finish(run) for run in [start(week, *words), start(week, *words)]]
    assert [status for _, status in both] == [0, 0]
    assert sorted("16 unchanged" in said for said, _ in both) == [False, True]
    assert all(" unchanged, " in said for said, _ in both)
    assert list(week.column("total").values()) == ["7", "4"] * 8
    assert not list(week.out.rglob("*.partial"))


def outlives(process):
    """An orphan stays a zombie where the first process of a container waits for no one."""
    for _ in range(100):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
        except psutil.NoSuchProcess:
            return False
        time.sleep(0.05)
    return True


def test_a_write_that_fails_leaves_every_file_whole(tmp_path):
    week = Week(tmp_path)
    week.hand_in(a=work(why="Long. " * 500))
    assert finish(start(week, "grade", "hw", week.inbox))[1] == 0
    week.mark("a", "why", "2")
    before = {path: path.read_bytes() for path in week.out.rglob("*") if path.is_file()}
    said, status = finish(
        start(week, "grade", "hw", week.inbox, limit=(resource.RLIMIT_FSIZE, 999))
    )
    assert (status, "File too large" in said, "Traceback" in said) == (1, True, False)
    assert {path: path.read_bytes() for path in week.out.rglob("*") if path.is_file()} == before
    assert finish(start(week, "grade", "hw", week.inbox))[1] == 0
    assert week.column("total") == {"a": "9"}


def test_oversized_and_nested_files_are_refused_under_a_memory_cap(tmp_path):
    week = Week(tmp_path)
    week.hand_in(good=work(), deep='{"cells": ' + "[" * 200_000)
    with (week.inbox / "huge.ipynb").open("wb") as sparse:
        sparse.truncate(4 * 2**30)
    nested = {"a.ipynb": work()}
    for _ in range(20):
        nested = {"a.zip": zipped(nested)}
    (week.inbox / "nested.zip").write_bytes(nested["a.zip"])
    said, status = finish(
        start(week, "grade", "hw", week.inbox, limit=(resource.RLIMIT_DATA, 2**30))
    )
    assert status == 0, said
    assert week.column("total") == {"deep": "", "good": "7", "huge": "", "nested": ""}
