"""Run commands and time them."""

import csv
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")
CORES = len(os.sched_getaffinity(0))
GRADER = str(Path(sys.executable).with_name("grader"))
# Every grader gets one thread of linear algebra for each notebook that it runs.
ENVIRONMENT = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}


class Graded(NamedTuple):
    seconds: float
    totals: list[float]


def run(*command: object, folder: Path | None = None) -> str:
    words = [str(word) for word in command]
    # nbgrader calls other programs of its environment by name.
    path = os.pathsep.join([str(Path(words[0]).parent), os.environ["PATH"]])
    environment = {**ENVIRONMENT, "PATH": path}
    done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def on_all_cores(work: Callable[[Item], object], items: Sequence[Item]) -> float:
    with ThreadPoolExecutor(CORES) as pool:
        return seconds(lambda: list(pool.map(work, items)))


def write_class(folder: Path, texts: Iterable[str], suffix: str = "ipynb") -> list[Path]:
    folder.mkdir(parents=True)
    paths = []
    for index, text in enumerate(texts):
        paths.append(folder / f"s{index:05}.{suffix}")
        paths[-1].write_text(text, encoding="utf-8")
    return paths


def grade(course: Path, assignment: str, path: Path, *options: object) -> Graded:
    """`grader grade` from a cold start, with confinement on and feedback written."""
    out = path.with_name(f"{path.name}-grades")
    shutil.rmtree(out, ignore_errors=True)
    command = (GRADER, "grade", assignment, path, "--course", course, "--out", out, *options)
    elapsed = seconds(lambda: run(*command))
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return Graded(elapsed, [float(row["total"]) for row in csv.DictReader(file)])


def report(what: str, figure: str) -> None:
    print(f"  {what:58}{figure}", flush=True)
