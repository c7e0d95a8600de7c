"""Fuzz our parsers with atheris. TARGET is formulas, trees, messages, export_names or files:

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
    """The first byte picks the problem, here and in the next two targets."""
    judge(SYMBOLIC, sum(data[:1]), data[1:].decode(errors="ignore"))


LEAVES = "0 1 2 0.5 64 10^400 I I_n 1' x_i".split()  # noqa: SIM905
FORMS = [
    "({})'",
    "({})^-1",
    "-({})",
    "({})_i",
    "({})_1",
    "({})[:,None]",
    "({})[:,j]",
    "sum_i({})",
    "sum_j({})",
    "grad_w({})",
    "grad_beta({})",
    "E[{}]",
    "Var({})",
    "diag({})",
    "tr({})",
    "det({})",
    "pinv({})",
    "sqrt({})",
    "exp({})",
    "log({})",
    "norm({})",
    "mean({})",
    "eye({})",
    "ones({})",
    "len({})",
    "{} + {}",
    "{} - {}",
    "({})({})",
    "({})*({})",
    "({})@({})",
    "({})%*%({})",
    "({})·({})",
    "({})⊙({})",
    "({})/({})",
    "({})^({})",
    "outer({},{})",
    "sum_i^({})({})",
]


def trees(data):
    """Well-formed formulas, which random bytes seldom are, in lines and in equations."""
    choices = atheris.FuzzedDataProvider(data[1:])
    leaves = [*SYMBOLIC[sum(data[:1]) % len(SYMBOLIC)][1].example, *LEAVES]

    def formula(depth):
        if not depth or not choices.ConsumeIntInRange(0, 3):
            return choices.PickValueInList(leaves)
        form = choices.PickValueInList(FORMS)
        return form.format(*(formula(depth - 1) for _ in range(form.count("{}"))))

    text = formula(6)
    while choices.remaining_bytes():
        text += choices.PickValueInList([" = ", "\n", "\nz = "]) + formula(6)
    judge(SYMBOLIC, sum(data[:1]), text)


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
