"""The form of a derivation: its lines, its steps, its milestones and where it ends."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .lines import split_chain
from .outline import Outline
from .reading import Meaning, Notation, naming, read, shape_complaint, typeset_if_parsed
from .tree import FormulaError, UnknownSymbolError

_NAME = re.compile("(?![IET])[A-Za-z]")  # The others are the identity, expectation and transpose.


class Line(NamedTuple):
    text: str
    meaning: Meaning
    anchor: Meaning | None  # What opens the run of `=` signs that holds this line.


class Chain(NamedTuple):
    """The lines up to the first that cannot be used, and the complaint about that one."""

    lines: list[Line]
    latex: list[str]
    complaint: str | None = None


class Progress(NamedTuple):
    steps: list[Meaning]  # The lines that restate neither each other nor what was given.
    milestones: int
    finished: bool
    complaint: str | None


def name_line(number: int, text: str) -> str:
    return f"Line {number}, `{text if len(text) <= 80 else text[:77] + '...'}`"


@dataclass(frozen=True, eq=False)
class Task:
    """All that the student is told. It holds no line of the model but the first and the last."""

    notation: Notation
    start: str
    goal: str | None = None  # None where the student must find it.
    ends_in: Sequence[str] = ()
    form: str | None = None
    milestones: Sequence[Mapping[str, Any]] = ()

    @cached_property
    def opening(self) -> Meaning:
        return read(self.start, self.notation)

    def read(self, answer: Any) -> Chain:
        lines: list[Line] = []
        latex: list[str] = []
        try:
            runs = split_chain(answer, tuple(self.notation.example))
        except FormulaError as error:
            return Chain(lines, latex, str(error))
        notation = self.notation
        for run in runs:
            texts, notation = _without_labels(run, notation)
            anchor = None
            for text in _summed_over_free_indices(texts, notation) if run[1:] else texts:
                try:
                    meaning = self._read_line(text, notation, anchor if run[1:] else self.opening)
                except FormulaError as error:
                    complaint = f"{name_line(len(lines) + 1, text)}: {error}"
                    return Chain(lines, latex + typeset_if_parsed(text, notation), complaint)
                anchor = (anchor or meaning) if run[1:] else None
                latex.append(("= " if lines and meaning is not anchor else "") + meaning.latex)
                lines.append(Line(text, meaning, anchor))
        return Chain(lines, latex)

    def _read_line(self, text: str, notation: Notation, anchor: Meaning | None) -> Meaning:
        """A run may be a side fact, such as `X'Xw = X'y`, so its first line may have any shape."""
        shape = self.opening.shape
        if anchor and not anchor.fits(shape):
            shape = anchor.shape
        meaning = read(text, notation, shape)
        fits = meaning.fits(shape) or meaning.fits(self.opening.shape)
        if anchor and not (fits or anchor.fits(meaning.shape)):
            raise FormulaError(shape_complaint(meaning, shape))
        return meaning

    def progress(self, meanings: Sequence[Meaning]) -> Progress:
        """How far these lines go, supposing that each equals the start."""
        lines = [each for each in meanings if each.fits(self.opening.shape)]
        outlines = [line.outline for line in lines]
        written = {self.opening.outline.key, *(each.key for each in outlines)}
        steps = {
            line.outline.key: line
            for line in lines
            if line.outline.key != self.opening.outline.key
            and not self._only_transposes(line.outline, written)
        }
        complaint = unfinished = self._finish(outlines, steps)
        missed = [
            milestone["say"]
            for milestone in self.milestones
            if not any(_meets(step.outline, milestone) for step in steps.values())
        ]
        if not steps:
            complaint = "This only restates what was given. Show the steps between."
        elif missed and not unfinished:
            complaint = f"One line is missing: {missed[0]}"
        met = len(self.milestones) - len(missed)
        return Progress(list(steps.values()), met, not unfinished, complaint)

    def _only_transposes(self, line: Outline, written: set[str]) -> bool:
        """A prime on another whole line is padding, unless that is the goal."""
        if line.untransposed not in written:
            return False
        return self.goal is None or line.key != read(self.goal, self.notation).outline.key

    def _finish(self, outlines: list[Outline], steps: dict[str, Meaning]) -> str | None:
        """Say why the chain is unfinished. A goal that was given is taken out of `steps`."""
        if self.goal is None:
            if any(self._has_form(step.outline) for step in steps.values()):
                return None
            return f"The chain stops short. {describe_end(self.ends_in, self.form)}"
        goal = read(self.goal, self.notation, self.opening.shape)
        alike = [key for key, step in steps.items() if step.outline.parts == goal.outline.parts]
        if not alike:
            return f"The chain stops short of ${goal.latex}$."
        del steps[goal.outline.key if goal.outline.key in alike else alike[-1]]
        backwards = outlines[0].key == goal.outline.key != outlines[-1].key
        if backwards and all(each.parts != self.opening.outline.parts for each in outlines[1:]):
            return f"The chain stops short of ${self.opening.latex}$."
        return None

    def _has_form(self, step: Outline) -> bool:
        if not step.names & set(self.notation.example) <= set(self.ends_in):
            return False
        if self.form is None:
            return True
        spelled = "".join(("◇" if each.diagonal else f"<{each.key}>") for each in step.factors)
        return bool(re.fullmatch(self._pattern, spelled))

    @cached_property
    def _pattern(self) -> str:
        """`diag(...)` stands for any diagonal matrices, and `...` for any factors at all."""
        pattern = ""
        for piece in re.split(r"(diag\(\.\.\.\)|\(\.\.\.\)|\.\.\.)", self.form or ""):
            if "..." in piece:
                pattern += "◇+" if piece.startswith("diag") else ".+"
            elif piece.strip():
                factors = read(piece, self.notation).outline.factors
                pattern += "".join("◇" if f.diagonal else re.escape(f"<{f.key}>") for f in factors)
        return pattern


def describe_end(ends_in: Sequence[str], form: str | None) -> str:
    shaped = f" of the form `{form}`, perhaps times a number," if form else ""
    return f"End with a line{shaped} that uses only {', '.join(f'`{s}`' for s in ends_in)}."


def _meets(step: Outline, milestone: Mapping[str, Any]) -> bool:
    return step.names.issuperset(milestone["uses"]) and step.names.isdisjoint(milestone["without"])


def _without_labels(run: list[str], notation: Notation) -> tuple[list[str], Notation]:
    """Drop the `f(x)` of `f(x) = ...`. A new letter at either end names the formula beside it."""
    if len(run) < 2:
        return run, notation
    if _is_label(run[0], notation):
        label, formula, rest = run[0], run[1], run[1:]
    elif _NAME.fullmatch(run[-1]) and _is_label(run[-1], notation):
        label, formula, rest = run[-1], run[-2], run[:-1]
    else:
        return run, notation
    if _NAME.fullmatch(label):
        with suppress(FormulaError):  # It is raised again when the formula is read as a line.
            notation = naming(notation, label, formula)
    return rest, notation


def _is_label(text: str, notation: Notation) -> bool:
    try:
        notation.parse(text)
    except FormulaError as error:
        # Alone, `e` and `t` are functions that lack an argument.
        return isinstance(error, UnknownSymbolError) or bool(_NAME.fullmatch(text))
    return False


def _summed_over_free_indices(run: list[str], notation: Notation) -> list[str]:
    """A fact about every entry, such as `(Xw)_i = r_i'w`, is tried on their sum."""
    try:
        nodes = list(notation.parse(run[0]).walk())
    except FormulaError:
        return run
    free = {n.text for n in nodes if n.op == "at"} - {n.text for n in nodes if n.op == "sum"}
    sums = "".join(f"sum_{index} " for index in sorted(free))
    return [f"{sums}({text})" for text in run] if free else run
