"""Which set of numbers a student saw, and whether the typed ID is theirs."""

import re

from graders.grading.submission import Origin, Submission
from graders.portable.forms import simplify
from graders.portable.variants import ID_NAME, SHOWN_SET, clean_id, set_for


def identify(
    typed: object, origin: Origin, submission: Submission, count: int
) -> tuple[list[int], list[str]]:
    """The sets to grade on, the ID's own first, and flags for staff."""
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
    stem = simplify(origin.student)
    is_number = [bool(re.search(r"\d{3}", text)) for text in (typed, stem)]
    return is_number[0] == is_number[1] and typed not in stem
