"""Bind each problem's parameters, and carry a student's earlier answers into later problems."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import numpy as np

from graders.checks.base import Check, Known
from graders.checks.verdict import Verdict
from graders.course.assignment import Assignment
from graders.errors import AuthorError
from graders.portable.compare import is_whole
from graders.portable.forms import FormError, as_template, flatten
from graders.portable.plain import Plain

# For a problem: its own numbers, and a key that is equal wherever they are.
Numbers = Callable[[str], tuple[Mapping[str, Plain], Hashable]]


class Reading(Enum):
    """Which earlier answers a later one may have been built on."""

    TRUE = auto()  # The references' own.
    EXACT = auto()  # The student's, with the right ones unrounded.
    WRITTEN = auto()  # The student's, just as they stand.
    THREE_DIGITS = auto()
    FOUR_DIGITS = auto()


# An answer may be given to this many digits, so a later one may start from that.
_DIGITS = {Reading.THREE_DIGITS: 3, Reading.FOUR_DIGITS: 4}


@dataclass
class Bindings:
    assignment: Assignment
    tables: Mapping[str, Plain]
    numbers: Numbers
    _own: dict[str, Any] = field(default_factory=dict)
    _right: set[str] = field(default_factory=set)

    @property
    def checks(self) -> Mapping[str, Check[Any]]:
        return self.assignment.checks

    def known(self, name: str, reading: Reading = Reading.TRUE) -> Known:
        check = self.checks[name]
        if check.generates == "instances":
            return Known(key=())
        numbers, key = self.numbers(name)
        known, keys = dict(numbers), [key]
        for need in check.definition.needs:
            if need in self.tables and need not in numbers:
                known[need] = self.tables[need]
        for earlier in self.builds_on(name):
            known[earlier], key = self._answer(earlier, reading)
            keys.append(key)
        return Known(known, None if None in keys else tuple(keys))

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

    def generators_behind(self, name: str) -> set[str]:
        """Those of the student's own numbers on which the answer depends."""
        generators = self.assignment.generators
        return {generators[n] for n in (name, *self.ancestors(name)) if n in generators}

    def _answer(self, name: str, reading: Reading) -> tuple[Any, Hashable | None]:
        check, own = self.checks[name], self._own.get(name)
        settled = reading is Reading.EXACT and name in self._right and check.definition.unique
        if reading is Reading.TRUE or own is None or settled:
            known = self.known(name, reading)
            model = check.shared(
                "carried", known, lambda: check.carried(check.model_answer(known), known)
            )
            return model, known.key
        if reading in _DIGITS and isinstance(own, float | np.ndarray):
            return _rounded(own, _DIGITS[reading]), None
        is_option = check.spec.answer == "choice" and not isinstance(own, list)
        return own, ("chose", own) if is_option else None

    def judge(self, name: str, answer: Any) -> Verdict:
        """Judge the student's answers in the assignment's order, so that later ones can follow."""
        try:
            return self._judge(name, answer)
        except Exception:
            if name not in self.assignment.forgiven:
                raise
            return Verdict(0, "This problem could not be judged.", mistake="unjudged")

    def _judge(self, name: str, answer: Any) -> Verdict:
        check, truth = self.checks[name], self.known(name)
        verdict = check.judge(answer, truth)
        if not verdict.right and not self._own.keys().isdisjoint(self.ancestors(name)):
            verdict = self._follow(name, answer, verdict)
        own = check.carried(answer, truth)
        if verdict.right:
            self._right.add(name)
        if own is not None and (verdict.right or not self._is_degenerate(name, own)):
            self._own[name] = own
        return verdict

    def _follow(self, name: str, answer: Any, best: Verdict) -> Verdict:
        check, tried = self.checks[name], [self.known(name).key]
        wrong = [n for n in self.ancestors(name) if n in self._own and n not in self._right]
        for reading in list(Reading)[1:]:
            # Rounding, like a wrong answer, can leave nothing to compute.
            may_vanish = bool(wrong) or reading in _DIGITS
            try:
                with np.errstate(all="ignore"):
                    known = self.known(name, reading)
                    if known.key is not None and known.key in tried:
                        continue
                    if may_vanish and self._is_degenerate(name, check.model_answer(known)):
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

    def _is_degenerate(self, name: str, value: Any) -> bool:
        """Zeros, or one number repeated, would make most later problems trivial."""
        check = self.checks[name]
        if check.spec.answer in ("choice", "plot"):
            return False
        try:
            numbers, words = flatten(as_template(value))
            true, _ = flatten(as_template(check.model_answer(self.known(name))))
        except FormError:
            return True
        repeated = numbers.size > 1 and bool((numbers == numbers[0]).all())
        rounding_error = max(1e-30, 1e-13 * np.abs(true[np.isfinite(true)]).max(initial=0))
        return not words and (repeated or not np.abs(numbers).max(initial=0) > rounding_error)


def _rounded(value: Any, digits: int) -> Any:
    """Whole numbers must be exact, and nobody retypes a long array."""
    numbers = np.asarray(value)
    if numbers.size > 20:
        return value
    rounded = np.reshape([float(f"{number:.{digits}g}") for number in numbers.flat], numbers.shape)
    return np.where(is_whole(numbers), numbers, rounded)[()]
