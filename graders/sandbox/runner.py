"""The student's end of the channel, as far as it is the same for every language."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..portable import wire
from ..portable.failure import Failure
from ..portable.plain import Opaque, Plain
from .protocol import MAX_FAULTS, MAX_OUTPUT, OUT_OF_MEMORY, fits
from .python.notebook import Fault, Placed


class Runner(ABC):
    """Made once in the warm parent. Each fork then moves in and serves one notebook."""

    @abstractmethod
    def move_in(self, scratch: Path) -> None: ...

    @abstractmethod
    def _run_notebook(self, program: dict[str, Any]) -> tuple[Sequence[Failure], Mapping[int, str]]:
        """The faults, and what each cell printed."""

    @abstractmethod
    def _value(self, name: str) -> Plain | Failure: ...

    @abstractmethod
    def _serve_calls(
        self, name: str, argument_lists: list[list[Plain]], forbid: list[str]
    ) -> None: ...

    def serve(self, channel: int) -> None:
        self._pid = os.getpid()
        self._incoming = os.fdopen(channel, "rb", closefd=False)
        self._outgoing = os.fdopen(channel, "wb", closefd=False)
        try:
            faults, cells = self._run_notebook(self._receive())
            share = MAX_OUTPUT // max(1, len(cells))
            outputs = {str(cell): text[:share] for cell, text in cells.items()}
            self._send({"faults": list(map(asdict, faults[:MAX_FAULTS])), "outputs": outputs})
            while request := self._receive():
                if "call" in request:
                    self._serve_calls(request["call"], request["arguments"], request["forbid"])
                for name in request.get("values", ()):
                    self._answer(self._value(name))
        except MemoryError:
            os._exit(OUT_OF_MEMORY)

    def _announce(self, statement: Placed) -> Fault | None:
        """Tell the judge what comes next. A fault means that it must be left out."""
        place = {"cell": statement.cell, "line": statement.line, "column": statement.column}
        self._send({"step": {**place, "defines": statement.defines}})
        skip = self._receive()["skip"]
        return Fault(Failure(skip, statement.cell, statement.line)) if skip else None

    def _receive(self) -> Any:
        return wire.loads(self._incoming.readline())

    def _send(self, message: dict[str, Any], instead: dict[str, Any] | None = None) -> None:
        if os.getpid() != self._pid:  # A fork of the student's has run past its statement.
            os._exit(0)
        line = wire.dumps(message)
        self._outgoing.write(line if instead is None or fits(line) else wire.dumps(instead))
        self._outgoing.write(b"\n")
        self._outgoing.flush()

    def _answer(self, answer: Plain | Failure) -> None:
        if isinstance(answer, Failure):
            self._send({"failure": asdict(answer)})
        else:
            self._send({"value": answer}, {"value": Opaque("far more data than any answer needs")})
