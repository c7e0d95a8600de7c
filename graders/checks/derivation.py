"""A chain of formulas, each equal to the last, from a given start to a required form."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from textwrap import indent
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, model_validator

from graders.checks.base import Known
from graders.checks.definition import Function, locate
from graders.checks.formula import UNDEFINED, Symbolic, SymbolicSpec, Target, authored, case_of
from graders.checks.routes import Routes
from graders.checks.verdict import Verdict
from graders.errors import AuthorError
from graders.portable.formula.algebra import Identity
from graders.portable.formula.chain import Chain, Line, Progress, Task, describe_end, name_line
from graders.portable.formula.lines import split_chain
from graders.portable.formula.reading import Meaning, Notation, read
from graders.portable.formula.tree import FormulaError
from graders.portable.plain import Plain

FOR_STAFF = "The grader could not follow all of this work, so staff will mark it."


class Milestone(BaseModel):
    """A line on the way, known only by what it uses, so that any route can pass it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    say: str = Field(min_length=1)
    uses: tuple[str, ...] = ()
    without: tuple[str, ...] = ()

    def describe(self) -> str:
        lists = {"with": self.uses, "without": self.without}
        told = [f"{word} `{'`, `'.join(names)}`" for word, names in lists.items() if names]
        return f"{self.say.rstrip('.')} (a line {' and '.join(told) or 'of your own'})."


class DerivationSpec(SymbolicSpec):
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
    task: Task
    target: Target
    routes: Routes
    steps: int


class _Checked(NamedTuple):
    """A chain's lines, up to the first that does not follow."""

    held: list[Meaning]
    side_facts: int
    broken: Meaning | None
    complaint: str | None


class Derivation(Symbolic[DerivationSpec]):
    spec_type = DerivationSpec

    def judge(self, answer: Any, known: Known) -> Verdict:
        model = self._model
        chain = model.task.read(answer)
        checked = _check_lines(chain, model)
        progress = model.task.progress(checked.held)
        credit = _credit(checked, progress, model)
        if credit != 1 and chain.has_unread and not checked.broken:
            credit = None
        message = checked.complaint or progress.complaint
        verdict = Verdict(credit, message or "", typeset=tuple(chain.latex))
        if verdict.right:
            return replace(verdict, distance=max(map(model.target.distance, checked.held)))
        if checked.broken:
            verdict = self._explained(verdict, checked.broken)
        if verdict.credit is None:
            # With side facts and no step, it is untrue that the chain only restates.
            seen = verdict.message if checked.complaint or progress.steps else ""
            return replace(verdict, message=f"{seen} {FOR_STAFF}".strip())
        return verdict

    def for_marker(self, answer: Any) -> tuple[str, dict[str, float]]:
        chain = answer if isinstance(answer, str) else "\n".join(answer)
        return indent(chain, "    "), {"The steps prove the claim": self.spec.points}

    def self_check(self, known: Known) -> dict[str, Plain]:
        task = self._model.task
        told = {"start": task.start, "goal": task.goal, "form": task.form}
        return {
            "kind": "derivation",
            "example": self.example,
            "random": list(self.spec.random),
            "variable": task.notation.variable,
            "task": told | {"ends_in": list(task.ends_in), "milestones": list(task.milestones)},
        }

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
            "LaTeX spelling. Give each substitution or expansion a line of its own; a reason may "
            f"follow `#`. Start from `{task.start}`. {ending} "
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
            task = self._task(lines[0], None if self.spec.ends_in else lines[-1])
            ends = [read(end, task.notation) for end in (task.start, task.goal) if end]
            steps = task.progress([read(text, task.notation) for text in lines]).steps
        others = [
            line.meaning
            for alternative in self.definition.alternatives
            for line in task.read(self.answer_of(alternative, Known())).lines
        ]
        routes = Routes([*steps, *task.progress(others).steps], ends)
        target = self.target_of(task.opening, reference)
        model = _Model(lines, task, target, routes, len(set(map(routes.recognise, steps))))
        checked = _check_lines(task.read(lines), model)
        if complaint := checked.complaint or task.progress(checked.held).complaint:
            raise AuthorError(f"{locate(reference)}: {complaint}")
        return model

    def _task(self, start: str, goal: str | None) -> Task:
        spec, nodes = self.spec, Notation(self.example).parse(start).walk()
        variable = next((node.text for node in nodes if node.op == "grad"), "")
        milestones = [
            each.model_dump(mode="json") | {"say": each.describe()} for each in spec.milestones
        ]
        notation = Notation(self.example, spec.random, variable)
        return Task(notation, start, goal, spec.ends_in, spec.form, milestones)

    def _explained(self, verdict: Verdict, broken: Meaning) -> Verdict:
        """A named mistake is recognised by the value of its first false line."""
        target = self._model.target
        verdict = replace(verdict, distance=target.distance(broken))
        for mistake in self.definition.mistakes:
            if _agree(self._broken_line(mistake.function), broken, target):
                message = f"{verdict.message} {mistake.message}"
                credit = mistake.credit or verdict.credit
                return replace(verdict, credit=credit, message=message, mistake=mistake.name)
        return verdict

    def _broken_line(self, mistake: Function) -> Meaning:
        def find() -> Meaning:
            chain = self._model.task.read(self.answer_of(mistake, Known()))
            if (broken := _check_lines(chain, self._model).broken) is None:
                raise AuthorError(f"{locate(mistake)}: {chain.complaint or 'no line is false.'}")
            return broken

        return self.kept(mistake, find)


