"""Submissions in R: the tests' model-written answers to `ridge`."""

import statistics
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from runpy import run_path

from bench.timing import grade, report, run, seconds, write_class
from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import Release, current_release
from graders.grading.judge import Judge
from graders.grading.submission import Origin
from graders.intake import read_submission
from graders.publish.handout import handout
from graders.publish.quarto import quarto
from graders.publish.worked import worked_answers
from graders.sandbox import Sandbox

_ANSWERS = run_path(str(Path(__file__).parents[1] / "tests" / "r" / "answers.py"))
REPEATS = 20
EACH_KIND = 20


def _ridge(course: Path) -> Release:
    return current_release(load_assignment(Course.load(course), "ridge"))


def one_submission(course: Path, work: Path) -> None:
    """From the file's bytes to its result, with the judge warm and R started afresh."""
    release = _ridge(course)
    with Sandbox(["numpy"], release.assignment.course.secrets) as sandbox:
        judge = Judge(release.assignment, sandbox)
        judge.prepare()

        def graded(files: Mapping[str, bytes]) -> None:
            result = judge.grade(Origin("s1"), partial(read_submission, files)).result
            if result.status != "graded" or any(p.score == 0 for p in result.problems.values()):
                raise SystemExit(f"Right answers in R lost points. {result.reason}")

        kinds = {"base R, with its picture": _ANSWERS["BASE_R"], "ggplot2": _ANSWERS["RIGHT"]}
        for name, answers in kinds.items():
            files = {"hw.qmd": quarto(release, answers, "s1").encode()}
            times = [seconds(partial(graded, files)) for _ in range(REPEATS)]
            report(f"ridge in {name}: median of {REPEATS}", f"{statistics.median(times):.2f} s")
    bare = [seconds(lambda: run("Rscript", "--vanilla", "-e", "1")) for _ in range(REPEATS)]
    report("Rscript alone", f"{statistics.median(bare):.2f} s")


def mixed_class(course: Path, work: Path) -> None:
    release, ids = _ridge(course), [f"s{at:05}" for at in range(EACH_KIND)]
    release.save()
    solved = worked_answers(release)
    kinds = {
        "python": ("ipynb", [handout(release, solved, each) for each in ids]),
        "base": ("qmd", [quarto(release, _ANSWERS["BASE_R"], each) for each in ids]),
        "ggplot": ("qmd", [quarto(release, _ANSWERS["RIGHT"], each) for each in ids]),
    }
    (work / "class").mkdir()
    for name, (suffix, texts) in kinds.items():
        for path in write_class(work / name, texts, suffix):
            path.rename(work / "class" / f"{name}-{path.name}")
    graded = grade(course, "ridge", work / "class")
    checks = release.assignment.checks
    most = sum(check.spec.points for check in checks.values() if check.reads != "markdown")
    expected = [most - checks["votes_plot"].spec.points, most, most] * EACH_KIND
    if sorted(graded.totals) != sorted(expected):
        raise SystemExit(f"The mixed class got unexpected scores: {graded.totals}")
    report(f"ridge, {EACH_KIND} each in Python, base R and ggplot2", f"{graded.seconds:.1f} s")


SECTIONS: dict[str, Callable[[Path, Path], None]] = {"r": one_submission, "mixed": mixed_class}
