"""Which of a student's several notebooks and scripts is the work."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import PurePosixPath

from graders.errors import UnreadableError
from graders.grading.submission import Submission
from graders.intake import limits

# Patterns, not a parser: the code may be R, hold magics, or have a syntax error.
_DEFINITION = re.compile(
    r"^[ \t]{0,40}(?:def +(\w+)|from [\w.]+ import (\([\w, \n]{0,999}|[\w, ]+)"
    r"|([\w(][\w., )]{0,200})(?::[^=\n]{1,80})?(?:=(?!=)|<-))",
    re.MULTILINE,
)
# The stubs of a formula and of a derivation, as Python and R quote them.
_TEXT_STUB = re.compile(r'r?"(?:""|\()?(?:\n.{1,1000}\n= )?\.\.\.\n?(?:""|\))?"')
_REMARK = re.compile(r'""".*?(?:"""|\Z)|#[^\n]*', re.DOTALL)
_STUB = re.compile(
    r"\s*(?:(?:function *)?\([^)]*\)[^:{\n]{0,80}[:{]\s*)?(?:return )?"
    r"(?:\.\.\.|None|NULL|NA|pass|raise NotImplementedError.*)[ }]*$(?!\s*\n[ \t]+\w)",
    re.MULTILINE,
)
_INCLUSION = re.compile(r"""(?:from|%run|source\()[ "']{1,3}(\w+)(?: import \*|\.py|\.[Rr])""")
_SCRIPT = re.compile(r"(?<!\.ipynb)\.(py|r|md|txt)$", re.IGNORECASE)
_MOST_NAMED = 3


@dataclass(frozen=True, order=True)
class _Candidate:
    """The greater is the likelier to be the work."""

    answers: int
    is_notebook: bool
    length: int
    work: Submission = field(compare=False)


def choose(works: Sequence[Submission], names: Sequence[str], faults: list[str]) -> Submission:
    """The work that answers most of `names`. `faults` are those of files that cannot be read."""
    if len(works) == 1 and not faults:
        return works[0]
    best, *others = sorted(_candidates(works, names), reverse=True)
    # Grading a handout or a helper in place of a damaged notebook would give a false zero.
    if faults and not best.answers:
        raise UnreadableError(faults[0])
    words = set(re.findall(r"\w+", _code(best.work)))
    rivals = [
        other
        for other in others
        if other.answers and other.work.cells != best.work.cells
        if other.is_notebook or _module(other.work) not in words
    ]
    notes = [
        f"{rival.work.file_name[-200:]}, which has {rival.answers} of the answers."
        for rival in rivals
    ]
    notes = faults + notes
    if more := notes[_MOST_NAMED:]:
        notes[_MOST_NAMED:] = [f"{len(more)} more."]
    return replace(best.work, passed_over=tuple(notes))


def _candidates(works: Sequence[Submission], names: Sequence[str]) -> Iterator[_Candidate]:
    """With no names, any definition in a notebook counts as an answer."""
    codes = [_code(work) for work in works]
    own = [_defined(code) for code in codes]
    modules = dict(zip(map(_module, works), own, strict=True))
    for work, code, defined in zip(works, codes, own, strict=True):
        included = (modules.get(module, ()) for module in set(_INCLUSION.findall(code)))
        defined = defined.union(*included)
        is_notebook = not _SCRIPT.search(work.file_name)
        answers = len(defined & set(names)) if names else len(defined) * is_notebook
        yield _Candidate(answers, is_notebook, sum(len(cell.source) for cell in work.cells), work)


def _module(work: Submission) -> str:
    return PurePosixPath(work.file_name).stem


def _code(work: Submission) -> str:
    code = "\n".join(cell.source for cell in work.cells if cell.kind == "code")
    return _REMARK.sub("", _TEXT_STUB.sub("...", code[: limits.SCRIPT_BYTES]))


def _defined(code: str) -> set[str]:
    """The names that are given more than a stub."""
    names: set[str] = set()
    for found in islice(_DEFINITION.finditer(code), limits.CELLS):
        if not _STUB.match(code, found.end(), found.end() + 500):
            names.update(re.findall(r"[\w.]+", found[1] or found[2] or found[3]))
    return names
