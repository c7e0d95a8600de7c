"""Run a Python notebook, then answer requests."""

import ast
import codeop
import importlib
import inspect
import linecache
import os
import sys
import tempfile
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...portable.failure import Failure
from ...portable.plain import BLANK, Plain, to_plain
from ..notebook import Fault, Notebook, Statement
from ..protocol import OUT_OF_MEMORY
from ..runner import Runner, Transcript
from . import surroundings
from .blame import Blame, cell_file, place_of
from .forbidden import Watch
from .imports import watch_imports
from .plots import Plots, font_cache
from .shell import stand_in_for_otter, start_shell
from .statements import split

# What is loaded on first use would otherwise be loaded again by every fork.
_REHEARSAL = """\
%matplotlib inline
import io, sys, pandas
table = pandas.read_csv(io.BytesIO(b"name,x,y\\na,1,0.5\\nb,2,0.7"))
display(table[table.name != "a"], ((2 * table.x - table.y) ** 2).sum())
if plt := sys.modules.get("matplotlib.pyplot"):
    plt.subplots()[1].scatter(table.x, table.y)
    plt.close("all")
"""


class PythonRunner(Runner):
    def __init__(self, packages: Sequence[str], preload: Sequence[str], cache: Path) -> None:
        warnings.simplefilter("ignore")
        self._fonts = font_cache(cache)
        self._plots = Plots()
        adaptations = self._plots.adaptations | {"threadpoolctl": surroundings.do_without_proc}
        watch_imports(packages, adaptations)
        surroundings.tame_randomness()
        surroundings.allow_multiprocessing()
        self._files = surroundings.Files()
        self._shell = start_shell()
        stand_in_for_otter(lambda name: self._notebook.check(name))
        for name in preload:
            with suppress(Exception, SystemExit):  # The student's own import will report it.
                importlib.import_module(name)
        exec(self._shell.transform_cell(_REHEARSAL), {})

    def move_in(self, scratch: Path) -> None:
        self._scratch, self._blame = scratch, Blame(scratch)
        settings = scratch / ".matplotlib"
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), MPLCONFIGDIR=str(settings))
        tempfile.tempdir = None
        if "matplotlib.font_manager" not in sys.modules:
            settings.mkdir()
            for name, content in self._fonts.items():
                (settings / name).write_bytes(content)
        # Last, so that a file named like a library means the same whatever was preloaded.
        sys.path[:] = [*filter(_can_list, sys.path), str(scratch), ""]
        sys.dont_write_bytecode = True
        # A thread left spinning would otherwise hold up each NumPy operation for 5 ms.
        sys.setswitchinterval(1e-4)

    def _open(self, program: dict[str, Any]) -> Notebook:
        self._seed, self._echo = program["seed"], program["echo"]
        self._compile: Any = codeop.Compile()  # Remembers `from __future__` imports.
        self._compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._pinned: dict[str, object] = {}  # The figure behind each `answer = plt`.
        self._displayed: set[Statement] = set()
        self._fresh_cell()
        self._files.offer(self._scratch, program["files"])
        surroundings.reseed(self._seed)
        statements = [part for cell in program["cells"] for part in self._split(*cell)]
        variables = self._shell.user_ns
        return Notebook(
            statements, self._names, variables, self._execute, self._reduce, self._fresh_cell
        )

    def _steady(self, text: str) -> str:
        return self._blame.steady(text)

    def _fresh_cell(self) -> None:
        sys.stdout, sys.stderr = self._transcript, Transcript(0)
        self._plots.show()

    def _split(self, cell: int, source: str) -> list[Statement]:
        # For `inspect.getsource`.
        linecache.cache[cell_file(cell)] = (len(source), None, source.splitlines(True), "")
        statements = split(cell, source, self._shell.transform_cell)
        if statements and not source.rstrip().endswith(";"):
            self._displayed.add(statements[-1])
        return statements

    def _execute(self, statement: Statement) -> Fault | None:
        if fault := self._announce(statement):
            return fault
        self._keep_in_scratch()
        try:
            self._evaluate(statement)
        except BaseException as error:
            failure = self._failure(error)
            missing = error.name if type(error) is NameError else None
            return Fault(failure if failure.cell else statement.failure(failure.reason), missing)
        for name in statement.binds & self._names:
            self._pinned[name] = self._plots.current(self._shell.user_ns.get(name))
        return None

    def _keep_in_scratch(self) -> None:
        with suppress(OSError):
            if not os.getcwd().startswith(str(self._scratch)):  # noqa: PTH109
                os.chdir(self._scratch)  # Nowhere else can a file be written.
        # Python can overlook a module that was written a moment ago.
        sys.path_importer_cache.pop(str(self._scratch), None)

    def _evaluate(self, statement: Statement) -> None:
        node, file, variables = statement.code, cell_file(statement.cell), self._shell.user_ns
        if isinstance(node, ast.Expr) and statement in self._displayed:
            code = self._compile(ast.Expression(node.value), file, "eval")
        else:
            code = self._compile(ast.Module([node], []), file, "exec")
        value = eval(code, variables)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            value = asyncio.run(value)
        if value is not None:
            variables["_"] = value
            if self._echo:
                print(self._shell.display_formatter.formatters["text/plain"](value))

    def _failure(self, error: BaseException) -> Failure:
        # What filled the memory is still there, and would fail the statements that follow.
        if isinstance(error, MemoryError):
            os._exit(OUT_OF_MEMORY)
        return self._blame.failure(error)

    def _reduce(self, name: str, value: object) -> Plain | Failure:
        try:
            pinned = (
                self._pinned.get(name) if value is sys.modules.get("matplotlib.pyplot") else None
            )
            return to_plain(self._plots.meant_by(pinned or value))
        except BaseException as error:
            return self._failure(error)

    def _serve_calls(self, name: str, arguments: list[list[Plain]], forbid: list[str]) -> None:
        with self._notebook.function(name) as function:
            self._send({"at": asdict(place_of(function))})
            surroundings.reseed(self._seed)
            for given in arguments:
                self._answer(self._call(name, function, given, forbid))

    def _call(
        self, name: str, function: Any, arguments: list[Plain], forbid: list[str]
    ) -> Plain | Failure:
        if isinstance(function, Failure):
            return function
        if not callable(function):
            found = BLANK.description if function is ... else f"of type {type(function).__name__}"
            return Failure(f"`{name}` is {found}, but must be a function")
        self._fresh_cell()
        self._plots.last_shown = None
        watch = Watch(forbid, self._blame)
        try:
            result = watch.call(function, arguments)
        except BaseException as error:
            failure = self._failure(error)
            return failure if failure.cell else replace(place_of(function), reason=failure.reason)
        return watch.found or self._reduce("", result)


def _can_list(folder: str) -> bool:
    try:
        os.scandir(folder).close()
    except OSError:
        return False
    return True
