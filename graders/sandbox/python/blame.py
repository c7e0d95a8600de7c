"""Tell the student's code from a library's, and find the line of theirs that failed."""

import re
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import FrameType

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
        return self.locate(reason, reversed(list(traceback.walk_tb(error.__traceback__))))

    def locate(self, reason: str, innermost_first: Iterable[tuple[FrameType, int]]) -> Failure:
        helper = ""
        for frame, line in innermost_first:
            file = frame.f_code.co_filename
            if cell := _CELL_FILE.fullmatch(file):
                return Failure(reason + helper, int(cell[1]), line)
            if not helper and file.startswith(self._scratch):
                helper = f" (in {self.steady(file)}, line {line})"
        return Failure(reason + helper)

    def is_students(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        in_notebook = frame.f_globals.get("__name__") == "__main__"  # Covers `eval`.
        return in_notebook or file.startswith(("<cell ", self._scratch))


def place_of(function: object) -> Failure:
    """Where a function of the notebook is defined."""
    code = getattr(function, "__code__", None)
    if code and (cell := _CELL_FILE.fullmatch(code.co_filename)):
        return Failure("", int(cell[1]), code.co_firstlineno)
    return Failure("")
