"""A number, an array, a table or a few of them, computed from data or worked out by hand."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import Field

from graders.checks.base import Check, Known, Spec
from graders.checks.case import Case, behaviour
from graders.checks.diagnosis import diagnose
from graders.checks.tolerance import RELATIVE, Standard, template_of
from graders.checks.verdict import Example, Verdict
from graders.portable.forms import FormError, blanked
from graders.portable.plain import Plain
from graders.portable.show import show


class ValueSpec(Spec):
    tolerance: float = Field(RELATIVE, gt=0, lt=1)


class TableSpec(ValueSpec):
    ordered: bool = False


AnyValueSpec = TypeVar("AnyValueSpec", bound=ValueSpec)


class ValueCheck(Check[AnyValueSpec]):
    spec_type = ValueSpec
    can_be_built_on = True

    @property
    def standard(self) -> Standard:
        return Standard(self.spec.tolerance, may_round=True)

    def case(self, known: Known) -> Case:
        return self.shared("case", known, lambda: Case.build(self.definition, known, self.standard))

    def judge(self, answer: Plain, known: Known) -> Verdict:
        case = self.case(known)
        assessment = case.assess(answer)
        if assessment.right:
            return Verdict(1, distance=assessment.distance)
        complaint = f"`{self.name}` is {assessment.form or 'not right'}."
        verdict = Verdict(
            0,
            assessment.rule or complaint,
            example=Example({}, show(answer), None),
            distance=assessment.distance,
            behaviour=behaviour([answer]),
        )
        for mistake in self.definition.mistakes:
            if case.shows(mistake, answer):
                return mistake.named_in(verdict)
        if case.compared and (found := diagnose([(answer, case.expected)], reveal=False)):
            return found.added_to(verdict)
        return verdict

    def self_check(self, known: Known) -> dict[str, Plain]:
        return {
            "kind": "value",
            "forms": [blanked(template_of(self.model_answer(known)))],
            "any_length": self.standard.any_length,
            "finite": self.definition.finite,
        }

    def carried(self, answer: Plain, known: Known) -> Any:
        try:
            value = self.case(known).read(answer)
        except FormError:
            return None
        # A count or a position must stay usable as one.
        is_count = isinstance(self.model_answer(known), int) and value.is_integer()
        return int(value) if is_count else value

    def empty_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        template = self.case(known).expected.value
        yield from {"nothing": None, "an empty list": []}.items()
        for label, fill in {"zeros": 0.0, "ones": 1.0, "NaN": float("nan")}.items():
            yield label, blanked(template, fill)


class TableCheck(ValueCheck[TableSpec]):
    """Columns are found by name; rows may come in any order unless `ordered`."""

    spec_type = TableSpec

    @property
    def standard(self) -> Standard:
        return replace(super().standard, ordered=self.spec.ordered)

    def instructions(self) -> str:
        order = "Row order matters" if self.spec.ordered else "Rows may come in any order"
        return f"Assign a DataFrame to `{self.name}`. {order}."
