"""python -m bench [SECTION...]: every section, or those named."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click
import psutil

from bench import headline, peers, r, service
from bench.timing import CORES, GRADER, Graded, grade, report, run, seconds, write_class
from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import current_release
from graders.publish.handout import handout
from graders.publish.worked import worked_answers

CLASS = 300
ASSIGNMENTS = ("least-squares", "ridge", "matrix-calculus", "ols-lab", "prediction")


def checked(who: str, graded: Graded) -> float:
    """Seconds for each notebook. A grader that gives the wrong scores has no time."""
    if graded.totals != [headline.expected_score(at) for at in range(len(graded.totals))]:
        raise SystemExit(f"{who} gave unexpected scores: {graded.totals}")
    return graded.seconds / len(graded.totals)


def against_peers(course: Path, work: Path) -> None:
    notebooks = write_class(work / "class", map(headline.notebook, range(CLASS)))
    sample = notebooks[: click.get_current_context().params["peer_notebooks"]]
    otter = peers.Otter(work / "otter")
    theirs = {
        "otter run": checked("otter run", otter.command(sample)),
        "otter, warm": checked("warm otter", otter.warm(sample)),
        "nbgrader": checked("nbgrader", peers.nbgrader(work / "nbgrader", sample)),
    }
    ours = checked("grader", grade(course, "headline", work / "class"))
    for name, each in theirs.items():
        report(f"{name}, {len(sample)} notebooks", f"{each * 1000:.0f} ms a notebook")
    report(f"grader, {CLASS} notebooks", f"{ours * 1000:.1f} ms a notebook")
    report("against the fastest peer", f"{min(theirs.values()) / ours:.1f}x")
    alone = otter.command(notebooks[:1]).seconds, grade(course, "headline", notebooks[0]).seconds
    report("one notebook, cold: otter run; grader", f"{alone[0]:.2f} s; {alone[1]:.2f} s")


def overhead(course: Path, work: Path) -> None:
    """On one core, as the difference of two class sizes, so that start-up cancels."""
    small, large = (
        write_class(work / str(size), map(headline.notebook, range(size))) for size in (20, 220)
    )
    times = [grade(course, "headline", each[0].parent, "--jobs", 1) for each in (small, large)]
    ours = (times[1].seconds - times[0].seconds) / (len(large) - len(small))
    script = Path(__file__).with_name("bare_fork.py")
    bare = float(run(sys.executable, script, *large, folder=peers.DATA.parent))
    report("a notebook: bare warm fork; grader", f"{bare * 1000:.0f} ms; {ours * 1000:.0f} ms")


def shapes(course: Path, work: Path) -> None:
    filler = tuple(f"z{at} = rng.normal(size=50).cumsum()\nz{at}[:3]" for at in range(79))
    heavy = ("import seaborn, statsmodels.api\nfrom sklearn.ensemble import RandomForestRegressor",)
    classes: dict[str, Callable[[int], str]] = {
        "11 cells": headline.notebook,
        "90 cells": lambda at: headline.notebook(at, filler),
        "1.4 MB of stored output": lambda at: headline.notebook(at, stored=1_400_000),
        "seaborn, statsmodels and scikit-learn": lambda at: headline.notebook(at, heavy),
    }
    for name, make in classes.items():
        write_class(work / name, map(make, range(100)))
        each = checked(name, grade(course, "headline", work / name))
        report(f"100 notebooks, {name}", f"{each * 100:.1f} s")


def assignments(course: Path, work: Path) -> None:
    for name in ASSIGNMENTS:
        releasing = seconds(lambda: run(GRADER, "release", name, folder=course))  # noqa: B023
        verifying = seconds(lambda: run(GRADER, "verify", name, folder=course))  # noqa: B023
        release = current_release(load_assignment(Course.load(course), name))
        solved = handout(release, worked_answers(release), student_id="WHO")
        write_class(work / name, (solved.replace('"WHO', f'"s{at:05}') for at in range(100)))
        first, again = (grade(course, name, work / name).seconds for _ in range(2))
        times = "; ".join(f"{each:.1f} s" for each in (releasing, verifying, first, again))
        report(f"{name}: release; verify; grade 100; again", times)
    report("grader --help", f"{seconds(lambda: run(GRADER, '--help')):.2f} s")


def scale(course: Path, work: Path) -> None:
    for size in (500, 5000):
        write_class(work / str(size), map(headline.notebook, range(size)))
        command = [
            GRADER,
            "grade",
            "headline",
            str(size),
            "--course",
            course,
            "--out",
            f"{size}out",
        ]
        start, peak = time.perf_counter(), 0
        with psutil.Popen(list(map(str, command)), cwd=work, stdout=subprocess.DEVNULL) as judge:
            while judge.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, judge.memory_info().rss)
                time.sleep(0.1)
        each = (time.perf_counter() - start) / size
        report(
            f"{size} notebooks; the judge's peak memory", f"{each * 1000:.1f} ms; {peak >> 20} MB"
        )


SECTIONS = {
    "peers": against_peers,
    "overhead": overhead,
    "shapes": shapes,
    "assignments": assignments,
    "scale": scale,
    **r.SECTIONS,
    **service.SECTIONS,
}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--peer-notebooks", default=100, help="How many of the class the peers grade.")
def main(sections: tuple[str, ...], peer_notebooks: int) -> None:
    print(f"{CORES} cores. Times are by the wall clock, and include start-up.")
    for name in sections or SECTIONS:
        print(name)
        with tempfile.TemporaryDirectory() as folder:
            headline.write_course(Path(folder, "course"))
            SECTIONS[name](Path(folder, "course"), Path(folder))


main()
