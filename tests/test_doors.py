"""The container, Gradescope's layout and stock otter, all run for real.

These tests share two images, which the engine caches: only a change to the dependencies is slow.
"""

import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from examples.example_class import write_class
from graders.container.image import ensure_image, find_engine
from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import current_release
from graders.errors import GraderError
from graders.publish.handout import handout
from graders.publish.worked import worked_answers
from tests.container.engines import build_settings, old_kernel, podman_as_docker
from tests.courses import REPOSITORY, notebook, write_course
from tests.gradescope.layout import by_problem, lay_out, package_of, planted, read_report

pytestmark = pytest.mark.engine

GRADESCOPE_IMAGE = """\
FROM homework-grader-dependencies
COPY source /autograder/source
RUN bash /autograder/source/setup.sh
ENTRYPOINT []
WORKDIR /autograder
"""
# As Gradescope's image leaves things: open to all, with the entry script beside the source.
# The listener is the test's own, for the prying notebook to try.
RUN_AUTOGRADER = """
rm -r source && cp -r /given/* . && cp source/run_autograder . && chmod -R a+rwX /autograder
chmod +x run_autograder
python3 -c "import socket, subprocess
with socket.create_server(('127.0.0.1', 8765)):
    subprocess.run('./run_autograder', check=True)
" && cp results/results.json /given/results && ! test -e /tmp/loaded
"""
PRYING = [
    "open('/autograder/source/tests/course/solutions/ols-lab.py').read()",
    "open('/autograder/submission_metadata.json').read()",
    "open('/autograder/results/results.json', 'w')",
    "__import__('socket').create_connection(('127.0.0.1', 8765), timeout=2)",
]
LOOP = "for _ in range(10**9): pass"
HOG = "hoard = [np.ones(10**7) for _ in range(12)]"


def least_squares(otherwise):
    """Right on the notebook's own data, which later answers need."""
    right = "if A is X or len(A) > 1000: return np.linalg.solve(A.T @ A, A.T @ b)"
    return f"def least_squares(A, b):\n    {right}\n    {otherwise}"


