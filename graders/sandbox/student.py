"""A student's notebook, as the judge sees it. Whatever stops its process, it is run again."""

import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ..errors import GraderError
from ..portable.failure import Failure
from .limits import MB
from .process import (
    GARBLED,
    CutOffError,
    KilledError,
    OverLimitError,
    StoppedError,
    StudentProcess,
)
from .program import Program
from .protocol import MAX_FAULTS, MAX_MESSAGE_BYTES, MAX_REASON, shorten
from .replay import Replay, Step

if TYPE_CHECKING:
    from ..portable.plain import Plain

_MAX_STEPS = 100_000
_MAX_SOURCE = 200
_TOO_MUCH = "it gave far more data than any answer needs"
_LEAST_SECONDS = 0.5
# Of the time until a deadline: the most that running the notebook may take, and one request.
_NOTEBOOK_SHARE, _REQUEST_SHARE = 0.6, 0.5


class Student:
    def __init__(
        self, program: Program, launch: Callable[[], StudentProcess], deadline: float = math.inf
    ) -> None:
        self.faults: list[Failure] = []
        self.redefinitions: dict[str, Failure] = {}  # Of answers, below their last self-check.
        self.outputs: dict[int, str] = {}
        self.ran_short = False  # Whether anything was stopped early, to meet the deadline.
        self._program, self._launch, self._deadline = program, launch, deadline
        self._cells = {number: re.sub(r"\r\n?", "\n", source) for number, source in program.cells}
        self._replay = Replay(program.limits)
        self._process: StudentProcess | None = None
        self._beyond_saving: Failure | None = None
        self._in_step = False  # Whether the runner waits for the judge before each statement.
        self._was_killed = False
        self._room = 0  # For large answers to the present question, in bytes.
        self._at: dict[str, Any] = {}  # The cell and line that the runner last said it was at.

    def values(self, names: Sequence[str]) -> "dict[str, Plain | Failure]":
        found: dict[str, Plain | Failure] = {}
        self._room = 2 * MAX_MESSAGE_BYTES
        while remaining := [name for name in dict.fromkeys(names) if name not in found]:
            answers, stop = self._ask({"values": remaining}, len(remaining))
            # A value that stops the process as it is read takes no other with it.
            found.update(zip(remaining, [*answers, stop], strict=False))
        return found

    def call(
        self, name: str, argument_lists: "Sequence[Sequence[Plain]]", forbid: Sequence[str] = ()
    ) -> "list[Plain | Failure]":
        self._room = 2 * MAX_MESSAGE_BYTES
        request = {"call": name, "arguments": argument_lists, "forbid": forbid}
        answers, stop = self._ask(request, len(argument_lists))
        return answers + [stop] * (len(argument_lists) - len(answers))

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def load(self) -> None:
        """Run the notebook until one run gets to its end, unless that has been done."""
        cut_off = self._after(_NOTEBOOK_SHARE)
        while not (self._process or self._beyond_saving):
            process = self._process = self._launch()
            try:
                with self._attending(process, cut_off):
                    self._run_notebook(process)
            except CutOffError:
                self._hurry()
                cut_off = self._after(_NOTEBOOK_SHARE)
            except StoppedError as stop:
                self._recover(stop, process.seconds)

    def _after(self, share: float) -> float:
        """The moment at which this share of the time until the deadline is gone."""
        now = time.monotonic()
        return now + share * (self._deadline - now)

    def _hurry(self) -> None:
        if (left := self._deadline - time.monotonic()) < _LEAST_SECONDS:
            raise GraderError("The time for the whole submission ran out. Allow it more.")
        self.ran_short = self._in_step = True
        self._replay = self._replay.hurried(left)

    def _recover(self, stop: StoppedError, seconds: float) -> None:
        is_placed = self._in_step or not isinstance(stop, OverLimitError)
        self._in_step = True
        if not is_placed or self._excused(stop) or self._replay.recover(str(stop), seconds):
            return
        if not self._replay.has_begun:
            raise GraderError(f"The runner stopped before any cell: {stop}.") from None
        self._beyond_saving = self._failure({**self._at, "reason": str(stop)})
        self.faults = [self._beyond_saving]

    def _excused(self, stop: StoppedError) -> bool:
        """The first time that the process is killed, the same thing is tried again."""
        excused = isinstance(stop, KilledError) and not self._was_killed
        self._was_killed |= excused
        return excused

    @contextmanager
    def _attending(self, process: StudentProcess, cut_off: float) -> Iterator[None]:
        self._at, process.cut_off = {}, cut_off
        process.resume()
        try:
            try:
                yield
            finally:
                process.require_sound_machine()
        except BaseException:
            self.close()
            raise
        process.pause()

    def _run_notebook(self, process: StudentProcess) -> None:
        program, longest_output = self._program, self._program.limits.output_kb * 1024
        self._replay.start_run()
        process.allow(self._replay.limits.notebook_seconds)
        process.send(
            {
                "cells": list(self._cells.items()),
                "names": program.names,
                "plots": program.plots,
                "files": list(program.all_files()),
                "seed": program.seed % 2**32,
                "output": longest_output,
                "echo": program.echo,
                "in_step": self._in_step,
            }
        )
        report = self._follow_steps(process)
        self.faults = list(map(self._failure, _field(report, "faults", list)[:MAX_FAULTS]))
        again, outputs = _field(report, "redefinitions", dict), _field(report, "outputs", dict)
        self.redefinitions = {n: self._failure(again[n]) for n in program.names if n in again}
        self.outputs = {
            number: shorten(_field(outputs, str(number), str), longest_output)
            for number in self._cells
            if str(number) in outputs
        }

    def _follow_steps(self, process: StudentProcess) -> dict[str, Any]:
        """Give each statement its time, and return the message that ends the run."""
        for _ in range(_MAX_STEPS):
            message = process.receive()
            if self._in_step or "step" not in message:
                process.check_limits()
            if "step" not in message:
                return message
            self._at = _field(message, "step", dict)
            step = Step(*(_field(self._at, part, int) for part in Step._fields))
            skip = self._replay.begin(step, self._at.get("defines") is True)
            process.allow(*self._replay.allowance(process.seconds))
            if self._in_step:
                process.send({"skip": skip})
        raise StoppedError(GARBLED)

    def _ask(self, request: dict[str, Any], expected: int) -> tuple[list[Any], Failure | None]:
        """The answers that came, and what stopped the rest."""
        self.load()
        if (process := self._process) is None:
            return [], self._beyond_saving
        answers: list[Any] = []
        try:
            with self._attending(process, self._after(_REQUEST_SHARE)):
                process.allow(self._program.limits.call_seconds)
                process.send(request)
                if "call" in request:
                    self._at = _field(process.receive(), "at", dict)
                while len(answers) < expected:
                    answers.append(self._answer(process))
                    process.allow(self._program.limits.call_seconds)
        except StoppedError as stop:
            if self._excused(stop):
                return self._ask(request, expected)
            self.ran_short |= isinstance(stop, CutOffError)
            return answers, self._failure({**self._at, "reason": str(stop)})
        return answers, None

    def _answer(self, process: StudentProcess) -> Any:
        before = process.bytes_received
        message = process.receive()
        process.check_limits()
        if (size := process.bytes_received - before) > MB:
            self._room -= size
            if self._room < 0:
                return self._failure({**self._at, "reason": _TOO_MUCH})
        return message["value"] if "value" in message else self._failure(message.get("failure"))

    def _failure(self, report: object) -> Failure:
        """Only the reason is taken on trust: the place must exist, and its text is our own copy."""
        reason = shorten(_field(report, "reason", str), MAX_REASON)
        assert isinstance(report, dict)
        cell, line = report.get("cell"), report.get("line")
        if type(cell) is not int or cell not in self._cells:
            return Failure(reason)
        lines, chunk = self._cells[cell].split("\n"), self._program.chunks.get(cell, "")
        if type(line) is not int or not 1 <= line <= len(lines):
            return Failure(reason, cell, chunk=chunk)
        return Failure(reason, cell, line, shorten(lines[line - 1].strip(), _MAX_SOURCE), chunk)


def _field(message: object, name: str, kind: type) -> Any:
    if not isinstance(message, dict) or not isinstance(message.get(name), kind):
        raise StoppedError(GARBLED)
    return message[name]
