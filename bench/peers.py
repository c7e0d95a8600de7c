"""Otter and nbgrader, each in its own environment, on our notebooks and all cores."""

import csv
import json
import shutil
import sys
from pathlib import Path
from textwrap import indent

from bench import headline
from bench.timing import CORES, Graded, on_all_cores, run

REPOSITORY = Path(__file__).parents[1]
DATA = REPOSITORY / "assignments" / "data" / headline.DATA

_OTTER_TEST = """\
from otter.test_files import test_case
OK_FORMAT = False
name = {name!r}

@test_case(points=1)
def test({name}):
{body}
"""
_WARM_OTTER = """\
import json, sys, time
from otter.api import grade_submission
start = time.perf_counter()
totals = [grade_submission(path, "autograder.zip", quiet=True).total for path in sys.argv[1:]]
print(json.dumps([time.perf_counter() - start, totals]))
"""


def environment(name: str, requirement: str) -> Path:
    """With the same NumPy, pandas, SciPy and matplotlib as ours, and compiled bytecode."""
    folder = REPOSITORY / "build" / f"venv-{name}"
    if not (folder / "ready").exists():
        run(sys.executable, "-m", "venv", folder)
        packages = (requirement, "ipykernel", "numpy", "pandas", "scipy", "matplotlib")
        run(folder / "bin/pip", "install", "-c", REPOSITORY / "requirements.lock", *packages)
        (folder / "ready").touch()
    return folder / "bin"


class Otter:
    def __init__(self, folder: Path) -> None:
        self.tools, self.folder = environment("otter", "otter-grader[grading]"), folder
        (folder / "tests").mkdir(parents=True)
        for name, asserts in headline.ASSERTS.items():
            test = _OTTER_TEST.format(name=name, body=indent(asserts, "    "))
            (folder / "tests" / f"{name}.py").write_text(test)
        shutil.copy(DATA, folder)
        run(self.tools / "otter", "generate", "-o", "autograder.zip", DATA.name, folder=folder)

    def command(self, notebooks: list[Path]) -> Graded:
        totals = {}

        def one(path: Path) -> None:
            (out := self.folder / path.stem).mkdir(exist_ok=True)
            run(self.tools / "otter", "run", "--no-logo", path, "-o", out, folder=self.folder)
            tests = json.loads((out / "results.json").read_text())["tests"]
            totals[path] = sum(test.get("score", 0) for test in tests)

        return Graded(on_all_cores(one, notebooks), [totals[path] for path in notebooks])

    def warm(self, notebooks: list[Path]) -> Graded:
        """Its own start-up is left out of the time."""
        timed = {}

        def share(core: int) -> None:
            command = (self.tools / "python", "-c", _WARM_OTTER, *notebooks[core::CORES])
            timed[core] = json.loads(run(*command, folder=self.folder).splitlines()[-1])

        on_all_cores(share, range(CORES))
        totals = [timed[at % CORES][1][at // CORES] for at in range(len(notebooks))]
        return Graded(max(elapsed for elapsed, _ in timed.values()), totals)


def nbgrader(folder: Path, notebooks: list[Path]) -> Graded:
    """It grades one notebook at a time, so each core gets a course of its own. No feedback."""
    tool = environment("nbgrader", "nbgrader") / "nbgrader"
    courses = [folder / str(core) for core in range(CORES)]
    for core, course in enumerate(courses):
        (source := course / "source" / "hw").mkdir(parents=True)
        (source / "hw.ipynb").write_text(headline.notebook(0, tests=True))
        shutil.copy(DATA, source)
        run(tool, "generate_assignment", "hw", folder=course)
        for path in notebooks[core::CORES]:
            (submitted := course / "submitted" / path.stem / "hw").mkdir(parents=True)
            shutil.copy(path, submitted / "hw.ipynb")
    elapsed = on_all_cores(lambda course: run(tool, "autograde", "hw", folder=course), courses)
    totals: dict[str, float] = {}
    for course in courses:
        run(tool, "export", folder=course)
        with (course / "grades.csv").open() as file:
            totals |= {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    return Graded(elapsed, [totals[path.stem] for path in notebooks])
