"""Notice when an answer calls a library function that its problem forbids."""

import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from types import FrameType
from typing import Any

import numpy as np

from ...portable.failure import Failure
from .blame import Blame

# Other spellings of what they call: `A.I` and `A ** -1` are `inv(A)`.
_SPELLINGS = {"I", "__pow__", "matrix_power", "tensorinv"}
_UFUNC_HOMES = ("__main__", "numpy", "scipy.special")


class Watch:
    """Notes the first direct call. Nothing is raised, since the student's code could catch it."""

    def __init__(self, names: Collection[str], blame: Blame) -> None:
        self.found: Failure | None = None
        self._names, self._blame = names, blame

    def call(self, function: Callable[..., object], arguments: Sequence[object]) -> object:
        if not self._names:
            return function(*arguments)
        with ExitStack() as undo:
            self._wrap_ufuncs(undo)
            if isinstance(function, np.ufunc):
                function = _WatchedUfunc(function, self.note)
            for set_profile in (threading.setprofile, sys.setprofile):
                undo.callback(set_profile, None)
                set_profile(self._profile)
            return function(*arguments)

    def note(self, name: str, caller: FrameType | None) -> None:
        if not self.found and name in self._names and caller and self._is_direct(caller):
            reason = f"it calls `{name}`, which this problem asks you to do without"
            self.found = self._blame.locate(reason, traceback.walk_stack(caller))

    def _is_direct(self, caller: FrameType) -> bool:
        """An answer that is only another name for the library's function is called from here."""
        return self._blame.is_students(caller) or caller.f_code is Watch.call.__code__

    def _profile(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            self.note(getattr(function, "__name__", ""), frame)
        elif event == "call" and (name := frame.f_code.co_name) in self._names:
            caller = None if self._blame.is_students(frame) else frame.f_back
            while caller and not self._is_direct(caller) and _passes_on(caller, name):
                caller = caller.f_back
            self.note(name, caller)

    def _wrap_ufuncs(self, undo: ExitStack) -> None:
        """A profiler never hears of their calls."""
        for home in (vars(sys.modules[name]) for name in _UFUNC_HOMES if name in sys.modules):
            for key, value in home.items():
                if type(value) is np.ufunc and value.__name__ in self._names:
                    home[key] = _WatchedUfunc(value, self.note)
                    undo.callback(home.__setitem__, key, value)


class _WatchedUfunc:
    def __init__(self, ufunc: np.ufunc, note: Callable[[str, FrameType], None]) -> None:
        self._ufunc, self._note = ufunc, note

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        self._note(self._ufunc.__name__, sys._getframe(1))
        return self._ufunc(*arguments, **options)

    def __getattr__(self, name: str) -> Any:
        self._note(self._ufunc.__name__, sys._getframe(1))  # As in `np.logaddexp.reduce`.
        return getattr(self._ufunc, name)


def _passes_on(frame: FrameType, name: str) -> bool:
    """Whether a library's frame was handed `name`, as a decorator or `pipe` is, or respells it."""
    code = frame.f_code
    given = map(frame.f_locals.get, (*code.co_freevars, *code.co_varnames[: code.co_argcount]))
    was_handed = any(inspect.isroutine(value) and value.__name__ == name for value in given)
    return was_handed or code.co_name in _SPELLINGS
