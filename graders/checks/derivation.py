"""A chain of formulas, each equal to the last, from a given start to a required form."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from graders.checks.base import Known
from graders.checks.definition import Function, locate
from graders.checks.formula import UNDEFINED, FormulaSpec, Symbolic, Target, authored, case_of
from graders.checks.verdict import Verdict
from graders.errors import AuthorError
from graders.portable.formula.chain import Chain, Line, Task, describe_end, name_line
from graders.portable.formula.lines import split_chain
from graders.portable.formula.parse import parse
from graders.portable.formula.reading import Meaning, Notation, read
from graders.portable.formula.tree import FormulaError
from graders.portable.plain import Plain


class Milestone(BaseModel):
    """A line on the way, known only by what it uses, so that any route can pass it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    say: str = Field(min_length=1)
    uses: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    terms: int = Field(0, ge=0)  # The fewest that it adds or subtracts, outside any bracket.

    def describe(self) -> str:
        lists = {"with": self.uses, "without": self.without}
        told = [f"{word} `{'`, `'.join(names)}`" for word, names in lists.items() if names]
        told = [text.replace(" or ", "` or `") for text in told]
        told += [f"with {self.terms} terms, unbracketed"] * (self.terms > 1)
        return f"{self.say.rstrip('.')} (a line {' and '.join(told) or 'of your own'})."


class DerivationSpec(FormulaSpec):
    # With `ends_in` the student must find the goal. Without, the model's last line is shown.
    ends_in: tuple[str, ...] = ()
    form: str | None = None
    milestones: tuple[Milestone, ...] = ()

    @model_validator(mode="after")
    def _form_has_symbols(self) -> "DerivationSpec":
        if self.form and not self.ends_in:
            raise ValueError("`form` needs `ends_in`, the symbols that the last line may use")
        return self


@dataclass(frozen=True)
class _Model:
    lines: list[str]
    public: dict[str, Plain]
    task: Task
    target: Target
    steps: int


class Derivation(Symbolic[DerivationSpec]):
    spec_type = DerivationSpec

    def judge(self, answer: Any, known: Known) -> Verdict:
        model = self._model
        chain = model.task.read(answer)
        verdict, broken = _judge_chain(chain, model)
        for mistake in self.definition.mistakes if not verdict.right else ():
            wrong = self._broken_line(mistake.function)
            if broken and _agree(wrong, broken, model.target):
                message = f"{verdict.message} {mistake.message}"
                credit = mistake.credit or verdict.credit
                return replace(verdict, credit=credit, message=message, mistake=mistake.name)
        return verdict

    def self_check(self, known: Known) -> dict[str, Plain]:
        return {"kind": "derivation", **self._model.public}

    def stub(self) -> str:
        return f'{self.name} = r"""\n{self._model.task.start}\n= ...\n"""'

    def instructions(self) -> str:
        task = self._model.task
        ending = describe_end(task.ends_in, task.form)
        if task.goal is not None:
            ending = f"Show the steps that lead to `{task.goal}`."
        told = "".join(f"\n- {milestone['say']}" for milestone in task.milestones)
        return (
            f"Assign to `{self.name}` a chain of equal formulas, one a line, in textbook, NumPy or "
            f"LaTeX spelling. A reason may follow `#`. Start from `{task.start}`. {ending} "
            + self.symbols_sentence()
            + (told and f" On the way:\n{told}")
        )

    def empty_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        yield from super().empty_answers(known)
        start, goal = self._model.task.start, self._model.task.goal
        yield "the start alone", start
        yield "the start, padded", [start, f"1*({start})", f"({start}) + 0"]
        if goal is not None:
            yield "the goal restated", [start, goal]
            yield "the goal, padded", [start, f"1*({start})", f"({goal}) + 0", goal, goal]

    def mutated_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        lines = self._model.lines
        for at, line in enumerate(lines[1:], start=1):
            for description, mutant in self.mutants(line):
                yield description, [*lines[:at], mutant, *lines[at + 1 :]]

    @property
    def _model(self) -> _Model:
        return self.kept("derivation", self._prepare_model)

    def _prepare_model(self) -> _Model:
        reference = self.definition.reference
        with authored(reference):
            runs = split_chain(self.answer_of(reference, Known()), tuple(self.example))
            lines = [text for run in runs for text in run]
            public = self._public(lines)
            notation = Notation(self.example, self.spec.random, public["variable"])
            task = Task(notation, **public["task"])
            steps = task.progress([read(text, notation) for text in lines]).steps
        model = _Model(lines, public, task, self.target_of(task.opening, reference), steps)
        if not (verdict := _judge_chain(task.read(lines), model)[0]).right:
            raise AuthorError(f"{locate(reference)}: {verdict.message}")
        return model

    def _public(self, lines: list[str]) -> dict[str, Plain]:
        spec = self.spec
        start = parse(lines[0], tuple(self.example))
        milestones = [
            each.model_dump(mode="json") | {"say": each.describe()} for each in spec.milestones
        ]
        task = {"start": lines[0], "goal": None if spec.ends_in else lines[-1], "form": spec.form}
        return {
            "example": self.example,
            "random": list(spec.random),
            "variable": next((node.text for node in start.walk() if node.op == "grad"), ""),
            "task": task | {"ends_in": list(spec.ends_in), "milestones": milestones},
        }

    def _broken_line(self, mistake: Function) -> Meaning:
        """A named mistake is recognised by the value of its first false line."""

        def find() -> Meaning:
            chain = self._model.task.read(self.answer_of(mistake, Known()))
            if (broken := _judge_chain(chain, self._model)[1]) is None:
                raise AuthorError(f"{locate(mistake)}: {chain.complaint or 'no line is false.'}")
            return broken

        return self.kept(mistake, find)


