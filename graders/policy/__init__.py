"""From what the judge found to the grade that counts. Pure: no files, no clock.

    late = lateness(outline, origin, person, slip_days_spent=1)
    grade = grade_of(outline, result, marks, late)

`outline` is an `Assignment`, or the lighter `load_outline(course, name)`. `grade.result` is the
result with marks, overrides and waivers applied, and `grade.final` is the score after lateness.
"""

from graders.policy.grade import Grade, grade_of
from graders.policy.late import Lateness, aliases, extension_for, lateness
from graders.policy.marks import DAYS_LATE, FINAL, Mark, answer_version, fault_in

__all__ = [
    "DAYS_LATE",
    "FINAL",
    "Grade",
    "Lateness",
    "Mark",
    "aliases",
    "answer_version",
    "extension_for",
    "fault_in",
    "grade_of",
    "lateness",
]
