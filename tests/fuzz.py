"""Fuzz our parsers with atheris. TARGET is formulas, messages, export_names or files:

python -m tests.fuzz TARGET CORPUS_FOLDER -max_total_time=600 -timeout=10 -rss_limit_mb=1500
"""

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

ASSIGNMENTS = ("least-squares", "ridge", "matrix-calculus", "ols-lab", "prediction")
PROBLEMS = [
    (release.bindings(), check)
    for release in map(shipped_release, ASSIGNMENTS)
    for check in release.assignment.checks.values()
    if check.reads != "markdown"
]
SYMBOLIC = [(b, check) for b, check in PROBLEMS if check.spec.answer in ("formula", "derivation")]


def judge(problems, choice, answer):
    """No answer may raise, or give a verdict that cannot be shown."""
    bindings, check = problems[choice % len(problems)]
    given = (lambda calls: [answer] * len(calls)) if check.reads == "calls" else answer
    verdict = bindings.judge(check.name, given)
    remark(verdict.message).encode()
    for line in verdict.typeset:
        mathematics(line).encode()


def formulas(data):
    """The first byte picks the problem, here and in `messages`."""
    judge(SYMBOLIC, sum(data[:1]), data[1:].decode(errors="ignore"))


def messages(data):
    try:
        answer = wire.loads(data[1:])
    except wire.WireError:
        return
    show(answer).encode()
    judge(PROBLEMS, data[0], answer)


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
