"""Fuzz our parsers: `pip install atheris`, then `python -m tests.fuzz TARGET -runs=100000`."""

import sys
import warnings
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["graders"]):
    from graders.errors import UnreadableError
    from graders.intake import read_submission
    from graders.intake.entries import Entry
    from graders.intake.exports import claim_files
    from graders.portable import wire
    from graders.portable.show import show
    from graders.publish.markup import mathematics, remark
    from tests.courses import shipped_release

RELEASES = [shipped_release(name) for name in ("ridge", "ols-lab", "prediction")]


def judge_as(kinds, answer):
    """No answer may raise, or give a verdict that cannot be shown."""
    for release in RELEASES:
        bindings = release.bindings()
        for name, check in release.assignment.checks.items():
            if check.spec.answer in kinds:
                given = (lambda calls: [answer] * len(calls)) if check.reads == "calls" else answer
                verdict = bindings.judge(name, given)
                remark(verdict.message).encode()
                for line in verdict.typeset:
                    mathematics(line).encode()


def formulas(data):
    judge_as(("formula", "derivation"), data.decode(errors="ignore"))


def messages(data):
    try:
        answer = wire.loads(data)
    except wire.WireError:
        return
    show(answer).encode()
    judge_as(("function", "value", "choice", "text", "plot", "formula"), answer)


def export_names(data):
    names = data.decode(errors="ignore").split("\n")
    claim_files([(name, Entry(b"", 0)) for name in names if name])


def files(data):
    name, _, contents = data.partition(b"\n")
    with suppress(UnreadableError):
        read_submission({name.decode(errors="ignore"): contents}, ["gradient"])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    atheris.Setup(sys.argv[:1] + sys.argv[2:], globals()[sys.argv[1]])
    atheris.Fuzz()
