"""The container, Gradescope's layout and stock otter. The first two need Docker or Podman."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from runpy import run_path

from bench import headline
from bench.timing import ENVIRONMENT, GRADER, report, run, seconds, write_class
from examples import example_class
from graders.container.image import ensure_image, find_engine
from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import Release, current_release
from graders.errors import GraderError
from graders.publish.handout import handout
from graders.publish.worked import worked_answers

REPOSITORY = Path(__file__).parents[1]
_ENGINES = run_path(str(REPOSITORY / "tests/container/engines.py"))
_LAYOUT = run_path(str(REPOSITORY / "tests/gradescope/layout.py"))
ASSIGNMENTS = ("matrix-calculus", "least-squares", "prediction", "ridge", "ols-lab")
GRADESCOPE_IMAGE = "FROM {}\nCOPY source /autograder/source\nRUN bash /autograder/source/setup.sh\n"
# Prints the nanoseconds taken, and the peak of memory in bytes under either version of cgroups.
RUN_AUTOGRADER = """
cd /autograder && rm -r source && cp -r /given/* . && start=$(date +%s%N)
bash source/run_autograder >&2 && echo $(($(date +%s%N) - start)) && cp -r results /given
cd /sys/fs/cgroup && cat memory.peak || cat memory/memory.max_usage_in_bytes
"""
HOG = """
import matplotlib.pyplot, scipy.stats, seaborn, sklearn.ensemble, statsmodels.api
hoard = []
for _ in range(150): hoard.append(np.ones(10**6))
"""


def _engine() -> str | None:
    for environment in (os.environ, ENVIRONMENT):
        environment.update(_ENGINES["build_settings"]())
    try:
        return find_engine()
    except GraderError as error:
        print(f"  Skipped. {error}")
        return None


def _release(course: Path, name: str) -> Release:
    return current_release(load_assignment(Course.load(course), name))


def _size(engine: str, image: str) -> str:
    return f"{int(run(engine, 'image', 'inspect', '--format={{.Size}}', image)) / 1e9:.2f} GB"


@contextmanager
def _built(engine: str, what: str, context: Path, *options: str) -> Iterator[str]:
    """Reports a build with no cached layer. The image is removed afterwards."""
    image = f"homework-grader-bench:{context.name.lower()}"
    options += (*shlex.split(os.environ.get("GRADER_BUILD_ARGS", "")),)
    taken = seconds(lambda: run(engine, "build", "--no-cache", "-t", image, *options, context))
    try:
        report(f"{what}: time; image", f"{taken:.0f} s; {_size(engine, image)}")
        yield image
    finally:
        run(engine, "rmi", image)


def container(course: Path, work: Path) -> None:
    if not (engine := _engine()):
        return
    base = os.environ.get("GRADER_BASE_IMAGE", "debian:12-slim")
    with _built(engine, "the first build", REPOSITORY, f"--build-arg=BASE_IMAGE={base}"):
        ensure_image(engine)
        report("the image with R", _size(engine, ensure_image(engine, languages=["r"])))
    (release := _release(course, "ridge")).save()
    example_class.write_class(release, work / "the example class")
    _both_ways(course, "ridge", work / "the example class")
    for size in (1, 100):
        write_class(work / f"a class of {size}", map(headline.notebook, range(size)))
        _both_ways(course, "headline", work / f"a class of {size}")


def _both_ways(course: Path, name: str, folder: Path) -> None:
    command = (GRADER, "grade", name, folder, "--course", course, "--out")
    outs = Path(f"{folder}, native"), Path(f"{folder}, contained")
    native = seconds(lambda: run(*command, outs[0]))
    contained = seconds(lambda: run(*command, outs[1], "--container"))
    if len({(out / "grades.csv").read_bytes() for out in outs}) > 1:
        raise SystemExit(f"The container gave {folder.name} other grades.")
    report(f"{folder.name}: natively; in the container", f"{native:.1f} s; {contained:.1f} s")


def _expect_full_marks(results: Path) -> None:
    tests = json.loads(results.read_bytes())["tests"]
    if any(test.get("score") != test.get("max_score", 1) for test in tests):
        raise SystemExit(f"The worked solution lost points: {tests}")


def _package(course: Path, name: str, work: Path) -> float:
    out = work / f"{name}.zip"
    return seconds(lambda: run(GRADER, "gradescope", name, "--out", out, folder=course))


def _lay_out(course: Path, name: str, root: Path, more: str = "") -> Path:
    """/autograder with the worked solution, whose last answer has `more` code."""
    release = _release(course, name)
    answers = dict(worked_answers(release))
    coded = [key for key, check in release.assignment.checks.items() if check.reads != "markdown"]
    answers[coded[-1]] += more
    files = {"hw.ipynb": handout(release, answers)}
    _LAYOUT["lay_out"](root, root.with_name(f"{name}.zip"), files)
    return root


def gradescope(course: Path, work: Path) -> None:
    """With Gradescope's default memory and CPU, and Landlock hidden."""
    times = [_package(course, name, work) for name in ASSIGNMENTS]
    report("grader gradescope: fastest; slowest", f"{min(times):.1f} s; {max(times):.1f} s")
    if not (engine := _engine()):
        return
    roots = {name: _lay_out(course, name, work / name) for name in ASSIGNMENTS}
    roots["ols-lab, taking all memory"] = _lay_out(course, "ols-lab", work / "hog", HOG)
    base = os.environ.get("GRADER_BASE_IMAGE", "ubuntu:22.04")
    (work / "ols-lab/Dockerfile").write_text(GRADESCOPE_IMAGE.format(base))
    limits = ["--memory=768m", "--memory-swap=768m", "--cpus=0.5", _ENGINES["old_kernel"](work)]
    with _built(engine, "setup.sh of ols-lab", work / "ols-lab") as image:
        (work / "ridge/Dockerfile").write_text(GRADESCOPE_IMAGE.format(image))
        with _built(engine, "setup.sh of ridge on that, adding R", work / "ridge"):
            pass
        for name, root in roots.items():
            options = [*limits, "--network=none", f"--volume={root}:/given:z"]
            said = run(engine, "run", "--rm", *options, image, "bash", "-c", RUN_AUTOGRADER)
            _expect_full_marks(root / "results/results.json")
            nanoseconds, peak = map(int, said.split())
            report(f"{name}: time; peak memory", f"{nanoseconds / 1e9:.1f} s; {peak >> 20} MB")


def otter_run(course: Path, work: Path) -> None:
    _package(course, "ridge", work)
    solved = _lay_out(course, "ridge", work / "ridge") / "submission/hw.ipynb"
    command = (sys.executable, "-m", "otter", "run", solved, "-a", "ridge.zip")
    taken = seconds(lambda: run(*command, folder=work))
    _expect_full_marks(work / "results.json")
    report("otter run with our zip, on the worked ridge", f"{taken:.1f} s")


SECTIONS: dict[str, Callable[[Path, Path], None]] = {
    "container": container,
    "gradescope": gradescope,
    "otter-run": otter_run,
}
