"""A word or a short phrase. Each alternative is one more accepted spelling."""

from typing import Any

from graders.checks.base import Check, Known, Spec
from graders.checks.definition import Function, locate
from graders.checks.verdict import Example, Verdict
from graders.errors import AuthorError
from graders.portable.forms import FormError, conform, simplify
from graders.portable.plain import Plain
from graders.portable.show import show


class TextCheck(Check[Spec]):
    def _said_by(self, solution: Function, known: Known) -> str:
        try:
            return str(conform(self.answer_of(solution, known), ""))
        except FormError as error:
            raise AuthorError(f"{locate(solution)}: its answer is {error}.") from None

    def _accepted(self, known: Known) -> list[str]:
        solutions = [self.definition.reference, *self.definition.alternatives]
        return self.shared("text", known, lambda: [self._said_by(one, known) for one in solutions])

    def judge(self, answer: Plain, known: Known) -> Verdict:
        accepted = self._accepted(known)
        given = Example({}, show(answer), None)
        try:
            said = simplify(conform(answer, ""))
        except FormError as error:
            return Verdict(0, f"`{self.name}` is {error}.", example=given)
        if said in map(simplify, accepted):
            return Verdict(1)
        for mistake in self.definition.mistakes:
            if said == simplify(self._said_by(mistake.function, known)):
                return Verdict(mistake.credit, mistake.message, mistake.name, given)
        return Verdict(0, f"`{self.name}` is not right.", example=given, behaviour=said[:40])

    def self_check(self, known: Known) -> dict[str, Plain]:
        return {"kind": "value", "forms": [""], "any_length": False, "finite": True}

    def instructions(self) -> str:
        return f"Assign a string to `{self.name}`. Case, spacing and punctuation do not matter."

    def carried(self, answer: Plain, known: Known) -> Any:
        """A right answer goes on in the reference's spelling, which the data will have."""
        if self.judge(answer, known).right:
            return self._accepted(known)[0]
        return answer if isinstance(answer, str) and simplify(answer) else None
