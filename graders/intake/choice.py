"""Which of a student's several notebooks and scripts is the work."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import PurePosixPath

from graders.grading.submission import Submission
from graders.intake import limits

# Patterns, not a parser: the code may be R, hold magics, or have a syntax error.
_DEFINITION = re.compile(
    r"^[ \t]{0,40}(?:def +(\w+)|from [\w.]+ import (\([\w, \n]{0,999}|[\w, ]+)"
    r"|([\w(][\w., )]{0,200})(?::[^=\n]{1,80})?(?:=(?!=)|<-))",
    re.MULTILINE,
)
_REMARK = re.compile(r'""".*?(?:"""|\Z)|#[^\n]*', re.DOTALL)
_STUB = re.compile(
    r"\s*(?:(?:function *)?\([^)]*\)[^:{\n]{0,80}[:{]\s*)?(?:return )?"
    r"(?:\.\.\.|None|NULL|NA|pass|raise NotImplementedError.*)[ }]*$(?!\s*\n[ \t]+\w)",
    re.MULTILINE,
)
_INCLUSION = re.compile(r"""(?:from|%run|source\()[ "']{1,3}(\w+)(?: import \*|\.py|\.[Rr])""")
_HELPER_SUFFIXES = (".py", ".r", ".md", ".txt")


def best_of(works: Sequence[Submission], names: Sequence[str]) -> tuple[Submission, int]:
    """The work that answers most of `names`, and how many. With no names, any definition counts.

    A tie goes to a notebook before a script, and then to the one with more written in it.
    """
    codes = [_code(work) for work in works]
    own = [_defined(code) for code in codes]
    modules = {PurePosixPath(w.file_name).stem: d for w, d in zip(works, own, strict=True)}
    merits = []
    for work, code, defined in zip(works, codes, own, strict=True):
        included = (modules.get(module, ()) for module in set(_INCLUSION.findall(code)))
        defined = defined.union(*included)
        is_notebook = (
            not work.file_name.lower().replace(".ipynb.txt", "").endswith(_HELPER_SUFFIXES)
        )
        answers = len(defined & set(names)) if names else len(defined) * is_notebook
        merits.append((answers, is_notebook, sum(len(cell.source) for cell in work.cells)))
    best = merits.index(max(merits))
    return works[best], merits[best][0]


def _code(work: Submission) -> str:
    code = "\n".join(cell.source for cell in work.cells if cell.kind == "code")
    return _REMARK.sub("", code[: limits.SCRIPT_BYTES])


def _defined(code: str) -> set[str]:
    """The names that are given more than a stub."""
    names: set[str] = set()
    for found in islice(_DEFINITION.finditer(code), limits.CELLS):
        if not _STUB.match(code, found.end(), found.end() + 500):
            names.update(re.findall(r"[\w.]+", found[1] or found[2] or found[3]))
    return names
