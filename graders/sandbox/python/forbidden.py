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
        if self.found or caller is None or name not in self._names:
            return
        # An answer that is only another name for the library's function is called from here.
        if self._blame.is_students(caller) or caller.f_code is Watch.call.__code__:
            reason = f"it calls `{name}`, which this problem asks you to do without"
            self.found = self._blame.locate(reason, traceback.walk_stack(caller))

    def _profile(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            self.note(getattr(function, "__name__", ""), frame)
        elif event == "call" and (name := frame.f_code.co_name) in self._names:
            caller = None if self._blame.is_students(frame) else frame.f_back
            while caller and not self._blame.is_students(caller) and _passes_on(caller, name):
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
    """Whether a library's frame is only a decorator of `name`, or another spelling of it."""
    enclosed = (frame.f_locals.get(variable) for variable in frame.f_code.co_freevars)
    decorates = any(inspect.isroutine(value) and value.__name__ == name for value in enclosed)
    return decorates or frame.f_code.co_name in _SPELLINGS
