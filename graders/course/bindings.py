"""Bind each problem's parameters, and carry a student's earlier answers into later problems."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

import numpy as np

from graders.checks.base import Check, Known
from graders.checks.verdict import Verdict
from graders.errors import AuthorError
from graders.portable.compare import is_whole
from graders.portable.forms import FormError, as_template, flatten
from graders.portable.plain import Plain

# For a problem: its own numbers, and a key that is equal wherever they are.
Numbers = Callable[[str], tuple[Mapping[str, Plain], Hashable]]


class Reading(Enum):
    """Which earlier answers a later one may have been built on."""

    TRUE = "the references' own"
    EXACT = "the student's, with the right ones unrounded"
    WRITTEN = "the student's, just as they stand"
    # An answer may be given to this many digits, so a later one may start from that.
    THREE_DIGITS = 3
    FOUR_DIGITS = 4


@dataclass
class Bindings:
    checks: Mapping[str, Check[Any]]
    tables: Mapping[str, Plain]
    numbers: Numbers
    _own: dict[str, Any] = field(default_factory=dict)
    _right: set[str] = field(default_factory=set)

    def known(self, name: str, reading: Reading = Reading.TRUE) -> Known:
        check = self.checks[name]
        if check.generates == "instances":
            return _keyed({}, ())
        numbers, key = self.numbers(name)
        known, keys = dict(numbers), [key]
        for need in check.definition.needs:
            if need in self.tables and need not in numbers:
                known[need] = self.tables[need]
        for earlier in self.builds_on(name):
            known[earlier], key = self._answer(earlier, reading)
            keys.append(key)
        return _keyed(known, None if None in keys else tuple(keys))

    def builds_on(self, name: str) -> list[str]:
        check = self.checks[name]
        if check.generates == "instances":
            return []
        numbers, _ = self.numbers(name)
        return [n for n in check.definition.needs if n in self.checks and n not in numbers]

    def ancestors(self, name: str) -> Iterator[str]:
        for earlier in self.builds_on(name):
            yield earlier
            yield from self.ancestors(earlier)

    def _answer(self, name: str, reading: Reading) -> tuple[Any, Hashable | None]:
        check, own = self.checks[name], self._own.get(name)
        settled = reading is Reading.EXACT and name in self._right and check.definition.unique
        if reading is Reading.TRUE or own is None or settled:
            known = self.known(name, reading)
            model = check.shared(
                "carried", known, lambda: check.carried(check.model_answer(known), known)
            )
            return model, known.key
        if isinstance(reading.value, int) and isinstance(own, float | np.ndarray):
            return _rounded(own, reading.value), None
        is_option = check.spec.answer == "choice" and not isinstance(own, list)
        return own, ("chose", own) if is_option else None

    def judge(self, name: str, answer: Any) -> Verdict:
        """Judge the student's answers in the assignment's order, so that later ones can follow."""
        check, truth = self.checks[name], self.known(name)
        verdict = check.judge(answer, truth)
        if not verdict.right and not self._own.keys().isdisjoint(self.ancestors(name)):
            verdict = self._follow(name, answer, verdict)
        own = check.carried(answer, truth)
        if verdict.right:
            self._right.add(name)
        if own is not None and (verdict.right or not _is_degenerate(check, own)):
            self._own[name] = own
        return verdict

    def _follow(self, name: str, answer: Any, best: Verdict) -> Verdict:
        check, tried = self.checks[name], [self.known(name).key]
        wrong = [n for n in self.ancestors(name) if n in self._own and n not in self._right]
        for reading in list(Reading)[1:]:
            # Rounding, like a wrong answer, can leave nothing to compute.
            is_rounded = isinstance(reading.value, int)
            try:
                with np.errstate(all="ignore"):
                    known = self.known(name, reading)
                    if known.key is not None and known.key in tried:
                        continue
                    if (wrong or is_rounded) and _is_degenerate(check, check.model_answer(known)):
                        continue
                    verdict = check.judge(answer, known)
            except AuthorError:
                # It worked on the true answers, so the student's own are what broke it.
                continue
            tried.append(known.key)
            if verdict.right:
                note = f"Right for your own `{wrong[0]}`." if wrong else ""
                return replace(verdict, message=note)
            best = max(best, verdict, key=lambda one: (one.credit, one.mistake is not None))
        return best


def _is_degenerate(check: Check[Any], value: Any) -> bool:
    """Zeros, or one number repeated, would make most later problems trivial."""
    if check.spec.answer in ("choice", "plot"):
        return False
    try:
        numbers, words = flatten(as_template(value))
    except FormError:
        return True
    repeated = numbers.size > 1 and bool((numbers == numbers[0]).all())
    return not words and (repeated or not np.abs(numbers).max(initial=0) > 1e-30)


def _rounded(value: Any, digits: int) -> Any:
    """Whole numbers must be exact, and nobody retypes a long array."""
    numbers = np.asarray(value)
    if numbers.size > 20:
        return value
    rounded = np.reshape([float(f"{number:.{digits}g}") for number in numbers.flat], numbers.shape)
    return np.where(is_whole(numbers), numbers, rounded)[()]


def _keyed(values: Mapping[str, Any], key: Hashable | None) -> Known:
    known = Known(values)
    known.key = key
    return known
