"""One option of a list, or several."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from pydantic import Field, field_validator

from graders.checks.base import Check, Known, Spec
from graders.checks.definition import Function, locate
from graders.checks.verdict import Example, Verdict
from graders.errors import AuthorError
from graders.portable.choices import read_choices
from graders.portable.forms import FormError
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


class ChoiceCheck(Check[ChoiceSpec]):
    spec_type = ChoiceSpec
    shows_code = False

    @property
    def options(self) -> dict[str, str]:
        return {str(key): wording for key, wording in self.spec.options.items()}

    def _read(self, answer: Plain) -> set[str]:
        return read_choices(answer, self.options, self.spec.several)

    def _chosen_by(self, solution: Function, known: Known) -> set[str]:
        try:
            return self._read(self.answer_of(solution, known))
        except FormError as error:
            raise AuthorError(f"{locate(solution)}: its answer is {error}.") from None

    def judge(self, answer: Plain, known: Known) -> Verdict:
        right = self.shared("key", known, lambda: self._chosen_by(self.definition.reference, known))
        given = Example({}, show(answer), None)
        try:
            chosen = self._read(answer)
        except FormError as error:
            return Verdict(0, f"`{self.name}` is {error}.", example=given)
        if chosen == right:
            return Verdict(1)
        for mistake in self.definition.mistakes:
            if chosen == self._chosen_by(mistake.function, known):
                return Verdict(mistake.credit, mistake.message, mistake.name, given)
        message = "That is not the right choice."
        return Verdict(0, message, example=given, behaviour=", ".join(sorted(chosen)))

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
            chosen = self._read(answer)
        except FormError:
            return None
        keys = [key for key in self.spec.options if str(key) in chosen]
        return keys if self.spec.several else keys[0]

    def empty_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        yield from {"nothing": None, "empty text": "", "NaN": float("nan")}.items()
        if not self.spec.several:
            yield from ((f"both {a} and {b}", [a, b]) for a, b in combinations(self.options, 2))
