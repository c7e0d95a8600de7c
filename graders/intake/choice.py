"""Which of a student's several notebooks and scripts is the work."""

import re
from collections.abc import Sequence

from graders.grading.submission import Submission
from graders.intake.notebooks import is_notebook

# Patterns, not a parser: the code may be R, hold magics, or have a syntax error.
_DEFINITION = re.compile(
    r"^[ \t]{0,40}(?:def +(?P<function>\w+)"
    r"|(?P<targets>[\w(][\w., )]{0,200})(?::[^=\n]{1,80})?(?:=(?!=)|<-))",
    re.MULTILINE,
)
_REMARK = re.compile(r'""".*?(?:"""|\Z)|#[^\n]*', re.DOTALL)
_BLANK = r"(?:\.\.\.|None|NULL|NA|pass|raise NotImplementedError[^\n]{0,80})"
_STUB = re.compile(
    rf"\s*(?:(?:function *)?\([^)]*\)[^:{{\n]{{0,80}}[:{{]\s*)?(?:return )?{_BLANK}[ }}]*$",
    re.MULTILINE,
)


def answers_in(work: Submission, names: Sequence[str]) -> int:
    """How many of `names` (or of any names, given none) the code defines as more than a stub."""
    code = _REMARK.sub("", _code(work))
    defined: set[str] = set()
    for found in _DEFINITION.finditer(code):
        if not _STUB.match(code, found.end(), found.end() + 500):
            defined.update(re.findall(r"[\w.]+", found["function"] or found["targets"]))
    return len(defined & set(names) if names else defined)


def merit(work: Submission, names: Sequence[str]) -> tuple[int, ...]:
    """Orders candidates: most answers, then a notebook before a script, then most written."""
    notebook = is_notebook(work.file_name, b"")
    # A notebook that imports its answers from a helper is the work, and the helper is not.
    answers = answers_in(work, names) if names or notebook else 0
    return answers, notebook, sum(len(cell.source) for cell in work.cells)


def _code(work: Submission) -> str:
    return "\n".join(cell.source for cell in work.cells if cell.kind == "code")
