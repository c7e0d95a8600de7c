import io
import shutil
import zipfile

import pytest
from click.testing import CliRunner

from graders.cli.gradescope import gradescope
from graders.course.release import current_release, draft_release, saved_ids
from graders.errors import AuthorError
from tests.courses import REPOSITORY
from tests.gradescope.layout import package_of


def contents(package):
    with zipfile.ZipFile(package) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_zip_holds_one_assignment_and_a_wheel_with_no_course(assignment):
    made = assignment(solution="# See other, and constants.csv.\n")
    root = made.course.root
    shutil.copy(root / "assignments/hw.yaml", root / "assignments/other.yaml")
    for name in ("solutions/other.py", "assignments/data/constants.csv", "assignments/data/zz.csv"):
        (root / name).write_text("")
    files = contents(package_of(made))
    course = {name.removeprefix("tests/course/") for name in files if name.startswith("tests/")}
    assert {name for name in course if not name.startswith("releases/hw/")} == {
        *("grader.yml", "assignments/hw.yaml", "solutions/hw.py", "assignments/data/constants.csv")
    }
    (wheel,) = (contents(io.BytesIO(files[name])) for name in files if name.endswith(".whl"))
    assert "graders/recipes/requirements.lock" in wheel
    assert not [name for name in wheel if "bundled" in name or name.endswith(".yaml")]


def test_every_release_goes_in_and_the_current_one_is_saved(assignment):
    numbers = "def own(rng, size=0):\n    return dict(a=rng.normal({}))\n"
    numbers += "@problem(own)\ndef third(a):\n    return a\n"
    first = assignment(solution=numbers.format(1))
    package_of(first)
    assert saved_ids(first) == [current_release(first).id]
    second = assignment(solution=numbers.format(2))
    draft_release(second).save()
    manifests = [name for name in contents(package_of(second)) if name.endswith("release.json")]
    assert len(manifests) == 2


def test_extra_packages_and_r_reach_the_setup(assignment):
    plain = contents(package_of(assignment()))
    assert b"sh requirements.sh python\n" in plain["setup.sh"]
    extra = contents(package_of(assignment("languages: [python, r]\n", "install: [sympy]\n")))
    assert b"sh requirements.sh python r\n" in extra["setup.sh"]
    assert extra["requirements.txt"] == plain["requirements.txt"] + b"sympy\n"


def test_a_misspelt_problem_is_named_with_its_line(assignment):
    with pytest.raises(AuthorError, match=r"hw.yaml:4: there is no problem `bset`. Did you mean"):
        package_of(assignment("gradescope:\n  problems:\n    bset: visible\n"))


def test_the_command_gives_the_points_to_enter(assignment, tmp_path):
    course = assignment(settings="late: {percent_per_day: 10}\n").course.root
    out = tmp_path / "new/hw.zip"
    run = CliRunner().invoke(gradescope, ["hw", "--course", str(course), "--out", str(out)])
    assert "Autograder Points to 7." in run.output
    assert "why (3).\nA late penalty cannot reach those" in run.output
    assert out.stat().st_mode & 0o077 == 0


def test_the_command_asks_for_a_question_wherever_staff_may_mark(tmp_path):
    course = tmp_path / "course"
    for part in ("assignments", "solutions"):
        shutil.copytree(REPOSITORY / part, course / part)
    shutil.copy(REPOSITORY / "grader.yml", course)
    words = ["ridge", "--course", str(course), "--out", str(tmp_path / "ridge.zip")]
    output = CliRunner().invoke(gradescope, words).output
    asked = output.partition("no ceiling, for: ")[2].partition(".")[0].split(", ")
    assert {"hat_matrix", "votes_plot"} <= set(asked)


def test_slip_days_need_a_due_time_to_be_counted(assignment):
    with pytest.raises(AuthorError, match="slip days are spent in the order of `due`"):
        package_of(assignment(settings="late: {slip_days: 2}\n"))
