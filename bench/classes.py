"""The headline assignment: against the peers and a bare fork, and in other shapes and sizes."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from bench import headline, peers
from bench.timing import GRADER, Graded, grade, report, run, write_class

CLASS = 300
REPEATS = 7


def checked(who: str, graded: Graded) -> float:
    """Seconds for each notebook. A grader that gives the wrong scores has no time."""
    if graded.totals != [headline.expected_score(at) for at in range(len(graded.totals))]:
        raise SystemExit(f"{who} gave unexpected scores: {graded.totals}")
    return graded.seconds / len(graded.totals)


def against_peers(course: Path, work: Path) -> None:
    """Ours is timed before, between and after the peers, since a machine's speed drifts."""
    notebooks = write_class(work / "class", map(headline.notebook, range(CLASS)))
    graders: dict[str, Callable[[], Graded]] = {
        "otter, warm": lambda: peers.Otter(work / "otter").warm(notebooks),
        "nbgrader": lambda: peers.nbgrader(work / "nbgrader", notebooks),
    }
    ours, theirs = [checked("grader", grade(course, "headline", work / "class"))], {}
    for name, peer in graders.items():
        theirs[name] = checked(name, peer())
        report(f"{name}, {CLASS} notebooks", f"{theirs[name] * CLASS:.0f} s")
        ours.append(checked("grader", grade(course, "headline", work / "class")))
    report(f"grader, {CLASS} notebooks", "; ".join(f"{each * CLASS:.1f} s" for each in ours))
    report("its median against the faster peer", f"{min(theirs.values()) / median(ours):.1f}x")


def cold_start(course: Path, work: Path) -> None:
    alone, otter = write_class(work / "class", [headline.notebook(0)]), peers.Otter(work / "otter")
    ours, theirs = [], []
    for _ in range(REPEATS):
        theirs.append(checked("otter run", otter.command(alone)))
        ours.append(checked("grader", grade(course, "headline", alone[0])))
    figures = f"{median(theirs):.2f} s; {median(ours):.2f} s; {median(theirs) / median(ours):.1f}x"
    report(f"one notebook, median of {REPEATS}: otter run; grader", figures)


def overhead(course: Path, work: Path) -> None:
    """Held to one core, and as the difference of two class sizes, so that start-up cancels."""
    small, large = (
        write_class(work / str(size), map(headline.notebook, range(size))) for size in (20, 320)
    )
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    quick, slow = (grade(course, "headline", each[0].parent).seconds for each in (small, large))
    script = Path(__file__).with_name("bare_fork.py")
    bare = float(run(sys.executable, script, *large, folder=peers.DATA.parent))
    os.sched_setaffinity(0, cores)
    ours = (slow - quick) / (len(large) - len(small))
    report("a notebook: bare warm fork; grader", f"{bare * 1000:.0f} ms; {ours * 1000:.0f} ms")


def shapes(course: Path, work: Path) -> None:
    filler = tuple(f"z{at} = rng.normal(size=50).cumsum()\nz{at}[:3]" for at in range(79))
    heavy = ("import seaborn, statsmodels.api\nfrom sklearn.ensemble import RandomForestRegressor",)
    tables = ("votes", "votes.head()", "votes.describe()", "rng.normal(size=(30, 8))") * 2
    classes: dict[str, Callable[[int], str]] = {
        "5 cells": headline.short_notebook,
        "11 cells": headline.notebook,
        "90 cells": lambda at: headline.notebook(at, filler),
        "8 cells that show a table": lambda at: headline.notebook(at, tables),
        "1.4 MB of stored output": lambda at: headline.notebook(at, stored=1_400_000),
        "seaborn, statsmodels and scikit-learn": lambda at: headline.notebook(at, heavy),
        "the same, in one notebook of 25": lambda at: headline.notebook(at, heavy * (at % 25 == 1)),
    }
    for name, make in classes.items():
        write_class(work / name, map(make, range(100)))
        each = checked(name, grade(course, "headline", work / name))
        report(f"100 notebooks, {name}", f"{each * 100:.1f} s")


def scale(course: Path, work: Path) -> None:
    for size in (500, 5000):
        write_class(work / str(size), map(headline.notebook, range(size)))
        command = [GRADER, "grade", "headline", f"{size}", f"--course={course}", f"--out={size}out"]
        start, peak = time.perf_counter(), 0
        with psutil.Popen(command, cwd=work, stdout=subprocess.DEVNULL) as judge:
            while judge.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, judge.memory_info().rss)
                time.sleep(0.1)
        if judge.returncode:
            raise SystemExit(f"Grading {size} notebooks failed.")
        each = (time.perf_counter() - start) / size
        report(
            f"{size} notebooks: each; the judge's peak", f"{each * 1000:.1f} ms; {peak >> 20} MB"
        )


SECTIONS: dict[str, Callable[[Path, Path], None]] = {
    "peers": against_peers,
    "cold": cold_start,
    "overhead": overhead,
    "shapes": shapes,
    "scale": scale,
}
