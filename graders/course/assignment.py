"""Join an assignment's YAML to its solution module."""

import keyword
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from graders.checks.base import Check
from graders.checks.definition import Definition, locate
from graders.checks.instances import Instances, draw, random_stream
from graders.checks.kinds import KINDS
from graders.course.course import Course
from graders.course.outline import AssignmentSpec, Outline, outline_in
from graders.course.solution import Solution
from graders.course.yaml_file import YamlFile, suggest
from graders.errors import AuthorError
from graders.portable.variants import ID_NAME
from graders.sandbox import Limits

# Columns of grades.csv, and names that the handout or a rule already uses.
RESERVED = {
    *("student", "total", "unmarked", "status", "notes", "name", "email", "student_id"),
    *("system_id", "final", "days_late", "slip_days", "slip_days_left", "penalty"),
    *("grader", "my_numbers", "np", "pd", "answer", "expected", ID_NAME),
}


@dataclass(frozen=True)
class Assignment(Outline):
    solution: Solution
    checks: dict[str, Check[Any]]

    @cached_property
    def limits(self) -> Limits:
        own = self.spec.limits.model_dump(exclude_unset=True)
        return self.course.settings.limits.model_copy(update=own)

    @property
    def points(self) -> float:
        return float(sum(check.spec.points for check in self.checks.values()))

    @cached_property
    def forgiven(self) -> set[str]:
        """Dropped or free problems that none which counts builds on. They never stop a grade."""
        needed: set[str] = set()
        for name, check in reversed(self.checks.items()):
            if (name not in self.spec.waived or name in needed) and check.generates == "numbers":
                needed.update(check.definition.needs)
        return self.spec.waived - needed

    @cached_property
    def generators(self) -> dict[str, str]:
        """For each problem on the student's own numbers, the name of their generator."""
        return {
            name: check.definition.generator.__name__
            for name, check in self.checks.items()
            if check.definition.generator and check.generates == "numbers"
        }


def load_assignment(course: Course, name: str) -> Assignment:
    file = YamlFile.read(course.assignment_file(name))
    spec = outline_in(file, course).spec
    _check_data(file, spec, course.data)
    solution = Solution.load(course.root / "solutions" / f"{name}.py")
    checks: dict[str, Check[Any]] = {}
    for problem in spec.problems:
        check = _check(file, solution, problem, (course.settings.seed, name))
        if problem not in spec.waived:  # This runs its generator, which may be what is broken.
            _check_parameters(check, spec, checks)
        checks[problem] = check
    for extra in solution.definitions.keys() - checks.keys():
        where = locate(solution.definitions[extra].reference)
        raise AuthorError(f"{where} is not in {file.path}. Add it there, or drop `@problem`.")
    assignment = Assignment(course, name, spec, solution, checks)
    _check_generator_names(assignment)
    return assignment


def _check_data(file: YamlFile, spec: AssignmentSpec, folder: Path) -> None:
    there = sorted(path.name for path in folder.glob("*") if path.is_file())
    for table, file_name in spec.data.items():
        _check_name(file, ("data", table), taken=set(spec.problems))
        if file_name not in there:
            hint = suggest(file_name, there)
            raise file.fault(("data", table), f"there is no assignments/data/{file_name}. {hint}")


def _check_name(file: YamlFile, keys: tuple[str, str], taken: set[str]) -> None:
    name = keys[1]
    if not name.isidentifier() or keyword.iskeyword(name):
        raise file.fault(keys, f"`{name}` must be a Python name, such as `ridge_variance`.")
    if name in RESERVED | taken:
        raise file.fault(keys, f"the name `{name}` is already in use. Choose another.")


def _check(file: YamlFile, solution: Solution, name: str, key: tuple[str, str]) -> Check[Any]:
    keys = ("problems", name)
    _check_name(file, keys, taken=set())
    word = file.contents["problems"][name].get("answer")
    if not isinstance(word, str) or word not in KINDS:
        hint = suggest(word, KINDS)
        raise file.fault((*keys, "answer"), f"`answer` must name a kind of answer. {hint}")
    kind = KINDS[word]
    spec = file.validate(kind.spec_type, *keys)
    definition = solution.definitions.get(name)
    if kind.reads == "markdown":
        definition = definition or Definition(lambda: None)
    if definition is None:
        remedy = f"In {solution.path}, write `@problem` above `def {name}(...)`."
        raise file.fault(keys, f"`{name}` has no reference. {remedy}")
    where = locate(definition.reference)
    if kind.generates == "instances" and not definition.generator:
        raise AuthorError(f"{where} needs random instances. Write `@problem(generator)`.")
    if (word == "example" or not definition.unique) and not definition.rule_sets:
        raise AuthorError(f"{where} has many right answers. Say which with `@{name}.rules`.")
    return kind(name, spec, definition, Instances(definition.generator, (*key, name)))


def _check_parameters(
    check: Check[Any], spec: AssignmentSpec, earlier: dict[str, Check[Any]]
) -> None:
    definition = check.definition
    known = ["answer", "expected"]
    if definition.generator:
        known += draw(definition.generator, random_stream())
    if check.generates == "numbers":
        carriers = (name for name, other in earlier.items() if other.can_be_built_on)
        known += [*spec.data, *carriers]
    for name in definition.needs:
        if name not in known:
            raise AuthorError(
                f"{locate(definition.reference)}: nothing binds to the parameter `{name}`. It must "
                f"name a generated input or, in a value problem, a data table or an earlier "
                f"value. {suggest(name, known[2:])}"
            )


def _check_generator_names(assignment: Assignment) -> None:
    """Students fetch their numbers by the generator's name, so it must stand for only one."""
    seen: dict[str, object] = {}
    for problem, name in assignment.generators.items():
        definition = assignment.checks[problem].definition
        if seen.setdefault(name, definition.generator) is not definition.generator:
            where = locate(definition.reference)
            raise AuthorError(f"{where}: another generator is also called `{name}`. Rename one.")
