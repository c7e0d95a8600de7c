"""Tell the student's code from a library's, and find the line of theirs that failed."""

import inspect
import re
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any

from ...portable.failure import Failure
from ..protocol import MAX_REASON, shorten

_CELL_FILE = re.compile(r"<cell (\d+)>")
_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-f]+")


def cell_file(cell: int) -> str:
    return f"<cell {cell}>"


class Blame:
    def __init__(self, scratch: Path) -> None:
        self._scratch = f"{scratch}/"

    def steady(self, text: str) -> str:
        """Without the parts that would differ at a regrade."""
        return _ADDRESS.sub("…", text.replace(self._scratch, "").replace(self._scratch[:-1], "."))

    def failure(self, error: BaseException) -> Failure:
        message = "the code asked Python to exit" if isinstance(error, SystemExit) else ""
        with suppress(Exception):
            message = message or shorten(
                self.steady(str(error)[: 2 * MAX_REASON]), MAX_REASON - 100
            )
        reason = type(error).__name__ + (f": {message}" if message else "")
        return self._locate(reason, reversed(list(traceback.walk_tb(error.__traceback__))))

    def _locate(self, reason: str, innermost_first: Iterable[tuple[FrameType, int]]) -> Failure:
        helper = ""
        for frame, line in innermost_first:
            file = frame.f_code.co_filename
            if cell := _CELL_FILE.fullmatch(file):
                return Failure(reason + helper, int(cell[1]), line)
            if not helper and file.startswith(self._scratch):
                helper = f" (in {self.steady(file)}, line {line})"
        return Failure(reason + helper)

    def _is_students(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        in_notebook = frame.f_globals.get("__name__") == "__main__"  # Covers `eval`.
        return in_notebook or file.startswith(("<cell ", self._scratch))

    @contextmanager
    def forbidding(self, names: Collection[str]) -> Iterator[list[Failure]]:
        """Note the first direct call of a library function with one of these names.

        Nothing is raised, since the student's code could catch it.
        """
        found: list[Failure] = []

        def watch(frame: FrameType, event: str, function: Any) -> None:
            if event == "call" and (name := frame.f_code.co_name) in names:
                caller = None if self._is_students(frame) else frame.f_back
                while caller and not self._is_students(caller) and _decorates(caller, name):
                    caller = caller.f_back
            elif event == "c_call" and (name := getattr(function, "__name__", "")) in names:
                caller = frame
            else:
                return
            if caller and not found and self._is_students(caller):
                reason = f"it calls `{name}`, which this problem asks you to do without"
                found.append(self._locate(reason, traceback.walk_stack(caller)))

        _set_profile(watch if names else None)
        try:
            yield found
        finally:
            _set_profile(None)


def _set_profile(watch: Callable[[FrameType, str, Any], None] | None) -> None:
    threading.setprofile(watch)
    sys.setprofile(watch)


def _decorates(frame: FrameType, name: str) -> bool:
    enclosed = (frame.f_locals.get(variable) for variable in frame.f_code.co_freevars)
    return any(inspect.isroutine(value) and value.__name__ == name for value in enclosed)


def place_of(function: object) -> Failure:
    """Where a function of the notebook is defined."""
    code = getattr(function, "__code__", None)
    if code and (cell := _CELL_FILE.fullmatch(code.co_filename)):
        return Failure("", int(cell[1]), code.co_firstlineno)
    return Failure("")
