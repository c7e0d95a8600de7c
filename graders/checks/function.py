"""A function, judged on random instances."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from graders.checks.base import Calls, Check, Known
from graders.checks.case import Assessment, Case, behaviour, failure_of
from graders.checks.definition import Function, call_by_name
from graders.checks.diagnosis import diagnose
from graders.checks.instances import Instance
from graders.checks.tolerance import Standard
from graders.checks.value import TableSpec
from graders.checks.verdict import Example, Verdict
from graders.errors import AuthorError
from graders.portable.failure import Failure
from graders.portable.forms import blanked
from graders.portable.plain import Plain, to_plain
from graders.portable.show import show

HANDOUT_EXAMPLES = 2


class FunctionSpec(TableSpec):
    forbid: tuple[str, ...] = ()


class FunctionCheck(Check[FunctionSpec]):
    spec_type = FunctionSpec
    reads = "calls"
    generates = "instances"

    @cached_property
    def scored(self) -> list[Case]:
        return self.instances.scored(self._case)

    @cached_property
    def shown(self) -> list[Case]:
        return self.instances.shown(self._case)

    def _case(self, instance: Instance) -> Case:
        standard = Standard(self.spec.tolerance, ordered=self.spec.ordered)
        return Case.build(self.definition, instance, standard)

    def _arguments(self, case: Case) -> dict[str, Plain]:
        return {name: case.inputs[name] for name in self.parameters}

    @cached_property
    def argument_lists(self) -> list[list[Plain]]:
        """What a student's function is called on."""
        # Shown cases go first, so that what they return cannot carry a scored instance back.
        return [list(self._arguments(case).values()) for case in self.shown + self.scored]

    def judge(self, answer: Calls, known: Known) -> Verdict:
        results = answer(self.argument_lists)
        on_shown, on_scored = results[: len(self.shown)], results[len(self.shown) :]
        assessed = [case.assess(got) for case, got in zip(self.scored, on_scored, strict=True)]
        distance = max(each.distance for each in assessed)
        if distance <= 1:
            return Verdict(1, distance=distance)
        verdict = self._illustrate(on_shown) or self._unillustrated(on_scored, assessed)
        verdict = replace(verdict, distance=distance, behaviour=behaviour(on_scored))
        return self._name_the_mistake(verdict, on_scored, assessed)

    def _illustrate(self, results: list[Plain]) -> Verdict | None:
        for case, got in zip(self.shown, results, strict=True):
            if (assessment := case.assess(got)).right:
                continue
            failure = got if isinstance(got, Failure) else None
            example = Example(
                {name: show(value) for name, value in self._arguments(case).items()},
                "" if failure else show(got),
                show(case.expected.value) if case.compared else None,
            )
            return Verdict(0, self._complaint(got, assessment), example=example, failure=failure)
        return None

    def _unillustrated(self, results: list[Plain], assessed: list[Assessment]) -> Verdict:
        """Only scored instances fail. An error's own words could hold one, so they are left out."""
        got, assessment = next(
            pair for pair in zip(results, assessed, strict=True) if not pair[1].right
        )
        message = "It passes the small examples, but not every graded input. "
        if isinstance(got, Failure):
            kind = got.reason.partition(":")[0][:100]
            return Verdict(0, f"{message}On one it stopped.", failure=replace(got, reason=kind))
        return Verdict(0, message + (assessment.rule or "On one its result is wrong."))

    def _complaint(self, got: Plain, assessment: Assessment) -> str:
        if isinstance(got, Failure):
            return f"`{self.name}` gave no result."
        if assessment.form:
            hint = " Is a `return` missing?" if got is None else ""
            return f"The result of `{self.name}` is {assessment.form}.{hint}"
        return assessment.rule or f"`{self.name}` returned a wrong result."

    def _name_the_mistake(
        self, verdict: Verdict, results: list[Plain], assessed: list[Assessment]
    ) -> Verdict:
        pairs = list(zip(self.scored, results, strict=True))
        crashed = any(isinstance(got, Failure) for got in results)
        for mistake in self.definition.mistakes:
            if all(case.shows(mistake, got) for case, got in pairs):
                # Other slips can raise the same error, so it earns the remark but no credit.
                return replace(mistake.named_in(verdict), credit=0 if crashed else mistake.credit)
        if self.definition.unique and (not crashed or any(each.right for each in assessed)):
            usable = [(None if isinstance(got, Failure) else got, c.expected) for c, got in pairs]
            if found := diagnose(usable, reveal=True):
                return found.added_to(verdict)
        return verdict

    def prepare(self, known: Known) -> None:
        for case in self.scored:
            for mistake in self.definition.mistakes:
                case.shows(mistake, None)
        super().prepare(known)

    def self_check(self, known: Known) -> dict[str, Plain]:
        examples = [self._worked_example(case) for case in self.shown[:HANDOUT_EXAMPLES]]
        return {"kind": "function", "examples": examples}

    def _worked_example(self, case: Case) -> dict[str, Plain]:
        inputs, expected = self._arguments(case), case.expected
        if not case.compared:
            return {"inputs": inputs, "value": blanked(expected.value)}
        compared = {"tolerance": expected.tolerance, "ordered": expected.ordered}
        return {"inputs": inputs, "value": expected.value, **compared}

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

    def stub(self) -> str:
        return f"def {self.signature}:\n    ..."

    def instructions(self) -> str:
        banned = ", ".join(f"`{name}`" for name in self.spec.forbid)
        limit = f" It may not call a library's {banned}." if banned else ""
        return f"Write the function `{self.signature}`.{limit}"

    def answer_of(self, solution: Function, known: Known) -> Calls:
        def result(case: Case) -> Plain:
            try:
                return to_plain(call_by_name(solution, case.inputs))
            except AuthorError as error:
                return failure_of(error)

        return lambda _: [result(case) for case in self.shown + self.scored]

    def empty_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        cases = self.shown + self.scored
        yield "nothing", lambda _: [None] * len(cases)
        yield "the first example's result", lambda _: [cases[0].expected.value] * len(cases)
        for label, fill in {"zeros": 0.0, "ones": 1.0, "NaN": float("nan")}.items():
            yield label, lambda _, fill=fill: [blanked(case.expected.value, fill) for case in cases]
