"""Audit one problem: its listed answers, its instances and the mutants of its reference."""

import resource
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import psutil

from graders.checks.audit import right_trials, wrong_trials
from graders.checks.base import Check, Known
from graders.checks.case import behaviour
from graders.checks.definition import Function
from graders.checks.function import FunctionCheck
from graders.checks.instances import draw, random_stream
from graders.checks.properties import close
from graders.checks.tolerance import RELATIVE
from graders.checks.verdict import Verdict
from graders.course.release import Release
from graders.errors import AuthorError
from graders.verify.mutants import Source
from graders.verify.report import Report

Setting = tuple[Check[Any], Known]

_MUTANT_SETTINGS = 3
_MUTANT_SECONDS = 3
_MUTANT_BYTES = 2**30


def verify_problem(release: Release, name: str, seeds: int) -> Report:
    report = Report(name)
    check = release.assignment.checks[name]
    if check.reads == "markdown":
        return report
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            settings = _settings(release, check, seeds)
            for setting in settings:
                for trial in chain(right_trials(*setting), wrong_trials(*setting)):
                    report.measure(trial.verdict, trial.meant_right)
                    if trial.flaw:
                        report.find(trial.flaw)
            _try_mutated_answers(*settings[0], report)
            if check.shows_code:
                source = Source.of(release.assignment.solution, check.definition.reference)
                _try_equals(source, settings[:_MUTANT_SETTINGS], report)
                _try_mutants(source, settings[:_MUTANT_SETTINGS], report)
            for finding in chain(_loose_tolerance(check), _special_matrices(check)):
                report.find(finding)
    except AuthorError as error:
        report.find(str(error))
    return report


def _settings(release: Release, check: Check[Any], seeds: int) -> list[Setting]:
    """The course's own instances and those of other seeds; or every shipped set of numbers."""
    if check.generates == "instances":
        others = (replace(check.instances, key=(*check.instances.key, n)) for n in range(1, seeds))
        checks = [check, *(replace(check, instances=other, memo={}) for other in others)]
        return [(each, release.bindings().known(check.name)) for each in checks]
    every = (bindings.known(check.name) for bindings in release.every_set())
    return [(check, known) for known in {known.key: known for known in every}.values()]


def _try_mutated_answers(check: Check[Any], known: Known, report: Report) -> None:
    for _, answer in check.mutated_answers(known):
        # These kinds judge exactly, so a mutant that passes is the same mathematics.
        if not (verdict := check.judge(answer, known)).right:
            report.catch(verdict)


def _try_equals(source: Source, settings: list[Setting], report: Report) -> None:
    for place, solution in source.equals():
        if _first_against(solution, settings):
            report.find(
                f"the answer is not unique: {place} may rightly give other signs, order or basis, "
                "and then loses points. Judge it by rules with `unique=False`, or state a "
                "convention and apply it in the reference"
            )


def _try_mutants(source: Source, settings: list[Setting], report: Report) -> None:
    check, known = settings[0]
    strictest = [_strictest(*setting) for setting in settings]
    # Where even the reference is not its own equal, nothing tells whether a mutant differs.
    is_stable = not _first_against(check.definition.reference, strictest[:1])
    if not is_stable and _run_anew(check, known) != _run_anew(check, known):
        report.survivors.append(
            "the answer changes at every run, so a plausible invention passes. Hand students the "
            "draws, or a seed"
        )
    for mutant in source.mutants():
        if verdict_against := _first_against(mutant.function, settings):
            report.catch(verdict_against)
        elif not is_stable:
            continue
        elif _first_against(mutant.function, strictest):
            report.mutants += 1
            if check.definition.rule_sets:
                report.survivors.append(f"{mutant.description} gives another answer, which passes")
            else:
                report.find(f"{mutant.description} changes the answer, but earns full credit")
        elif mutant.drops_transpose:
            report.find(
                f"{mutant.description} changes nothing. If the matrix is always symmetric, "
                "draw one that is not; otherwise remove the transpose"
            )


def _run_anew(check: Check[Any], known: Known) -> str:
    answer = check.answer_of(check.definition.reference, known)
    return behaviour(answer(check.argument_lists) if isinstance(check, FunctionCheck) else [answer])


def _first_against(solution: Function, settings: list[Setting]) -> Verdict | None:
    for check, known in settings:
        try:
            with _bounded():
                verdict = check.judge(check.answer_of(solution, known), known)
        except (AuthorError, _TooSlow):
            return Verdict(0)
        if not verdict.right:
            return verdict
    return None


def _strictest(check: Check[Any], known: Known) -> Setting:
    """The same problem, taking the reference's answer alone and at the usual tolerance."""
    spec = check.spec.model_copy(update={"tolerance": RELATIVE})
    definition = replace(check.definition, unique=True, mistakes=[], rule_sets=[])
    strict = check.kept(
        "strictest", lambda: replace(check, spec=spec, definition=definition, memo={})
    )
    return strict, known


class _TooSlow(BaseException):
    """Not an Exception, which the reference's caller would turn into an ordinary failure."""


@contextmanager
def _bounded() -> Iterator[None]:
    """A mutant may never end, or broadcast two long vectors into gigabytes."""

    def stop(*_: object) -> None:
        raise _TooSlow

    memory = resource.getrlimit(resource.RLIMIT_DATA)
    if memory[0] == resource.RLIM_INFINITY:
        most = psutil.Process().memory_info().data + _MUTANT_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (most, memory[1]))
    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _MUTANT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
        resource.setrlimit(resource.RLIMIT_DATA, memory)


def _loose_tolerance(check: Check[Any]) -> Iterator[str]:
    if getattr(check.spec, "tolerance", 0) >= 0.01:
        yield "the tolerance is too loose: an answer that is 1% off earns full credit"


def _special_matrices(check: Check[Any]) -> Iterator[str]:
    """A shape that every instance shares lets through solutions that rely on it."""
    generator = check.definition.generator
    if generator is None or check.generates != "instances":
        return
    drawn = [draw(generator, random_stream(size), size) for size in range(6)]
    assumed = getattr(generator, "assumes", {})
    for name in check.parameters:
        shapes = {_special_shape(instance[name]) for instance in drawn}
        shape = shapes.pop() if len(shapes) == 1 else None
        if shape and assumed.get(name) not in (shape, "symmetric"):
            yield (
                f"`{name}` is always {shape}, which hides a missing transpose. Draw it otherwise, "
                f'or put @assumes({name}="{shape}") on `{generator.__name__}`'
            )


def _special_shape(value: object) -> str | None:
    if not (isinstance(value, np.ndarray) and value.ndim == 2 and len(value) == len(value.T)):
        return None
    # Nobody draws a diagonal or an orthogonal matrix by accident.
    gram = value.T @ value
    if close(gram, np.diag(np.diag(gram))):
        return None
    return "symmetric" if close(value.T, value) else "square"
