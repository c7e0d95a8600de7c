"""IPython as a notebook meets it in Jupyter, without a screen, a keyboard or a network."""

import builtins
import getpass
import io
import pdb
import re
import subprocess
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from traitlets.config import Config

from .statements import GRADER

# A download that fails can still empty the data file that it was meant to fetch.
_SKIPPED_COMMAND = re.compile(
    r"\b(pip3?|conda|mamba|uv|apt|apt-get)\b.*\b(install|uninstall|update|upgrade)\b"
    r"|\b(wget|curl|gdown|jupyter|otter)\s"
)
_SKIPPED_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "timeit", "debug")


def do_nothing(*_: object, **__: object) -> None:
    pass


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


def _run_command(command: str) -> None:
    if not _SKIPPED_COMMAND.search(command):
        done = subprocess.run(command, shell=True, capture_output=True, check=False)
        print(done.stdout.decode(errors="replace"), end="")


def _no_keyboard(*_: object, **__: object) -> NoReturn:
    raise EOFError("nobody can type an answer while the notebook is graded")


def start_shell() -> Any:
    config = Config({"HistoryManager": {"enabled": False}})
    shell: Any = InteractiveShell.instance(config=config, colors="nocolor")
    shell.display_formatter.active_types = ["text/plain"]
    shell.db = {}  # `%cd` keeps its history here, and the real one lies outside the scratch folder.
    shell.enable_gui = shell.ask_exit = do_nothing
    shell.enable_matplotlib = lambda *_: (None, "agg")
    shell.system = lambda command: _run_command(shell.var_expand(command, depth=1))
    for name in _SKIPPED_MAGICS:
        shell.register_magic_function(do_nothing, "line_cell", name)
    for name in ("exit", "quit", "open"):  # IPython's own would hide the builtins.
        del shell.user_ns[name]
    vars(builtins).update(display=display, get_ipython=lambda: shell, input=_no_keyboard)
    vars(getpass).update(getpass=_no_keyboard)
    vars(pdb).update(set_trace=do_nothing)
    return shell


def stand_in_for_otter(check: Callable[[str], None]) -> None:
    """Self-checks only mark which reading of a name counts. Otter itself stays with the judge."""
    from ...portable import kit

    class Notebook:
        __init__ = do_nothing

        def check(self, question: str, *_: object, **__: object) -> None:
            check(question)

        def __getattr__(self, name: str) -> Callable[..., None]:
            if name.startswith("_"):
                raise AttributeError(name)
            return do_nothing

    otter = ModuleType("otter")
    vars(otter).update(Notebook=Notebook)
    sys.modules.update(otter=otter, grader_kit=kit)
    vars(builtins)[GRADER] = Notebook()
