"""Which statements to leave out when a notebook is run again, and when to stop trying."""

from typing import NamedTuple

from .limits import Limits

_MAX_RESTARTS = 25
_LAST_TRIES = 2


class Step(NamedTuple):
    """Where a statement starts."""

    cell: int
    line: int
    column: int


class Replay:
    """Each run leaves out the statements that stopped an earlier one.

    Once stopped runs have cost `notebook_seconds`, untried statements get a tenth of their time.
    At twice that, the only untried ones that run are imports and definitions.
    """

    def __init__(self, limits: Limits) -> None:
        self.has_begun = False  # Until then, a stop is no fault of the student's code.
        self.limits = limits
        self._fatal: dict[Step, str] = {}
        self._finished: set[Step] = set()
        self._current: Step | None = None
        self._lost_seconds = 0.0
        self._last_tries = 0
        self._winding_up = ""  # Why, once only definitions are still run.
        self._out_of_time = f"the notebook ran for more than {limits.notebook_seconds:g} seconds"

    def hurried(self, seconds_left: float) -> "Replay":
        """A fresh start, within limits that let the notebook run several times on half a CPU."""
        whole = float(f"{min(seconds_left / 8, self.limits.notebook_seconds / 2):.2g}")
        each = min(self.limits.cell_seconds, float(f"{whole / 6:.2g}"))
        shorter = {"notebook_seconds": whole, "cell_seconds": each}
        return Replay(self.limits.model_copy(update=shorter))

    def start_run(self) -> None:
        self._current = None

    def begin(self, step: Step, defines: bool) -> str | None:
        """Note that the runner has come to a statement. Returns why it must be left out, if so."""
        self.has_begun = True
        if self._current and self._current != step:
            self._finished.add(self._current)
        skip = self._fatal.get(step)
        if not (skip or defines or step in self._finished):
            skip = self._winding_up or None
        self._current = None if skip else step
        return skip

    def allowance(self, spent: float) -> tuple[float, str]:
        """The seconds that the statement may take, and what to say if it is the notebook's end."""
        limits = self.limits
        impatient = self._lost_seconds > limits.notebook_seconds
        untried = self._current is not None and self._current not in self._finished
        seconds = limits.cell_seconds / (10 if impatient and untried else 1)
        # What only just fitted in the last run must not overrun in this one.
        left = limits.notebook_seconds * (2 if self._winding_up else 1) - spent
        return (seconds, "") if seconds <= left else (left, self._out_of_time)

    def recover(self, reason: str, seconds: float) -> bool:
        """Blame the current statement for a stop. Returns whether another run is worth trying."""
        step = self._current
        self._lost_seconds += seconds
        self._last_tries += bool(self._winding_up or step is None)
        if step:
            self._fatal[step] = reason
        if reason == self._out_of_time or self._lost_seconds > 2 * self.limits.notebook_seconds:
            self._winding_up = f"it was not run, because {self._out_of_time}"
        elif len(self._fatal) >= _MAX_RESTARTS:
            self._winding_up = (
                f"it was not run, because {_MAX_RESTARTS} statements had to be stopped"
            )
        return self._last_tries < _LAST_TRIES
