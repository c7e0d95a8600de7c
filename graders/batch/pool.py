"""Spread work over forks of the judge, which share all that it has prepared."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

import psutil

from graders.errors import GraderError

Outcome = TypeVar("Outcome")

# Set in each worker as it starts. A fork inherits the function, which could not be pickled.
_work: Callable[[int], Any]


def available_cores() -> int:
    return len(psutil.Process().cpu_affinity() or [0])


def in_parallel(work: Callable[[int], Outcome], count: int, jobs: int) -> Iterator[Outcome]:
    """`work(0)` to `work(count - 1)`, in order."""
    if min(jobs, count) <= 1:
        yield from map(work, range(count))
        return
    gc.freeze()
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(jobs, count), context, _start_worker, (work, os.getpid()))
    try:
        yield from pool.map(_run, range(count))
    except BrokenProcessPool:
        raise GraderError("A grading process was killed, perhaps for memory. Run again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[int], Any], judge: int) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with, args=(judge,), daemon=True).start()


def _exit_with(judge: int) -> None:
    while os.getppid() == judge:
        time.sleep(0.2)
    os._exit(1)


def _run(index: int) -> Any:
    return _work(index)
