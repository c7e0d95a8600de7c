"""Fit a submission into Gradescope's memory and time, and still judge all that can be judged.

The sandbox counts CPU seconds, but Gradescope counts by the clock, and then discards everything.
"""

import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from graders.course.gradescope import GradescopeSettings
from graders.errors import GraderError
from graders.portable.failure import Failure
from graders.portable.plain import Plain
from graders.sandbox import Program, Sandbox, Student

OUT_OF_TIME = "Gradescope's time for the whole submission ran out"
_SHARE_OF_TIME = 0.85
_RESERVED_MB = 384  # For the judge, the warm parent and Gradescope's own harness.


class _TimeUp(BaseException):
    """Not an Exception, which the code that it interrupts might catch."""


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise _TimeUp

    if seconds <= 0:
        raise _TimeUp
    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@dataclass
class Budget:
    """Stands in for the sandbox. No one step may take most of the time that is left."""

    sandbox: Sandbox
    settings: GradescopeSettings
    started: float  # By time.monotonic.
    ran_short: bool = False

    @property
    def left(self) -> float:
        return self.settings.timeout_minutes * 60 * _SHARE_OF_TIME - (
            time.monotonic() - self.started
        )

    @contextmanager
    def run(self, program: Program) -> Iterator[Student]:
        memory = min(program.limits.memory_mb, self.settings.memory_mb - _RESERVED_MB)
        with ExitStack() as running:
            student = self._start(_limited(program, memory_mb=memory), running)
            vars(student).update(call=partial(self._call, student))
            yield student

    def _start(self, program: Program, running: ExitStack) -> Student:
        for _ in range(3):
            with suppress(_TimeUp), _within(self.left * 0.6):
                return running.enter_context(self.sandbox.run(program))
            self.ran_short = True
            # The notebook may be run several times over, on half a CPU.
            seconds = float(f"{min(self.left / 8, program.limits.notebook_seconds / 2):.2g}")
            cell_seconds = min(program.limits.cell_seconds, float(f"{seconds / 6:.2g}"))
            program = _limited(program, notebook_seconds=seconds, cell_seconds=cell_seconds)
        raise GraderError(f"{OUT_OF_TIME}. Raise the timeout there and in `timeout_minutes`.")

    def _call(
        self, student: Student, name: str, argument_lists: Sequence[Sequence[Plain]], **more: Any
    ) -> list[Plain]:
        with suppress(_TimeUp):
            with _within(self.left):
                student.load()  # Again, if the last call had to be stopped.
            with _within(self.left / 2):
                return type(student).call(student, name, argument_lists, **more)
        self.ran_short = True
        student.close()
        return [Failure(OUT_OF_TIME)] * len(argument_lists)


def _limited(program: Program, **limits: float) -> Program:
    return replace(program, limits=program.limits.model_copy(update=limits))
