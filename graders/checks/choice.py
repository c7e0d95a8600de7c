"""Answers in words: options chosen from a list, or a short phrase."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

from pydantic import Field, field_validator

from graders.checks.base import Check, KindSpec, Known, Spec
from graders.checks.definition import Function, locate
from graders.checks.verdict import Example, Verdict
from graders.errors import AuthorError
from graders.portable.choices import read_choices
from graders.portable.forms import FormError, conform, simplify
from graders.portable.plain import Plain
from graders.portable.show import show


class ChoiceSpec(Spec):
    options: dict[int | float | str, str] = Field(min_length=2)
    several: bool = False

    @field_validator("options", mode="before")
    @classmethod
    def _words_are_their_own_keys(cls, options: Any) -> Any:
        if isinstance(options, list) and all(
            isinstance(word, str | int | float) for word in options
        ):
            return {word: str(word) for word in options}
        return options


class Worded(Check[KindSpec]):
    """What choices and text share: an answer is right if it says what a right solution says."""

    can_be_built_on = True

    @abstractmethod
    def meaning(self, answer: Plain) -> tuple[str, ...]:
        """The same for every spelling of one answer. Raises FormError where there is none."""

    def _meant_by(self, solution: Function, known: Known) -> tuple[str, ...]:
        try:
            return self.meaning(self.shared_answer(solution, known))
        except FormError as error:
            raise AuthorError(f"{locate(solution)}: its answer is {error}.") from None

    def judge(self, answer: Plain, known: Known) -> Verdict:
        solutions = [self.definition.reference, *self.definition.alternatives]
        right = self.shared("right", known, lambda: {self._meant_by(s, known) for s in solutions})
        wrong = Verdict(0, f"`{self.name}` is not right.", example=Example({}, show(answer), None))
        try:
            meant = self.meaning(answer)
        except FormError as error:
            return replace(wrong, message=f"`{self.name}` is {error}.")
        if meant in right:
            return Verdict(1)
        for mistake in self.definition.mistakes:
            if meant == self._meant_by(mistake.function, known):
                return mistake.named_in(wrong)
        return replace(wrong, behaviour=", ".join(meant)[:40])


class TextCheck(Worded[Spec]):
    def meaning(self, answer: Plain) -> tuple[str, ...]:
        return (simplify(conform(answer, "")),)

    def self_check(self, known: Known) -> dict[str, Plain]:
        return {"kind": "value", "forms": [""], "any_length": False, "finite": True}

    def instructions(self) -> str:
        return f"Assign a string to `{self.name}`. Case, spacing and punctuation do not matter."

    def carried(self, answer: Plain, known: Known) -> Any:
        """A right answer goes on in the reference's spelling, which the data will have."""
        if self.judge(answer, known).right:
            return conform(self.model_answer(known), "")
        return answer if isinstance(answer, str) and simplify(answer) else None


class ChoiceCheck(Worded[ChoiceSpec]):
    spec_type = ChoiceSpec
    shows_code = False

    @property
    def options(self) -> dict[str, str]:
        return {str(key): wording for key, wording in self.spec.options.items()}

    def meaning(self, answer: Plain) -> tuple[str, ...]:
        return tuple(sorted(read_choices(answer, self.options, self.spec.several)))

    def self_check(self, known: Known) -> dict[str, Plain]:
        return {"kind": "choice", "options": self.options, "several": self.spec.several}

    def instructions(self) -> str:
        lines = [
            f"- `{key!r}`" + ("" if wording == str(key) else f": {wording}")
            for key, wording in self.spec.options.items()
        ]
        what = "a list of all that apply" if self.spec.several else "one of these"
        return "\n".join([f"Set `{self.name}` to {what}:\n", *lines])

    def carried(self, answer: Plain, known: Known) -> Any:
        try:
            chosen = self.meaning(answer)
        except FormError:
            return None
        keys = [key for key in self.spec.options if str(key) in chosen]
        return keys if self.spec.several else keys[0]

    def empty_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        yield from {"nothing": None, "empty text": "", "NaN": float("nan")}.items()
        if not self.spec.several:
            yield from ((f"both {a} and {b}", [a, b]) for a, b in combinations(self.options, 2))
