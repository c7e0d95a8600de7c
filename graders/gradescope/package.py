"""Build the zip. Its names are those that Gradescope and `otter grade` look for."""

import json
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from graders.course.assignment import Assignment
from graders.course.release import current_release, saved_ids, saved_release
from graders.course.yaml_file import YamlFile, suggest
from graders.files import write_whole, zipped
from graders.gradescope.report import NOT_GRADED, refusal
from graders.publish.distribution import own_files, own_requirements, own_wheel

# Of the folders that `otter grade` copies, this is the one that a submission cannot add to.
COURSE = "tests/course"
_LAST_MOMENT = 0.95  # The share of Gradescope's time after which the judge is killed.


def write_package(assignment: Assignment, path: Path) -> None:
    _check_settings(assignment)
    release = current_release(assignment)
    release.prepare()
    release.save()
    root = assignment.course.root
    course = {
        f"{COURSE}/{file.relative_to(root).as_posix()}": file.read_bytes()
        for file in _course_files(assignment)
    }
    write_whole(path, zipped(_scripts(assignment) | _requirements(assignment) | course))
    path.chmod(0o600)


def _check_settings(assignment: Assignment) -> None:
    for name in assignment.spec.gradescope.problems.keys() - assignment.checks.keys():
        file = YamlFile.read(assignment.course.assignment_file(assignment.name))
        hint = suggest(name, assignment.checks)
        raise file.fault(["gradescope", "problems", name], f"there is no problem `{name}`. {hint}")


def _course_files(assignment: Assignment) -> Iterator[Path]:
    course = assignment.course
    yield course.root / "grader.yml"
    yield course.assignment_file(assignment.name)
    yield assignment.solution.path
    # A solution may itself open data or a helper, but never another assignment's solution.
    beside = [*course.root.glob("assignments/data/*"), *course.root.glob("solutions/*")]
    others = {course.root / "solutions" / f"{name}.py" for name in course.assignment_files}
    named = assignment.solution.source + " ".join(assignment.spec.data.values())
    yield from sorted(p for p in set(beside) - others if p.is_file() and p.stem in named)
    releases = course.root / "releases" / assignment.name
    yield releases / "latest"
    for release_id in saved_ids(assignment):
        saved_release(assignment, release_id)  # A damaged one is found now, not by a student.
        yield from sorted(file for file in (releases / release_id).rglob("*") if file.is_file())


def _scripts(assignment: Assignment) -> dict[str, bytes]:
    loader = PackageLoader("graders.gradescope")
    templates = Environment(loader=loader, undefined=StrictUndefined, keep_trailing_newline=True)
    values = {
        "languages": assignment.spec.languages,
        "seconds": round(assignment.spec.gradescope.timeout_minutes * 60 * _LAST_MOMENT, 1),
        "not_graded": json.dumps(refusal(*NOT_GRADED) | {"extra_data": {"counted": False}}),
    }
    return {
        **{
            name: templates.get_template(name).render(values).encode()
            for name in loader.list_templates()
        },
        "run_otter.py": b"from graders.gradescope.run import main\n\nmain()\n",
        "files/.keep": b"",
    }


def _requirements(assignment: Assignment) -> dict[str, bytes]:
    """`otter grade` gives setup.sh only the files that are named requirements.*."""
    own, (wheel_name, wheel) = own_files(), own_wheel()
    wanted = [*own_requirements(), *assignment.course.settings.install]
    return {
        "requirements.sh": own["graders/publish/install.sh"],
        "requirements.txt": "".join(f"{line}\n" for line in wanted).encode(),
        "requirements.lock": own["requirements.lock"],
        f"requirements.d/{wheel_name}": wheel,
    }
