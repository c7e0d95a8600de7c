"""The form of a derivation: its lines, its steps, its milestones and where it ends."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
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
    anchor: Meaning  # What opens the run of `=` signs that holds this line; else the start.


@dataclass
class Chain:
    """The lines up to the first that cannot be used, and the complaint about that one."""

    lines: list[Line] = field(default_factory=list)
    latex: list[str] = field(default_factory=list)
    complaint: str | None = None
    has_unread: bool = False  # Some of it was not understood, and so may be right.

    def add(self, line: Line) -> None:
        follows = self.lines and line.meaning is not line.anchor
        self.latex.append(("= " if follows else "") + line.meaning.latex)
        self.lines.append(line)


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
        try:
            runs = split_chain(answer, tuple(self.notation.example))
        except FormulaError as error:
            return Chain(complaint=str(error))
        chain, notation = Chain(), self.notation
        for run in runs:
            texts, notation = without_labels(run, notation)
            is_equation = len(run) > 1
            if is_equation and _is_about_entries(texts[0], notation):
                chain.has_unread = True
                continue
            anchor = None if is_equation else self.opening
            for text in texts:
                try:
                    meaning = self._read_line(text, notation, anchor)
                except FormulaError as error:
                    chain.complaint = f"{name_line(len(chain.lines) + 1, text)}: {error}"
                    chain.latex += (shown := typeset_if_parsed(text, notation))
                    # With under three formulas, there is no step that could be right.
                    chain.has_unread |= sum(map(len, runs)) > 2 and (not shown or "..." in text)
                    return chain
                anchor = anchor or meaning
                chain.add(Line(text, meaning, anchor))
        return chain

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


def without_labels(run: list[str], notation: Notation) -> tuple[list[str], Notation]:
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


def _is_about_entries(text: str, notation: Notation) -> bool:
    """As in `(Xw)_i = r_i'w`, which has no sum, or `Y = b'X + e`, which has no expectation."""
    try:
        nodes = list(notation.parse(text).walk())
    except FormulaError:
        return False
    varies = any(n.op == "at" or (n.op == "symbol" and n.text in notation.random) for n in nodes)
    return varies and not any(node.op in ("sum", "E") for node in nodes)