def _check_lines(chain: Chain, model: _Model) -> _Checked:
    held: list[Meaning] = []
    side_facts = 0
    for number, line in enumerate(chain.lines, start=1):
        is_second = number > 1 and chain.lines[number - 2].meaning is line.anchor
        if _equals_start(line.meaning, model) and not (is_second and _contradicts(line, model)):
            held.append(line.meaning)
        elif _is_side_fact(line, model):
            side_facts += line.meaning.outline.key != line.anchor.outline.key
        else:
            before = f"line {number - 1}" if number > 1 else "the start"
            complaint = f"{name_line(number, line.text)}, does not follow from {before}."
            complaint += f" {UNDEFINED}" if model.target.is_undefined(line.meaning) else ""
            return _Checked(held, side_facts, line.meaning, complaint)
    return _Checked(held, side_facts, None, chain.complaint)


def _credit(checked: _Checked, progress: Progress, model: _Model) -> float | None:
    """None where only a person can tell an argument of the student's own from idle rewriting."""
    task, names = model.task, [model.routes.recognise(step) for step in progress.steps]
    recognised = len(set(names) - {None})
    has_unknown = None in names or checked.side_facts > 0
    # To rid the start of a symbol and find a hidden goal is the work, whatever the route.
    symbols = task.opening.outline.names & set(task.notation.example)
    found_goal = progress.finished and task.goal is None and not symbols <= set(task.ends_in)
    if not (recognised or found_goal):
        return None if has_unknown else 0
    if not (checked.complaint or progress.complaint):
        return 1
    if progress.finished and has_unknown and not checked.complaint:
        return None  # Another route may have no need of the milestone that it misses.
    steps = model.steps if progress.finished else min(recognised, model.steps)
    return (steps + progress.milestones) / (model.steps + len(task.milestones) + 1)


def _equals_start(meaning: Meaning, model: _Model) -> bool:
    return meaning.fits(model.task.opening.shape) and model.target.distance(meaning) <= 1


def _is_side_fact(line: Line, model: _Model) -> bool:
    """Part of a true equation beside the chain, such as `X'Xw = X'y`."""
    if _equals_start(line.anchor, model):
        return False
    return line.meaning is line.anchor or _agree(line.anchor, line.meaning, model.target)


def _contradicts(line: Line, model: _Model) -> bool:
    """`X'y = 0` is false, even in a chain whose every line is 0."""
    if _equals_start(line.anchor, model) or not line.meaning.fits(line.anchor.shape):
        return False
    return not _agree(line.anchor, line.meaning, model.target)


def _agree(one: Meaning, other: Meaning, target: Target) -> bool:
    if one.tree.op == "number" or one.shape == Identity.shape:  # It takes the other's size.
        one, other = other, one
    try:
        # The two largest instances: measuring a tolerance costs several evaluations.
        cases = [case_of(one, symbols) for symbols, _, _ in target.cases[-2:]]
    except (AuthorError, FormulaError):
        return False
    return Target(cases).distance(other) <= 1
