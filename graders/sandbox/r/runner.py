"""Run an R notebook by the same rules as a Python one, then answer requests."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ...portable.drawing import Drawing
from ...portable.failure import Failure
from ...portable.plain import Plain
from ...portable.variants import ID_NAME, NumberSets, set_for
from ..notebook import Fault, Notebook, Statement
from ..runner import Runner
from .interpreter import Held, Interpreter
from .pictures import Pictures

_UNSTEADY = re.compile(r"(?<=: 0x)[0-9a-f]+|(?<=Rtmp)\w+(/file[0-9a-f]+)?")


class RRunner(Runner):
    def move_in(self, scratch: Path) -> None:
        self._scratch = scratch
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
        self._r = Interpreter(self._answer_r)

    def _open(self, program: dict[str, Any]) -> Notebook:
        self._pictures = Pictures(frozenset(program["plots"]))
        self._built: dict[Held, Drawing] = {}
        self._r.on_output = self._transcript.write
        self._r.ask("move_in", program["files"], program["seed"] % 2**31)
        statements = [part for cell in program["cells"] for part in self._split(*cell)]
        return Notebook(statements, self._names, self._r.variables, self._execute, self._reduce)

    def _split(self, cell: int, source: str) -> Iterator[Statement]:
        columns = self._r.ask("split_cell", cell, source)
        for entries in zip(*columns.values(), strict=True):
            row = dict(zip(columns, entries, strict=True))
            yield Statement(
                cell,
                int(row["line"]),
                int(row["column"]),
                binds=frozenset(row["binds"].split()),
                reads=partial(frozenset, row["reads"].split()),
                defines=row["defines"] == "TRUE",
                loops=row["loops"] == "TRUE",
                code=int(row["index"]),  # In R's own list.
                unparsed=Failure(row["error"], cell, int(row["line"])) if row["error"] else None,
            )

    def _execute(self, statement: Statement) -> Fault | None:
        if fault := self._announce(statement):
            return fault
        reply = self._r.ask("execute", statement.code)
        for name in sorted(statement.binds & self._names):
            self._pictures.reach(name)
        self._note_drawing(reply)
        if "failure" in reply:
            return Fault(self._failure(reply, statement.failure("")), reply.get("missing"))
        # A ggplot looks its variables up when it is built, and they may be reused further down.
        for name in statement.binds & self._pictures.names:
            self._reduce(name, self._r.variables.get(name))
        return None

    def _note_drawing(self, message: dict[str, Any]) -> None:
        if "drawn" in message:
            page, key = message["drawn"]
            self._pictures.draw(page, self._r.hold(key))

    def _answer_r(self, message: dict[str, Any]) -> Plain:
        self._note_drawing(message)
        question = message["question"]
        if "check" in question:
            self._notebook.check(question["check"])
            self._pictures.reach(question["check"])
            return None
        self._notebook.check(ID_NAME)  # It must outlast `rm(list = ls())`.
        try:
            sets = NumberSets((self._scratch / question["file"]).read_bytes())
            return sets.read(set_for(question["id"], sets.count), question["numbers"])
        except (KeyError, OSError, TypeError):
            return None

    def _steady(self, text: str) -> str:
        return _UNSTEADY.sub("…", text.replace(str(self._scratch), "."))

    def _failure(self, reply: dict[str, Any], otherwise: Failure) -> Failure:
        report = reply["failure"]
        place = Failure("", report["cell"], report["line"]) if "cell" in report else otherwise
        return replace(place, reason=self._steady(report["reason"]))

    def _reduce(self, name: str, value: object) -> Plain | Failure:
        if not isinstance(value, Held):
            return Failure(f"`{name}` is still NULL")
        if value in self._built:
            return self._built[value]
        if "failure" in (reply := self._r.ask("value_of", value.key)):
            return self._failure(reply, Failure(""))
        if isinstance(reply["value"], Drawing):
            self._built[value] = reply["value"]
        return reply["value"]

    def _value(self, name: str) -> Plain | Failure:
        value, page = self._notebook.value(name), self._pictures.page_of(name)
        return self._reduce(name, page) if page and not isinstance(value, Drawing) else value

    def _serve_calls(self, name: str, arguments: list[list[Plain]], forbid: list[str]) -> None:
        with self._notebook.function(name) as function:
            found = self._r.ask("function_at", function.key) if isinstance(function, Held) else {}
            at = found.get("at") or {}
            self._send({"at": at})
            self._r.ask("reseed")
            for given in arguments:
                if not found.get("is_function"):
                    no_function = Failure(f"`{name}` must be a function")
                    self._answer(function if isinstance(function, Failure) else no_function)
                    continue
                reply = self._r.ask("call_function", function.key, name, forbid, *given)
                failed = "failure" in reply
                self._answer(self._failure(reply, Failure("", **at)) if failed else reply["value"])