def _judge_chain(chain: Chain, model: _Model) -> tuple[Verdict, Meaning | None]:
    """The verdict, and the first line that does not follow."""
    held: list[Meaning] = []
    broken, complaint = None, chain.complaint
    for number, line in enumerate(chain.lines, start=1):
        if _equals_start(line.meaning, model):
            held.append(line.meaning)
        elif not _is_side_fact(line, model):
            before = f"line {number - 1}" if number > 1 else "the start"
            complaint = f"{name_line(number, line.text)}, does not follow from {before}."
            complaint += f" {UNDEFINED}" if model.target.is_undefined(line.meaning) else ""
            broken = line.meaning
            break
    progress = model.task.progress(held)
    complaint = complaint or progress.complaint
    credit = 1.0
    if complaint:
        steps = model.steps if progress.finished else min(progress.steps, model.steps)
        # True lines that reach the goal past every milestone have gone round the argument.
        if progress.finished and model.task.milestones and not progress.milestones:
            steps = 0
        marks = model.steps + len(model.task.milestones) + 1
        credit = (steps + progress.milestones) / marks if progress.steps else 0
    distance = max(map(model.target.distance, [broken] if broken else held), default=None)
    distance = distance if broken or not complaint else None
    return Verdict(credit, complaint or "", typeset=tuple(chain.latex), distance=distance), broken


def _equals_start(meaning: Meaning, model: _Model) -> bool:
    return meaning.fits(model.task.opening.shape) and model.target.distance(meaning) <= 1


def _is_side_fact(line: Line, model: _Model) -> bool:
    """A true equation beside the chain, such as `X'Xw = X'y`, neither earns nor costs."""
    if line.anchor is None or _equals_start(line.anchor, model):
        return False
    return line.meaning is line.anchor or _agree(line.anchor, line.meaning, model.target)


def _agree(one: Meaning, other: Meaning, target: Target) -> bool:
    if one.tree.op in ("number", "eye"):
        one, other = other, one
    try:
        # The two largest instances: measuring a tolerance costs several evaluations.
        cases = [case_of(one, symbols) for symbols, _, _ in target.cases[-2:]]
    except (AuthorError, FormulaError):
        return False
    return Target(cases).distance(other) <= 1
