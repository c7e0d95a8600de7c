"""Which set of numbers a student saw, and whether the typed ID is theirs."""

import re
from collections.abc import Mapping
from contextlib import suppress

from graders.checks.value import ValueCheck
from graders.course.release import Release
from graders.errors import AuthorError
from graders.grading.result import ProblemResult
from graders.grading.submission import Origin, Submission
from graders.portable.forms import as_template, flatten
from graders.portable.plain import Plain
from graders.portable.variants import ID_NAME, SHOWN_SET, clean_id, set_for


def identify(
    typed: object, origin: Origin, submission: Submission, release: Release
) -> tuple[list[int], list[str]]:
    """The sets to grade on, the ID's own first, and flags for staff."""
    if not release.manifest.generators:
        return [], []
    count = release.sets.count
    sets, flags = [set_for(typed, count)], []
    if not clean_id(typed):
        flags.append(f"No {ID_NAME} was typed; graded on the numbers shown without one.")
    elif _is_someone_elses(clean_id(typed), origin):
        flags.append(f"The typed ID, {clean_id(typed)}, is not the submitter's.")
    # An ID typed last changes the numbers after the by-hand work was done on the old ones.
    shown = [int(n) for cell in submission.cells for n in SHOWN_SET.findall(cell.shown)]
    if earlier := [index for index in shown if index != sets[0] and index < count]:
        sets.append(earlier[0])
        flags.append(f"The notebook shows set {sets[1]}, but its ID picks set {sets[0]}.")
    return sets, flags


def other_sets(
    release: Release, values: Mapping[str, Plain], problems: Mapping[str, ProblemResult]
) -> dict[str, int]:
    """For each unexplained wrong value that is right for exactly one set of numbers, that set."""
    fits = {}
    for name in release.assignment.generators:
        check, verdict = release.assignment.checks[name], problems[name].verdict
        if isinstance(check, ValueCheck) and verdict.behaviour and not verdict.mistake:
            with suppress(AuthorError):  # A fault in another set is not this student's.
                cases = (
                    check.case(release.bindings(i).known(name)) for i in range(release.sets.count)
                )
                right = [i for i, case in enumerate(cases) if case.assess(values[name]).right]
                if len(right) == 1 and not _could_be_chance(values[name]):
                    fits[name] = right[0]
    return fits


def _could_be_chance(answer: Plain) -> bool:
    """A slip in a small whole number, such as a rank, often lands on another set's."""
    numbers, _ = flatten(as_template(answer))
    return numbers.size <= 2 and all(abs(n) < 100 and n == round(n) for n in numbers)


def _is_someone_elses(typed: str, origin: Origin) -> bool:
    people = origin.people
    known = [
        clean_id(text)
        for person in people
        for text in (person.student_id, person.system_id, person.email, person.email.split("@")[0])
    ]
    if typed in known:
        return False
    if people:
        # An export's own keys are not what students type, so only a student number can disagree.
        return all(person.student_id for person in people)
    # A file's name says something only if it is the same sort of thing as the ID.
    stem = re.sub(r"\b20\d\d\b", "", origin.student.replace("_", " "))
    parts = [stem, *stem.split(), *re.findall(r"[^\W_]+", stem), *re.findall(r"\d+", stem)]
    if typed in map(clean_id, [origin.student, *parts]):
        return False
    return bool(re.search(r"\d{3}", stem)) or not re.search(r"\d", typed)
