"""One set of inputs, and what a right answer to it is. Functions and values both use it."""

import hashlib
import inspect
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graders.checks.definition import (
    Definition,
    Function,
    Mistake,
    blame,
    call_by_name,
    locate,
    parameters,
)
from graders.checks.instances import IllConditionedError
from graders.checks.properties import Gap
from graders.checks.tolerance import RELATIVE, measure, template_of
from graders.errors import AuthorError
from graders.portable.compare import Expected, read
from graders.portable.failure import Failure
from graders.portable.forms import FormError, as_template, describe, flatten
from graders.portable.plain import Plain


@dataclass(frozen=True)
class Standard:
    """How strictly a problem's answers are compared."""

    relative: float = RELATIVE
    may_round: bool = False
    ordered: bool = False
    any_length: bool = False


@dataclass(frozen=True)
class Assessment:
    distance: float
    form: str = ""  # What is wrong with the form; it continues "`name` is ...".
    rule: str = ""  # The message of the first rule that it breaks.

    @property
    def right(self) -> bool:
        return self.distance <= 1


@dataclass(frozen=True)
class Case:
    definition: Definition
    inputs: Mapping[str, Any]
    standard: Standard
    expected: Expected
    _mistaken: dict[Mistake, Expected | Failure | None] = field(default_factory=dict)

    @classmethod
    def build(cls, definition: Definition, inputs: Mapping[str, Any], standard: Standard) -> "Case":
        if definition.unique and not standard.any_length:
            expected = _measured(definition.reference, inputs, standard)
        else:
            expected = _unmeasured(definition.reference, inputs, standard)
        return cls(definition, inputs, standard, expected)

    def read(self, answer: Plain) -> Plain:
        return read(answer, self.expected.value, self.standard.any_length, self.definition.finite)

    @property
    def compared(self) -> bool:
        """Whether the reference's answer is the only right one."""
        return self.definition.unique and not self.standard.any_length

    def assess(self, answer: Plain) -> Assessment:
        if isinstance(answer, Failure):
            return Assessment(math.inf)
        try:
            answer = self.read(answer)
        except FormError as error:
            return Assessment(math.inf, form=str(error))
        distance = self.expected.distance_of_read(answer) if self.compared else 0
        # Where answers are compared, rules only explain: a rounded right answer may break one.
        if self.compared and distance <= 1:
            return Assessment(distance)
        known = {**self.inputs, "answer": answer, "expected": self.expected.value}
        by_rules = apply_rules(self.definition, known)
        return Assessment(distance if self.compared else by_rules.distance, rule=by_rules.rule)

    def shows(self, mistake: Mistake, answer: Plain) -> bool:
        """Whether the answer is what this mistake gives, or stops with the same error."""
        if mistake not in self._mistaken:
            self._mistaken[mistake] = self._outcome(mistake.function)
        mistaken = self._mistaken[mistake]
        if isinstance(mistaken, Failure) or isinstance(answer, Failure):
            both = isinstance(mistaken, Failure) and isinstance(answer, Failure)
            return both and mistaken is not None and _reason(mistaken) == _reason(answer)
        return mistaken is not None and mistaken.distance(answer) <= 1

    def _outcome(self, wrong: Function) -> Expected | Failure | None:
        """A mistake may well crash or be unstable; `verify` reports one that is never seen."""
        try:
            with np.errstate(all="ignore"):
                if self.compared:
                    with suppress(IllConditionedError):
                        return _measured(wrong, self.inputs, self.standard)
                return _unmeasured(wrong, self.inputs, self.standard)
        except AuthorError as error:
            return failure_of(error) if error.__cause__ else None


def failure_of(error: AuthorError) -> Failure:
    """An author's wrong solution crashed: what a student who wrote it would get."""
    cause = error.__cause__ or error
    return Failure(f"{type(cause).__name__}: {cause}")


def _reason(failure: Any) -> str:
    return " ".join(failure.reason.split())[:200]


def apply_rules(definition: Definition, known: Mapping[str, Any]) -> Assessment:
    """Stop at the first broken rule, so that each may rely on those before it."""
    worst = 0.0
    for rules in definition.rule_sets:
        if not inspect.isgeneratorfunction(rules):
            raise AuthorError(f"{locate(rules)} must `yield` each (holds, message).")
        try:
            with np.errstate(all="ignore"):
                for holds, message in call_by_name(rules, known):
                    distance = (
                        holds.distance if isinstance(holds, Gap) else 0 if holds else math.inf
                    )
                    if distance > 1:
                        return Assessment(distance, rule=str(message))
                    worst = max(worst, distance)
        except AuthorError:
            raise
        except Exception as error:
            raise blame(rules, error) from error
    return Assessment(worst)


def _measured(function: Function, inputs: Mapping[str, Any], standard: Standard) -> Expected:
    used = {name: inputs[name] for name in parameters(function) if name in inputs}
    try:
        return measure(
            lambda nudged: call_by_name(function, {**inputs, **nudged}),
            used,
            standard.relative,
            may_round=standard.may_round,
            ordered=standard.ordered,
        )
    except AuthorError as error:
        raise _located(error, function) from error.__cause__


def _unmeasured(function: Function, inputs: Mapping[str, Any], standard: Standard) -> Expected:
    try:
        value = template_of(call_by_name(function, inputs))
    except AuthorError as error:
        raise _located(error, function) from error.__cause__
    size = np.abs(flatten(value)[0])
    tolerance = standard.relative * size + 1e-12 * size.max(initial=0) + np.finfo(float).tiny
    return Expected(value, tolerance, standard.may_round, standard.ordered)


def _located(error: AuthorError, function: Function) -> AuthorError:
    placed = str(error).startswith(function.__code__.co_filename)
    return type(error)(str(error) if placed else f"{locate(function)}: {error}.")


def behaviour(answers: Iterable[Plain]) -> str:
    """A label that wrong answers share when they agree to five digits."""
    digest = hashlib.sha256()
    for answer in answers:
        if isinstance(answer, Failure):
            digest.update(answer.reason.partition(":")[0].encode())
            continue
        try:
            numbers, words = flatten(as_template(answer))
        except FormError:
            digest.update(describe(answer).encode())
            continue
        with np.errstate(all="ignore"):
            largest = np.abs(numbers).max(initial=0)
            digits = np.round(numbers / (largest or 1), 5) + 0.0
        digest.update(f"{largest:.4e}{words}".encode() + digits.tobytes())
    return digest.hexdigest()[:12]
