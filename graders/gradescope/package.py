"""Build the zip. Its names are those that Gradescope and `otter grade` look for."""

import json
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from graders.course.assignment import Assignment
from graders.course.course import Course
from graders.course.gradescope import COURSE
from graders.course.release import current_release, saved_ids, saved_release
from graders.course.yaml_file import YamlFile, suggest
from graders.files import write_whole, zipped
from graders.gradescope.attempts import OUR_FAULT, ungraded
from graders.gradescope.metadata import Metadata
from graders.publish.distribution import own_files, own_requirements, own_wheel

_LAST_MOMENT = 0.95  # The share of Gradescope's time after which the judge is killed.


def write_package(assignment: Assignment, path: Path) -> None:
    _check_settings(assignment)
    release = current_release(assignment)
    release.prepare()
    release.save()
    root = assignment.course.root
    # Slip days are read only for an assignment that exists. An empty file gives nothing away.
    course = {f"{COURSE}/assignments/{name}.yaml": b"" for name in slip_records(assignment)}
    for file in _course_files(assignment):
        course[f"{COURSE}/{file.relative_to(root).as_posix()}"] = file.read_bytes()
    write_whole(path, zipped(_scripts(assignment) | _requirements(assignment.course) | course))
    path.chmod(0o600)


def slip_records(assignment: Assignment) -> dict[str, Path]:
    """The other assignments on which `grader grade` has counted slip days."""
    course = assignment.course
    others = (name for name in course.assignment_files if name != assignment.name)
    records = {name: course.slip_days / f"{name}.json" for name in others}
    return {name: path for name, path in records.items() if path.exists()}


def _check_settings(assignment: Assignment) -> None:
    file = YamlFile.read(assignment.course.assignment_file(assignment.name))
    for name in assignment.spec.gradescope.problems.keys() - assignment.checks.keys():
        hint = suggest(name, assignment.checks)
        raise file.fault(["gradescope", "problems", name], f"there is no problem `{name}`. {hint}")
    if assignment.late.slip_days and not assignment.due:
        remedy = "Add it, or bar them here with `late: {slip_days: 0}`."
        raise file.fault(["title"], f"slip days are spent in the order of `due`. {remedy}")


def _course_files(assignment: Assignment) -> Iterator[Path]:
    course = assignment.course
    yield course.root / "grader.yml"
    yield course.assignment_file(assignment.name)
    yield assignment.solution.path
    yield from slip_records(assignment).values()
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
        "name": assignment.name,
        "languages": assignment.spec.languages,
        "seconds": round(assignment.spec.gradescope.timeout_minutes * 60 * _LAST_MOMENT, 1),
        "not_graded": json.dumps(ungraded(Metadata(), OUR_FAULT)),
    }
    return {"files/.keep": b""} | {
        name.removesuffix(".jinja"): templates.get_template(name).render(values).encode()
        for name in loader.list_templates()
    }


def _requirements(course: Course) -> dict[str, bytes]:
    """`otter grade` gives setup.sh only the files that are named requirements.*."""
    own, (wheel_name, wheel) = own_files(), own_wheel()
    wanted = [*own_requirements(), *course.settings.install]
    return {
        "requirements.sh": own["graders/publish/install.sh"],
        "requirements.txt": "".join(f"{line}\n" for line in wanted).encode(),
        "requirements.lock": own["requirements.lock"],
        f"requirements.d/{wheel_name}": wheel,
    }
