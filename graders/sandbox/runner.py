"""The student's end of the channel, as far as it is the same for every language."""

import io
import os
from abc import ABC, abstractmethod
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..portable import wire
from ..portable.failure import Failure
from ..portable.plain import Opaque, Plain
from .notebook import Fault, Notebook, Statement
from .protocol import MAX_FAULTS, MAX_OUTPUT, OUT_OF_MEMORY, fits


class Transcript(io.TextIOBase):
    """Standard output, kept by cell and only up to a length."""

    encoding = "utf-8"

    def __init__(self, most: int) -> None:
        self.cells: dict[int, str] = {}
        self.cell = 0
        self._most = most

    def write(self, text: str) -> int:
        so_far = self.cells.get(self.cell, "")
        if text and len(so_far) <= self._most:
            self.cells[self.cell] = so_far + text[: self._most + 1 - len(so_far)]
        return len(text)

    def close(self) -> None:
        """The next cell needs it too."""

    def reconfigure(self, **_: object) -> None:
        """Windows users set the encoding this way."""

    def fileno(self) -> int:
        return 1


class Runner(ABC):
    """Made once in the warm parent. Each fork then moves in and serves one notebook."""

    _notebook: Notebook

    @abstractmethod
    def move_in(self, scratch: Path) -> None: ...

    @abstractmethod
    def _open(self, program: dict[str, Any]) -> Notebook: ...

    @abstractmethod
    def _steady(self, text: str) -> str:
        """Without the parts that would differ at a regrade."""

    @abstractmethod
    def _serve_calls(self, name: str, arguments: list[list[Plain]], forbid: list[str]) -> None: ...

    def _value(self, name: str) -> Plain | Failure:
        return self._notebook.value(name)

    def serve(self, channel: int) -> None:
        self._pid = os.getpid()
        self._incoming = os.fdopen(channel, "rb", closefd=False)
        self._outgoing = os.fdopen(channel, "wb", closefd=False)
        try:
            self._run(self._receive())
            while request := self._receive():
                if "call" in request:
                    self._serve_calls(request["call"], request["arguments"], request["forbid"])
                for name in request.get("values", ()):
                    self._answer(self._value(name))
        except MemoryError:
            os._exit(OUT_OF_MEMORY)

    def _run(self, program: dict[str, Any]) -> None:
        self._in_step, self._names = program["in_step"], frozenset(program["names"])
        self._transcript = Transcript(program["output"])
        notebook = self._notebook = self._open(program)
        notebook.run()
        cells = self._transcript.cells
        share = MAX_OUTPUT // max(1, len(cells))
        self._send(
            {
                "faults": [asdict(failure) for failure in notebook.faults[:MAX_FAULTS]],
                "redefinitions": {name: asdict(at) for name, at in notebook.redefinitions()},
                "outputs": {str(cell): self._steady(text)[:share] for cell, text in cells.items()},
            }
        )

    def _announce(self, statement: Statement) -> Fault | None:
        """Tell the judge what comes next. A fault means that it must not be run."""
        if statement.unparsed:
            return Fault(statement.unparsed)
        self._transcript.cell = statement.cell
        place = {"cell": statement.cell, "line": statement.line, "column": statement.column}
        self._send({"step": {**place, "defines": statement.defines}})
        skip = self._receive()["skip"] if self._in_step else None
        return Fault(statement.failure(skip)) if skip else None

    def _receive(self) -> Any:
        return wire.loads(self._incoming.readline())

    def _send(self, message: dict[str, Any], instead: dict[str, Any] | None = None) -> None:
        if os.getpid() != self._pid:  # A fork of the student's has run past its statement.
            os._exit(0)
        line = wire.dumps(message)
        if instead and not fits(line):
            line = wire.dumps(instead)
        self._outgoing.write(line + b"\n")
        self._outgoing.flush()

    def _answer(self, answer: Plain | Failure) -> None:
        if isinstance(answer, Failure):
            self._send({"failure": asdict(answer)})
        else:
            self._send({"value": answer}, {"value": Opaque("far more data than any answer needs")})
