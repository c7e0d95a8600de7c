"""The notebook's variables as they were at one moment."""

import dis
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from types import CodeType, FunctionType
from typing import Any

_IDLE = {"RESUME", "NOP", "LOAD_CONST", "POP_TOP", "RETURN_VALUE", "RETURN_CONST", "STORE_FAST"}


def is_stub(value: object) -> bool:
    """The handout's placeholder: `...`, or a function that can only return that or None."""
    if type(value) is str:  # A formula's stub, or a derivation's.
        return value.strip() == "..." or (value.count("=") == 1 and value.endswith("\n= ...\n"))
    if type(value) is not FunctionType:
        return value is ...
    return _is_idle(value.__code__)


@cache
def _is_idle(code: CodeType) -> bool:
    return not code.co_names and all(
        step.opname in _IDLE and ("CONST" not in step.opname or step.argval in (None, ...))
        for step in dis.get_instructions(code)
    )


def is_unset(value: object) -> bool:
    return value is None or is_stub(value)


@dataclass
class Scope:
    values: dict[str, Any]
    # For each name, the position in the notebook of the statement that last set it.
    writers: dict[str, int] = field(default_factory=dict)

    def copy(self) -> "Scope":
        return Scope(dict(self.values), dict(self.writers))

    def offer(self, name: str, value: object, position: int) -> bool:
        """Set a name, unless a statement further down has set it already."""
        if self.writers.get(name, -1) > position:
            return False
        self.values[name], self.writers[name] = value, position
        return True

    @contextmanager
    def rewound(self, earlier: "Scope") -> Iterator[None]:
        """For a while, names mean what they did then. Those that were yet to be set stay."""
        now = self.copy()
        self.values.update(
            (name, value)
            for name, value in earlier.values.items()
            if value is not now.values.get(name, now)
            and not (name in now.values and is_stub(value))
        )
        try:
            yield
        finally:
            self.values.clear()
            self.values.update(now.values)
