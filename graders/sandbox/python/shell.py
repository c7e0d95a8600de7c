"""IPython as a notebook meets it in Jupyter, without a screen, a keyboard or a network."""

import builtins
import getpass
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

from ...portable.kit import numbers_from
from .statements import GRADER

# A download that fails can still empty the data file that it was meant to fetch.
_SKIPPED_COMMAND = re.compile(
    r"\b(pip3?|conda|mamba|uv|apt|apt-get)\b.*\b(install|uninstall|update|upgrade)\b"
    r"|\b(wget|curl|gdown|jupyter|otter)\s"
)
_SKIPPED_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "debug")
_REPEATS = re.compile(r"(?<!\S)-[nr] ?\d+")


def do_nothing(*_: object, **__: object) -> None:
    pass


def _run_command(command: str) -> None:
    if not _SKIPPED_COMMAND.search(command):
        done = subprocess.run(command, shell=True, capture_output=True, check=False)
        print(done.stdout.decode(errors="replace"), end="")


def _no_keyboard(*_: object, **__: object) -> NoReturn:
    raise EOFError("nobody can type an answer while the notebook is graded")


def _timed_once(timeit: Callable[..., object]) -> Callable[..., object]:
    """`%timeit` takes seconds, and leaves nothing behind unless `-o` asks for its result."""

    def magic(line: str, cell: str | None = None) -> object:
        if re.search(r"(?<!\S)-q?oq?\s", f"{line} "):
            return timeit(f"-n1 -r1 {_REPEATS.sub('', line)}", cell)
        return None

    return magic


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
    timeit = _timed_once(shell.find_line_magic("timeit"))
    shell.register_magic_function(timeit, "line_cell", "timeit")
    for name in ("exit", "quit", "open"):  # IPython's own would hide the builtins.
        del shell.user_ns[name]
    vars(builtins).update(display=display, get_ipython=lambda: shell, input=_no_keyboard)
    vars(getpass).update(getpass=_no_keyboard)
    vars(pdb).update(set_trace=do_nothing)
    return shell


def stand_in_for_otter(check: Callable[[str], None]) -> None:
    """Self-checks only mark which reading of a name counts. Otter itself stays with the judge."""

    class Notebook:
        __init__ = do_nothing

        def check(self, question: str, *_: object, **__: object) -> None:
            check(question)

        def __getattr__(self, name: str) -> Callable[..., None]:
            if name.startswith("_"):
                raise AttributeError(name)
            return do_nothing

    def start(_: object, numbers_file: str, names: dict[str, Any]) -> tuple[Notebook, object]:
        return Notebook(), numbers_from(numbers_file, names)

    otter, kit = ModuleType("otter"), ModuleType("grader_kit")
    vars(otter).update(Notebook=Notebook)
    vars(kit).update(start=start, numbers_from=numbers_from)
    sys.modules.update(otter=otter, grader_kit=kit)
    vars(builtins)[GRADER] = Notebook()
