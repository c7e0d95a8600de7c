"""One set of inputs, and what a right answer to it is. Functions and values both use it."""

import hashlib
import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from graders.checks.definition import (
    Definition,
    Function,
    Mistake,
    blame,
    bound,
    call_by_name,
    locate,
)
from graders.checks.instances import IllConditionedError
from graders.checks.properties import Gap
from graders.checks.tolerance import Compute, Standard, measure, rough
from graders.errors import AuthorError
from graders.portable.compare import Expected, read
from graders.portable.failure import Failure
from graders.portable.forms import FormError, as_template, describe, flatten
from graders.portable.plain import Plain

Gauge = Callable[[Compute, Mapping[str, Any], Standard], Expected]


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
    compared: bool  # Whether the reference's answer is the only right one.
    _mistaken: dict[Mistake, Expected | Failure | None] = field(default_factory=dict)

    @classmethod
    def build(cls, definition: Definition, inputs: Mapping[str, Any], standard: Standard) -> "Case":
        compared = definition.unique and not standard.any_length
        expected = _expected(definition.reference, inputs, standard, measure if compared else rough)
        return cls(definition, inputs, standard, expected, compared)

    def read(self, answer: Plain) -> Plain:
        return read(answer, self.expected.value, self.standard.any_length, self.definition.finite)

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
        if isinstance(answer, Failure):
            return isinstance(mistaken, Failure) and _reason(mistaken) == _reason(answer)
        return isinstance(mistaken, Expected) and mistaken.distance(answer) <= 1

    def _outcome(self, wrong: Function) -> Expected | Failure | None:
        """A mistake may well crash or be unstable; `verify` reports one that is never seen."""
        try:
            with np.errstate(all="ignore"):
                if self.compared:
                    with suppress(IllConditionedError):
                        return _expected(wrong, self.inputs, self.standard, measure)
                return _expected(wrong, self.inputs, self.standard, rough)
        except AuthorError as error:
            return failure_of(error) if error.__cause__ else None


def failure_of(error: AuthorError) -> Failure:
    """An author's wrong solution crashed: what a student who wrote it would get."""
    cause = error.__cause__ or error
    return Failure(f"{type(cause).__name__}: {cause}")


def _reason(failure: Failure) -> str:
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


def _expected(
    function: Function, inputs: Mapping[str, Any], standard: Standard, gauge: Gauge
) -> Expected:
    arguments = bound(function, inputs)
    try:
        return gauge(partial(call_by_name, function), arguments, standard)
    except AuthorError as error:
        if error.__cause__:  # It crashed, and the message already says where.
            raise
        raise type(error)(f"{locate(function)}: {error}.") from None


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
