"""What the sandbox is given of a submission and its release."""

import re

from graders.course.release import Release
from graders.grading.r import setup_file
from graders.grading.submission import Submission
from graders.portable.variants import ID_NAME
from graders.sandbox import Program

_DOCUMENT = re.compile(r"\.(qmd|rmd)(\.txt)?$", re.IGNORECASE)
_LABEL = re.compile(r"^# ?\| *label: *([\w.-]{1,60})", re.MULTILINE)
# The setup cell's copy of the self-checks: the sandbox has no use for it, and it is slow to parse.
_KIT = re.compile(r'(_kit\.write_bytes\(base64\.b64decode\(")[^"]+')
# The student may have deleted the setup cell, which defines `my_numbers`.
_NUMBERS = {
    "python": "my_numbers = __import__('grader_kit').numbers_from({!r}, globals())",
    "r": ".use_numbers({!r})",
}


def program_of(submission: Submission, release: Release, echo: bool) -> Program:
    checks, language = release.assignment.checks, submission.language
    numbered = enumerate(submission.cells, start=1)
    cells = [(at, _KIT.sub(r"\1", cell.source)) for at, cell in numbered if cell.kind == "code"]
    if release.manifest.generators:
        cells.insert(0, (0, _NUMBERS[language].format(release.numbers_file)))
    # The runner has its own self-checks and numbers, so R's setup file has nothing to do.
    setup = {setup_file(release): b""} if language == "r" else {}
    return Program(
        cells=tuple(cells),
        names=(*checks, ID_NAME),
        data=release.files | setup,
        files=submission.files,
        limits=release.assignment.limits,
        language=language,
        plots=tuple(name for name, check in checks.items() if check.spec.answer == "plot"),
        chunks=_chunks(submission) if _DOCUMENT.search(submission.file_name) else {},
        echo=echo,
    )


def _chunks(submission: Submission) -> dict[int, str]:
    """A document's author sees no cells of prose, and counts the chunks alone."""
    numbered = enumerate(submission.cells, start=1)
    fenced = [(at, _LABEL.search(cell.source)) for at, cell in numbered if cell.kind != "markdown"]
    return {
        at: f"{count} ({label[1]})" if label else str(count)
        for count, (at, label) in enumerate(fenced, start=1)
    }
