"""An R process, started inside the confinement, and the variables that it holds."""

import codecs
import os
import select
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from ...portable import wire
from ...portable.plain import Plain
from .literal import call

_FOLDER = Path(__file__).parent


class Held:
    """Stands for a value that R keeps for as long as this object lives."""

    def __init__(self, key: str, released: list[str]) -> None:
        self.key, self._released = key, released

    def __del__(self) -> None:
        self._released.append(self.key)


class Interpreter:
    """Requests are calls of the functions in runner.R. Meanwhile R may ask questions back."""

    def __init__(self, answer: Callable[[dict[str, Any]], Plain]) -> None:
        # R's globals. A change made here reaches R before its next request.
        self.variables: dict[str, Any] = {}
        self.on_output: Callable[[str], object] = lambda _: None
        self._answer = answer
        self._in_r: dict[str, Any] = {}
        self._released: list[str] = []
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        (their_in, requests), (self._replies, their_out) = os.pipe(), os.pipe()
        self._output, their_stdout = os.pipe()
        self._requests = os.fdopen(requests, "wb")
        pipes = [f"/proc/self/fd/{end}" for end in (their_in, their_out)]
        self._process = subprocess.Popen(
            ["Rscript", "--vanilla", _FOLDER / "runner.R", _FOLDER, *pipes],
            stdin=subprocess.DEVNULL,
            stdout=their_stdout,
            pass_fds=(their_in, their_out),
            env={**os.environ, "R_ENABLE_JIT": "0"},
        )
        for end in (their_in, their_out, their_stdout):
            os.close(end)
        if not os.read(self._replies, 1):
            raise OSError(f"R did not start (exit status {self._process.wait()})")

    def hold(self, key: str) -> Held:
        return Held(key, self._released)

    def ask(self, function: str, *arguments: Plain) -> Any:
        self._send(call(function, *arguments))
        while "question" in (message := self._receive()):
            self._send(call("reply", self._answer(message)))
        return message

    def _send(self, request: str) -> None:
        changed = {
            name: value.key if isinstance(value, Held) else ""
            for name, value in self.variables.items()
            if self._in_r.get(name, self) is not value
        }
        removed = [name for name in self._in_r if name not in self.variables]
        self._in_r = dict(self.variables)
        released, self._released[:] = self._released[:], []
        if changed or removed or released:
            request = f"{call('synchronise', changed, removed, released)}; {request}"
        try:
            self._requests.write(f"{request}\n".encode())
            self._requests.flush()
        except BrokenPipeError:
            self._end_as_r_did()

    def _receive(self) -> Any:
        line, watched = bytearray(), [self._output, self._replies]
        while not line.endswith(b"\n"):
            # Output goes first, so that it is all in by the time of the reply.
            ready = select.select(watched, [], [])[0][0]
            data = os.read(ready, 2**16)
            if ready == self._replies:
                line += data or self._end_as_r_did()
            elif data:
                self.on_output(self._decoder.decode(data))
            else:
                watched.remove(ready)
        message = wire.loads(bytes(line))
        for name, key in message.pop("changes", {}).items():
            if key is None:
                self.variables.pop(name, None)
            else:  # A placeholder has no key, and is known to `Notebook` as Python's own.
                self.variables[name] = self.hold(key) if key else ...
        self._in_r = dict(self.variables)
        return message

    def _end_as_r_did(self) -> NoReturn:
        """The judge learns the cause of a stop from this process's exit status."""
        if (status := self._process.wait()) < 0:
            with suppress(OSError):
                signal.signal(-status, signal.SIG_DFL)
            os.kill(os.getpid(), -status)
        os._exit(status)
