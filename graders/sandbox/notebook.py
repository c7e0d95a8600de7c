"""Run a notebook's statements so that a fault costs as little as it can, and read its answers."""

import builtins
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ..portable.failure import Failure
from ..portable.plain import Plain
from .scope import Scope, is_stub, is_unset

_MAX_WAITING = 200


@dataclass(frozen=True, eq=False)
class Statement:
    """A top-level statement, in any language."""

    cell: int
    line: int
    column: int
    binds: frozenset[str]  # Names, and the text of targets such as `df['a']`.
    reads: Callable[[], frozenset[str]] = frozenset  # Seldom needed, and slow to work out.
    defines: bool = False  # Whether it is an import or a definition.
    loops: bool = False
    code: Any = None  # Whatever its runner needs to run it.
    unparsed: Failure | None = None

    def failure(self, reason: str) -> Failure:
        return Failure(reason, self.cell, self.line)


@dataclass
class Fault:
    failure: Failure
    missing: str | None = None  # The name, if it was a NameError.


@dataclass
class _Reading:
    """An answer at its self-check."""

    position: int
    scope: Scope
    plain: Plain | Failure


class Notebook:
    """Statements are known by their position, counted over the whole notebook."""

    def __init__(
        self,
        statements: Sequence[Statement],
        names: Collection[str],
        variables: dict[str, Any],
        execute: Callable[[Statement], Fault | None],
        reduce: Callable[[str, object], Plain | Failure],
        end_cell: Callable[[], None] = lambda: None,
    ) -> None:
        self._statements, self._names = statements, names
        self._execute, self._reduce, self._end_cell = execute, reduce, end_cell
        self._binders: dict[str, list[int]] = defaultdict(list)
        for position, statement in enumerate(statements):
            for name in statement.binds:
                self._binders[name].append(position)
        self._scope = Scope(variables)
        self._position = 0
        self._faults: dict[int, Fault] = {}
        self._waiting: dict[int, Scope] = {}  # Failed statements that may yet succeed.
        self._readings: dict[str, _Reading] = {}
        self._last_set: dict[str, object] = {}

    @property
    def faults(self) -> list[Failure]:
        return [self._faults[position].failure for position in sorted(self._faults)]

    def redefinitions(self) -> Iterator[tuple[str, Failure]]:
        """A student whose last version of an answer does not count should hear why."""
        for name in self._names:
            reading, last = self._reading(name), self._scope.writers.get(name, -1)
            if reading and last > reading.position:
                reason = f"`{name}` counts as at its self-check, not as defined again below"
                yield name, self._statements[last].failure(reason)

    def run(self) -> None:
        for _, cell in groupby(enumerate(self._statements), lambda item: item[1].cell):
            for position, _ in cell:
                self._run_first_time(position)
            self._end_cell()
            while self._retry_waiting(patient=True):
                self._end_cell()
        while self._retry_waiting(patient=False):
            self._end_cell()
        # A stub that was left below the student's own cell does not undo it.
        values = self._scope.values
        values.update({n: last for n, last in self._last_set.items() if is_stub(values.get(n))})

    def _run_first_time(self, position: int) -> None:
        statement = self._statements[position]
        borrowed: set[int] = set()
        if statement.loops:  # Starting it again would repeat the part that had already run.
            for name in sorted(statement.reads() - {*self._scope.values, *vars(builtins)}):
                self._borrow(name, position, borrowed)
        fault = self._attempt(position, borrowed)
        if fault is None:
            self._scope.writers.update(dict.fromkeys(statement.binds, position))
            answers = ((n, self._scope.values.get(n)) for n in statement.binds if n in self._names)
            self._last_set.update((name, value) for name, value in answers if not is_unset(value))
            return
        self._faults[position] = fault
        # Any other error may come of a waiting statement's work not being done.
        if (fault.missing or self._waiting) and len(self._waiting) < _MAX_WAITING:
            self._waiting[position] = self._scope.copy()

    def _attempt(self, position: int, borrowed: set[int]) -> Fault | None:
        """Run a statement, fetching the imports and functions that it needs from further down."""
        while True:
            self._position = position
            fault = self._execute(self._statements[position])
            if fault is None or fault.missing is None:
                return fault
            if not self._borrow(fault.missing, position, borrowed):
                return fault

    def _borrow(self, name: str, position: int, borrowed: set[int]) -> bool:
        values = self._scope.values
        binders = self._binders[name]
        for later in binders[bisect(binders, position) :]:
            statement = self._statements[later]
            if not statement.defines or later in borrowed or name in values:
                return False
            borrowed.add(later)
            with self._scope.rewound(self._scope):  # An import may bind other names as well.
                self._attempt(later, borrowed)
                found = values.get(name, ...)
            if not is_stub(found):
                values[name] = found
                return True
        return False

    def _awaited(self, position: int) -> set[str]:
        """The names that waiting statements above this one would set."""
        above = (self._statements[other] for other in self._waiting if other < position)
        return {name for statement in above for name in statement.binds}

    def _retry_waiting(self, patient: bool) -> bool:
        """Retry the first statement whose missing name has come. Returns whether there was one."""
        for position, scope in self._waiting.items():
            missing = self._faults[position].missing
            if missing is None or missing in scope.values:
                continue
            if is_stub(value := self._scope.values.get(missing, ...)):
                continue
            if not (patient and missing in self._awaited(position)):
                scope.values[missing] = value
                self._retry(position)
                return True
        return False

    def _retry(self, first: int) -> None:
        """Run a statement among the variables of its own time, then those that waited for it."""
        changed: set[str] = set()
        for position in [other for other in self._waiting if other >= first]:
            statement = self._statements[position]
            needs = {*statement.reads(), self._faults[position].missing}
            if position != first and not changed & needs:
                continue
            overwritten = (n for n in statement.binds if self._scope.writers.get(n, -1) > position)
            if not all(map(str.isidentifier, overwritten)):  # A change in place cannot be undone.
                continue
            with self._scope.rewound(self._waiting[position]):
                fault = self._attempt(position, borrowed=set())
                made = {n: v for n, v in self._scope.values.items() if n in statement.binds}
            if fault:
                self._faults[position] = fault
                continue
            del self._waiting[position], self._faults[position]
            changed |= {*statement.reads(), *statement.binds}  # It may change what it reads.
            for name, value in made.items():
                self._publish(name, value, position)

    def _publish(self, name: str, value: object, position: int) -> None:
        """Let all that came after a retried statement see its result."""
        self._scope.offer(name, value, position)
        for other, scope in self._waiting.items():
            if other > position:
                scope.offer(name, value, position)
        for answer, reading in self._readings.items():
            taken = reading.position > position and reading.scope.offer(name, value, position)
            if taken and answer == name:
                reading.plain = self._reduce(name, value)

    def check(self, name: str) -> None:
        """A self-check: this reading of the name counts, unless another follows."""
        if name in self._names:
            value = self._scope.values.get(name)
            plain = None if is_unset(value) else self._reduce(name, value)
            self._readings[name] = _Reading(self._position, self._scope.copy(), plain)

    def _reading(self, name: str) -> _Reading | None:
        reading = self._readings.get(name)
        return None if reading is None or is_unset(reading.scope.values.get(name)) else reading

    def value(self, name: str) -> Plain | Failure:
        if reading := self._reading(name):
            return reading.plain
        return self._absence(name) or self._reduce(name, self._scope.values[name])

    @contextmanager
    def function(self, name: str) -> Iterator[Any]:
        """The answer, or a Failure, with the globals of its self-check in place."""
        reading = self._reading(name)
        with self._scope.rewound(reading.scope if reading else self._scope):
            yield self._absence(name) or self._scope.values[name]

    def _absence(self, name: str) -> Failure | None:
        values = self._scope.values
        if not is_unset(values.get(name)):
            return None
        cause = self._cause(name, seen=set())
        return cause or (None if name in values else Failure(f"`{name}` is not defined"))

    def _cause(self, name: str, seen: set[int]) -> Failure | None:
        """The fault that kept a name from being set, followed back through NameErrors."""
        failed = [at for at in self._binders[name] if at in self._faults and at not in seen]
        if not failed or len(seen) > _MAX_WAITING:
            return None
        fault = self._faults[max(failed)]
        root = self._cause(fault.missing, seen | {max(failed)}) if fault.missing else None
        return root or fault.failure
