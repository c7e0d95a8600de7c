"""Find written answers in a notebook's Markdown."""

import re
from collections import defaultdict

from graders.course.assignment import Assignment
from graders.grading.r import in_r_words
from graders.grading.submission import Submission

PLACEHOLDER = "*Write here.*"
LONGEST = 50_000


def anchor(name: str) -> str:
    """Ends a heading of the handout. What follows belongs to `name`, up to the next anchor."""
    return f"<!-- problem {name} -->"


def label(name: str) -> str:
    return f"**Your answer (`{name}`):**"


def written_answers(assignment: Assignment, submission: Submission) -> dict[str, str]:
    """Students overwrite the label, add cells or type under the question, so all of that counts."""
    wanted = [name for name, check in assignment.checks.items() if check.reads == "markdown"]
    if not wanted:
        return {}
    text = "\n\n".join(cell.source for cell in submission.cells if cell.kind != "code")
    for check in assignment.checks.values():
        told = check.instructions()
        told = in_r_words(told) if submission.language == "r" else told
        for wording in (check.spec.intro, check.spec.ask, told):
            text = text.replace(wording.strip(), "", 1) if wording else text
    names = "|".join(assignment.checks)
    starts = re.compile(
        r"(?m)^(?:#.{0,300}?)?<!-- problem (\w+) -->"
        r"|\*\*Your answer \(`(\w+)`\):\*\*"
        rf"|^#+ .{{0,100}}?`?\b({names})\b`?:?[ \t]*$"
    )
    found = list(starts.finditer(text))
    parts = defaultdict(list)
    for start, end in zip(found, [*(match.start() for match in found[1:]), None], strict=False):
        part = text[start.end() : end].replace(PLACEHOLDER, "").strip()
        parts[start[start.lastindex or 0]].append(part)
    return {name: "\n\n".join(filter(None, parts[name]))[:LONGEST] for name in wanted}
