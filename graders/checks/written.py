"""Prose, which staff mark against a rubric."""

import math
from collections.abc import Iterator
from typing import Any

from pydantic import Field, PositiveFloat, model_validator

from graders.checks.base import Check, Known, Spec
from graders.checks.definition import Function
from graders.checks.verdict import Verdict
from graders.portable.plain import Plain


class WrittenSpec(Spec):
    rubric: dict[str, PositiveFloat] = Field(min_length=1)
    model: str

    @model_validator(mode="after")
    def _rubric_adds_up(self) -> "WrittenSpec":
        total = sum(self.rubric.values())
        if not math.isclose(total, self.points):
            raise ValueError(f"the rubric adds up to {total:g}, but `points` is {self.points:g}")
        return self


class WrittenCheck(Check[WrittenSpec]):
    spec_type = WrittenSpec
    reads = "markdown"

    def judge(self, answer: str, known: Known) -> Verdict:
        """Even a blank awaits staff: the answer may be on paper."""
        if answer:
            return Verdict(None, "Not yet marked.")
        return Verdict(None, "Not yet marked. No text was found under this problem.")

    def for_marker(self, answer: str) -> tuple[str, dict[str, float]]:
        return answer, self.spec.rubric

    def self_check(self, known: Known) -> dict[str, Plain]:
        return {}

    def instructions(self) -> str:
        return "Write your answer in the text cell below. Staff mark it."

    def answer_of(self, solution: Function, known: Known) -> str:
        return self.spec.model

    def empty_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        yield from ()
