"""The form of a derivation: its lines, its steps, its milestones and where it ends."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from .lines import split_chain
from .outline import Outline
from .parse import parse
from .reading import Meaning, Notation, read, shape_complaint, typeset_if_parsed
from .tree import FormulaError, UnknownSymbolError


class Line(NamedTuple):
    text: str
    meaning: Meaning
    anchor: Meaning | None  # What opens the run of `=` signs that holds this line.


@dataclass
class Chain:
    """The lines up to the first that cannot be used, and the complaint about that one."""

    lines: list[Line] = field(default_factory=list)
    latex: list[str] = field(default_factory=list)
    complaint: str | None = None


class Progress(NamedTuple):
    steps: int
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
        chain = Chain()
        try:
            runs = split_chain(answer, tuple(self.notation.example))
        except FormulaError as error:
            return Chain(complaint=str(error))
        if len(runs[0]) > 1 and self._is_label(runs[0][0]):
            del runs[0][0]
        for run in runs:
            anchor = None
            for text in run:
                try:
                    line = self._read_line(text, anchor, opens=len(run) > 1 and anchor is None)
                except FormulaError as error:
                    chain.latex += typeset_if_parsed(text, self.notation)
                    chain.complaint = f"{name_line(len(chain.lines) + 1, text)}: {error}"
                    return chain
                anchor = line.anchor
                chain.latex.append(
                    ("= " if line.meaning is not anchor else "") + line.meaning.latex
                )
                chain.latex[0] = chain.latex[0].removeprefix("= ")
                chain.lines.append(line)
        return chain

    def _is_label(self, text: str) -> bool:
        try:
            parse(text, tuple(self.notation.example))
        except FormulaError as error:
            return isinstance(error, UnknownSymbolError)
        return False

    def _read_line(self, text: str, anchor: Meaning | None, opens: bool) -> Line:
        """A run may be a side fact, such as `X'Xw = X'y`, with a shape of its own."""
        shape = self.opening.shape
        if anchor and not anchor.fits(shape):
            shape = anchor.shape
        meaning = read(text, self.notation, shape)
        if not (opens or meaning.fits(shape) or (anchor and anchor.fits(meaning.shape))):
            raise FormulaError(shape_complaint(meaning, shape))
        return Line(text, meaning, meaning if opens else anchor)

    def progress(self, meanings: Sequence[Meaning]) -> Progress:
        """How far these lines go, supposing that each equals the start."""
        outlines = [each.outline for each in meanings if each.fits(self.opening.shape)]
        written = {self.opening.outline.key, *(each.key for each in outlines)}
        steps = {
            each.key: each
            for each in outlines
            if each.key != self.opening.outline.key and not self._only_transposes(each, written)
        }
        unfinished = self._finish(outlines, steps)
        missed = [
            milestone["say"]
            for milestone in self.milestones
            if not any(_meets(step, milestone) for step in steps.values())
        ]
        if not steps:
            complaint: str | None = "This only restates what was given. Show the steps between."
        else:
            complaint = unfinished or (f"One line is missing: {missed[0]}" if missed else None)
        return Progress(len(steps), len(self.milestones) - len(missed), not unfinished, complaint)

    def _only_transposes(self, line: Outline, written: set[str]) -> bool:
        """A prime on another whole line is padding, unless that is the goal."""
        if line.untransposed not in written:
            return False
        return self.goal is None or line.key != read(self.goal, self.notation).outline.key

    def _finish(self, outlines: list[Outline], steps: dict[str, Outline]) -> str | None:
        """Say why the chain is unfinished. A goal that was given is taken out of `steps`."""
        if self.goal is None:
            if any(map(self._has_form, steps.values())):
                return None
            return f"The chain stops short. {describe_end(self.ends_in, self.form)}"
        goal = read(self.goal, self.notation, self.opening.shape)
        alike = [key for key, step in steps.items() if step.parts == goal.outline.parts]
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
    return (
        all(step.names & set(either.split(" or ")) for either in milestone["uses"])
        and not step.names & set(milestone["without"])
        and step.terms >= milestone["terms"]
    )