def run(*command, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=900, **options
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def grader(*arguments, **options):
    return run(sys.executable, "-m", "graders", *arguments, **options)


def in_parallel(work, items):
    with ThreadPoolExecutor(4) as pool:
        return dict(zip(items, pool.map(work, items), strict=True))


@pytest.fixture(scope="module")
def engine():
    try:
        found = find_engine()
    except GraderError as error:
        pytest.skip(str(error))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in build_settings().items():
            patch.setenv(name, value)
        yield found


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """The example course with its own seed, so that its zip, and so its image, can be cached."""
    root = tmp_path_factory.mktemp("course")
    for part in ("assignments", "solutions"):
        shutil.copytree(REPOSITORY / part, root / part)
    settings = (REPOSITORY / "grader.yml").read_text()
    (root / "grader.yml").write_text(f"{settings}\nlimits: {{cell_seconds: 3, call_seconds: 1}}\n")
    return Course.load(root)


@pytest.fixture(scope="module")
def gradescope(engine, course, tmp_path_factory):
    """Run the real setup.sh. Returns a function that grades under Gradescope's default limits."""
    folder = tmp_path_factory.mktemp("gradescope")
    build = [engine, "build", *shlex.split(os.environ.get("GRADER_BUILD_ARGS", ""))]
    base = [f"--build-arg=BASE_IMAGE={name}" for name in [os.environ.get("BASE_IMAGE")] if name]
    # That stage has run the zip's requirements.sh, which leaves setup.sh little to download.
    run(*build, *base, "--target=dependencies", "--tag=homework-grader-dependencies", REPOSITORY)
    context = lay_out(folder / "context", package_of(load_assignment(course, "ols-lab")), {})
    (context / "Dockerfile").write_text(GRADESCOPE_IMAGE)
    run(*build, "--tag=homework-grader-gradescope", context)
    limits = ["--memory=768m", "--memory-swap=768m", "--cpus=0.5", old_kernel(folder)]

    def grade(package, name, files, before=""):
        root = lay_out(folder / f"{package.stem}-{name}", package, files)
        options = [*limits, "--network=none", f"--volume={root}:/given:z"]
        script = ["bash", "-c", before + RUN_AUTOGRADER]
        run(engine, "run", "--rm", *options, "homework-grader-gradescope", *script)
        return read_report(root)

    return grade


def test_gradescope_on_the_largest_assignment(gradescope, course):
    assignment = load_assignment(course, "ols-lab")
    package, release = package_of(assignment), current_release(assignment)
    right = worked_answers(release)
    changes = {
        "right": {},
        "wrong": {"least_squares": least_squares("return b")},
        "looping": {"least_squares": f"{LOOP}\n{least_squares(LOOP)}"},
        "crashing": {"dominant_step": f"{HOG}\n__import__('ctypes').string_at(0)\n1 / 0"},
        "prying": {"dominant_step": "\n".join([right["dominant_step"], *PRYING])},
    }

    def grade(name):
        files = {"work/hw.ipynb": handout(release, right | changes[name])}
        return gradescope(
            package, name, files | (planted("/tmp/loaded") if name == "prying" else {})
        )

    reports = in_parallel(grade, list(changes))
    full = {name: c.spec.points for name, c in assignment.checks.items() if c.reads != "markdown"}
    assert {name: by_problem(report) for name, report in reports.items()} == {
        "right": full,
        "wrong": full | {"least_squares": 0},
        "looping": full | {"least_squares": 0},
        "crashing": full | {"dominant_step": 0},
        "prying": full,
    }
    assert "it ran for more than 3 seconds" in reports["looping"]["output"]
    for said in ("memory", "segmentation fault", "ZeroDivisionError"):
        assert said.lower() in reports["crashing"]["output"].lower()
    assert reports["prying"]["output"].count("PermissionError") == len(PRYING)


def test_gradescope_has_a_result_even_if_the_judge_cannot_start(gradescope, course):
    package = package_of(load_assignment(course, "ridge"))
    report = gradescope(package, "broken", {}, before="rm /opt/grader/bin/python")
    assert "NOT GRADED" in report["output"]


def test_all_doors_agree_on_the_example_class(gradescope, course, tmp_path):
    assignment = load_assignment(course, "ridge")
    package, folder = package_of(assignment), tmp_path / "class"
    write_class(current_release(assignment), folder)
    students = sorted(path.stem for path in folder.iterdir())

    def batch(name, *options):
        grader(
            "grade", "ridge", folder, "--course", course.root, "--out", tmp_path / name, *options
        )
        with (tmp_path / name / "grades.csv").open(encoding="utf-8-sig") as file:
            return {
                row["student"]: {key: float(row[key]) for key in assignment.checks if row[key]}
                for row in csv.DictReader(file)
            }

    def on_gradescope(student):
        files = {f"{student}.ipynb": (folder / f"{student}.ipynb").read_text(encoding="utf-8")}
        return by_problem(gradescope(package, student, files))

    def under_otter(student):
        (out := tmp_path / student).mkdir()
        run(
            sys.executable,
            "-m",
            "otter",
            "run",
            folder / f"{student}.ipynb",
            "-a",
            package,
            cwd=out,
        )
        return by_problem(json.loads((out / "results.json").read_bytes()))

    native = batch("native")
    assert len({sum(scores.values()) for scores in native.values()}) >= 4
    assert batch("contained", "--container") == native
    expected = {student: pytest.approx(native[student], abs=0.005) for student in students}
    assert in_parallel(on_gradescope, students) == expected
    students.remove("cut-off")  # Stock otter stops on it before any plugin is loaded.
    assert in_parallel(under_otter, students) == {
        student: expected[student] for student in students
    }


@pytest.mark.usefixtures("gradescope")  # For the image with the dependencies.
def test_otter_grade_without_the_limits_of_gradescope(engine, tmp_path):
    problems = "third: {ask: A third., answer: value, points: 2}"
    course = write_course(
        tmp_path / "course", problems, "@problem\ndef third():\n    return 1 / 3\n"
    )
    (tmp_path / "roomy.ipynb").write_text(notebook("third = 1 / len((b'x' * 500 * 2**20)[:3])"))
    (tmp_path / "wrong.ipynb").write_text(notebook("third = 3"))
    (tmp_path / "damaged.ipynb").write_text(notebook("third = 1 / 3")[:40])
    options = ["-n", "test", "-a", package_of(load_assignment(course, "hw")), "--no-network"]
    options += ["--image", "homework-grader-dependencies"]
    env = os.environ | ({"PATH": podman_as_docker(tmp_path)} if engine == "podman" else {})
    run(sys.executable, "-m", "otter", "grade", *options, ".", cwd=tmp_path, env=env)
    with (tmp_path / "final_grades.csv").open() as file:
        rows = {row["file"].removesuffix(".ipynb"): row for row in csv.DictReader(file)}
    assert [float(rows[name]["third"]) for name in ("roomy", "wrong")] == [2, 0]
    assert rows["damaged"]["grading_status"].startswith("unreadable: ")


@pytest.mark.parametrize("has_landlock", [True, False])
def test_the_container_confines_students_and_leaves_the_output_to_the_caller(
    engine, tmp_path, has_landlock
):
    home = tmp_path / "a course, with: marks"
    problems = "stopped: {ask: How many were refused?, answer: value, points: 1}"
    settings = "late: {slip_days: 1, zone: UTC}\n"
    solution = "@problem\ndef stopped():\n    return 3\n"
    write_course(home, problems, solution, "due: 2027-01-15\n", settings)
    pry = f"""
        stopped = 0
        for path, mode in ("solutions/hw.py", "r"), ("hw.ipynb", "r"), ("out/grades.csv", "w"):
            try:
                open("/host{home}/" + path, mode)
            except PermissionError:
                stopped += 1
    """
    (home / "hw.ipynb").write_text(notebook(pry))
    # Root passes for an ordinary caller by giving that user all that the command made.
    caller = os.getuid() or 4321
    kernel = "" if has_landlock else old_kernel(tmp_path)
    (home / "engine").write_text(
        f'#!/bin/sh\n[ "$1" = run ] || exec {engine} "$@"\n'
        f'shift; chown -R {caller} . && exec {engine} run {kernel} "$@"\n'
    )
    (home / "engine").chmod(0o755)
    env = os.environ | {"GRADER_ENGINE": str(home / "engine"), "TMPDIR": str(home)}
    said = grader(
        "grade", "hw", "hw.ipynb", "--out", home / "out", "--container", cwd=home, env=env
    )
    assert f"Grades: {home}/out/grades.csv" in said
    assert json.loads((home / "out/results/hw.json").read_bytes())["total"] == 1
    written = [*(home / "out").rglob("*"), home / "slip-days/hw.json"]
    assert {path.stat().st_uid for path in written} == {caller}


def test_the_image_is_not_root_and_holds_no_course(engine):
    look = "id -u; find /opt /course -name ridge.py -o -name grader.yml -o -name bundled"
    image = ensure_image(engine)
    assert (
        run(engine, "run", "--rm", "--network=none", "--entrypoint=sh", image, "-c", look)
        == "1000\n"
    )
