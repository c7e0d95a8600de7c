"""Each command on the five shipped assignments, and a faulty class from download to gradebook."""

import csv
import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from runpy import run_path

from bench.timing import GRADER, report, run, seconds, write_class
from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import Release, current_release
from graders.publish.handout import handout
from graders.publish.worked import worked_answers

ASSIGNMENTS = ("least-squares", "ridge", "matrix-calculus", "ols-lab", "prediction")
_EXPORTS = run_path(str(Path(__file__).parents[1] / "tests/intake/exports.py"))
# Each ends by itself, should the sandbox fail to stop it.
_FAULTY_CELLS = (
    "import time\nend = time.time() + 60\nwhile time.time() < end: pass",
    "import os\nos._exit(0)",
    "hoard = [b'a' * 10**8 for _ in range(15)]",
    "for _ in range(200): print('a' * 10**6)",
)


def timed(*words: object, folder: Path) -> str:
    return f"{seconds(lambda: run(GRADER, *words, folder=folder)):.2f} s"


def _release(course: Path, name: str) -> Release:
    return current_release(load_assignment(Course.load(course), name))


def _worked(release: Release, count: int) -> list[str]:
    solved = handout(release, worked_answers(release), student_id="WHO")
    return [solved.replace('"WHO', f'"s{at:05}') for at in range(count)]


def assignments(course: Path, work: Path) -> None:
    report("--help; init", f"{timed('--help', folder=work)}; {timed('init', 'new', folder=work)}")
    for name in ASSIGNMENTS:
        authoring = [["release", name], ["release", name, "--solutions"], ["verify", name]]
        times = [timed(*words, folder=course) for words in authoring]
        report(f"{name}: release; --solutions; verify", "; ".join(times))
        first, *_ = write_class(work / name, _worked(_release(course, name), 100))
        out = f"--out={work / name}-grades"
        grading = [["grade", name, work / name, out]] * 2 + [["explain", name, first, out]]
        times = [timed(*words, folder=course) for words in grading]
        report(f"{name}: grade 100; again; explain", "; ".join(times))
    report("ridge: release in R", timed("release", "ridge", "--language=r", folder=course))


def faulty_class(course: Path, work: Path) -> None:
    """Every tenth notebook loops, exits, hoards memory, floods its output or is cut off."""
    release = _release(course, "ridge")
    release.save()
    notebooks = [text.encode() for text in _worked(release, 500)]
    for turn, at in enumerate(range(0, len(notebooks), 10)):
        notebooks[at] = _spoiled(notebooks[at], turn % (len(_FAULTY_CELLS) + 1))
    title, points = release.assignment.spec.title, release.assignment.points
    export = _EXPORTS["write_export"]("canvas", work, notebooks, title, points)
    words = ("grade", "ridge", export.download, "--roster", export.gradebook, "--out", work / "out")
    first, again = (timed(*words, folder=course) for _ in range(2))
    with (work / "out/grades.csv").open(encoding="utf-8-sig") as file:
        outcomes = Counter((row["status"], row["total"]) for row in csv.DictReader(file))
    if sorted(outcomes.values()) != [10, 490]:
        raise SystemExit(f"A fault cost more than its own cell: {outcomes}")
    report("500 from Canvas, a tenth faulty: grade; again", f"{first}; {again}")


def _spoiled(notebook: bytes, fault: int) -> bytes:
    if fault == len(_FAULTY_CELLS):
        return notebook[:5000]
    parsed = json.loads(notebook)
    parsed["cells"].insert(3, {"cell_type": "code", "source": _FAULTY_CELLS[fault]})
    return json.dumps(parsed).encode()


SECTIONS: dict[str, Callable[[Path, Path], None]] = {
    "assignments": assignments,
    "faulty": faulty_class,
}
