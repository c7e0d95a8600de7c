"""Make the sandbox pass for the student's own computer, and behave alike at every regrade."""

import builtins
import ctypes
import functools
import importlib
import io
import mmap
import multiprocessing.pool
import os
import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..landlock import call_libc

_entropy = random.Random()  # Takes the place of the system's, wherever no seed is given.


def tame_randomness() -> None:
    seed_with = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_with(self, _entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    vars(random).update(seed=vars(random)["_inst"].seed)
    vars(np.random.bit_generator).update(randbits=_entropy.getrandbits)


def reseed(seed: int) -> None:
    _entropy.seed(seed)
    random.seed()
    np.random.seed(_entropy.getrandbits(32))


@contextmanager
def randomness_kept() -> Iterator[None]:
    entropy, pythons, numpys = _entropy.getstate(), random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        _entropy.setstate(entropy)
        random.setstate(pythons)
        np.random.set_state(numpys)


def allow_multiprocessing() -> None:
    """Its locks are files in /dev/shm, which all students would share. Forks need no file."""
    native = importlib.import_module("_multiprocessing")
    lock_type = native.SemLock
    pages = []

    class SemLock:
        SEM_VALUE_MAX = lock_type.SEM_VALUE_MAX

        def __new__(cls, kind: int, value: int, most: int, *_: object) -> Any:
            pages.append(mmap.mmap(-1, mmap.PAGESIZE))
            address = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
            call_libc("sem_init", address, 1, value)
            return lock_type._rebuild(address, kind, most, None)

    vars(native).update(SemLock=SemLock)
    multiprocessing.set_start_method("fork")
    # Before Linux 6.12, only a lent uid lets a student signal workers, as `terminate` does.
    pool: Any = multiprocessing.pool.Pool
    pool.terminate = lambda self: (self.close(), self.join())
    # A pool of the default size must fit the limit on processes, on any machine.
    vars(os).update(cpu_count=lambda: 2, process_cpu_count=lambda: 2)


def do_without_proc(threadpoolctl: object) -> None:
    """scikit-learn needs it, and Landlock can open /proc/self to no worker that is forked later."""
    vars(threadpoolctl).update(_HAS_PROCFS=False)


class Files:
    """A path from another computer, or a URL, leads to the given file of the same name."""

    def __init__(self) -> None:
        self._by_name: dict[str, Path] = {}
        readers: list[tuple[object, str]] = [(builtins, "open"), (io, "open"), (Path, "open")]
        readers += [(os.path, "exists"), (os.path, "isfile"), (Path, "exists"), (Path, "is_file")]
        readers += [(np, "loadtxt"), (np, "genfromtxt"), (pd, "read_csv"), (pd, "read_table")]
        for owner, name in readers:
            setattr(owner, name, self._redirected(getattr(owner, name)))

    def offer(self, scratch: Path, names: Sequence[str]) -> None:
        self._by_name = {_base_name(name): scratch / name for name in reversed(names)}

    def _redirected(self, read: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(read)
        def redirected(*arguments: Any, **options: Any) -> Any:
            mode = arguments[1] if len(arguments) > 1 else options.get("mode")
            if arguments and not (read.__name__ == "open" and set(mode or "") & set("wax")):
                arguments = (self._find(arguments[0]), *arguments[1:])
            return read(*arguments, **options)

        return redirected

    def _find(self, path: object) -> object:
        if not isinstance(path, str | Path) or _base_name(str(path)) not in self._by_name:
            return path
        try:
            os.close(os.open(path, os.O_RDONLY))
        except (OSError, ValueError):
            given = self._by_name[_base_name(str(path))]
            return given if isinstance(path, Path) else str(given)
        return path


def _base_name(path: str) -> str:
    """Windows and macOS ignore case."""
    return re.split(r"[/\\]", path)[-1].partition("?")[0].casefold()
