"""The archive inside a handout's setup cell: otter tests, and the code that they call."""

from pathlib import Path

from graders import portable
from graders.course.release import Release
from graders.files import zipped
from graders.portable import wire
from graders.portable.plain import Plain
from graders.portable.selfcheck import scope

_TEST = """\
from grader_kit.selfcheck import run
from otter.test_files import test_case

OK_FORMAT = False
name = {name!r}
PUBLIC = {packed!r}


@test_case(name=name, success_message={scope!r})
def test(env):
    run(env, name, PUBLIC)
"""


def self_checks(release: Release) -> dict[str, dict[str, Plain]]:
    """All that a handout knows of its answers."""
    checks, every_set = {}, release.every_set()
    for name, check in release.assignment.checks.items():
        if public := check.self_check(every_set[0].known(name)):
            checks[name] = public
        if "forms" in public:  # Students' own numbers can differ in size.
            each = (check.self_check(bindings.known(name))["forms"] for bindings in every_set)
            public["forms"] = list({wire.dumps(form): form for (form,) in each}.values())
    return checks


def kit_archive(release: Release) -> bytes:
    package = Path(portable.__file__).parent
    files = {
        f"grader_kit/{path.relative_to(package).as_posix()}": path.read_text(encoding="utf-8")
        for path in sorted(package.rglob("*.py"))
    }
    files["grader_kit/__init__.py"] = "from .kit import start\n"
    for name, public in self_checks(release).items():
        test = _TEST.format(name=name, packed=wire.dumps(public), scope=scope(public))
        files[f"tests/{name}.py"] = test
    return zipped(files)
