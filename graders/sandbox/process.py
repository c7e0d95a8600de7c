"""One student process, as the judge sees it: a channel that is trusted with nothing."""

import json
import math
import os
import select
import shutil
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import GraderError
from .access import ConfinementError
from .limits import MB
from .meter import Meter, too_much_disk, too_much_memory
from .program import Program
from .protocol import MAX_MESSAGE_BYTES, OUT_OF_MEMORY, PACKET_BYTES, READY, fits

GARBLED = "it interfered with the grader's connection to the notebook"
OUT_OF_TIME = "the time for the whole submission ran out"
_TICK = 0.05
_TOO_QUICK_TO_MATTER = 0.005


class StoppedError(Exception):
    """The process is of no more use, through the student's doing. The message says why."""


class KilledError(StoppedError):
    """It was killed outright, which a machine that is short of memory does to the innocent too."""


class OverLimitError(StoppedError):
    """It is over a limit. Unless it waited after each step, the cause may be an earlier one."""


class CutOffError(StoppedError):
    """It kept within its limits, but the time by the clock is up."""


class StudentProcess:
    def __init__(
        self, control: socket.socket, program: Program, lost: Callable[[], GraderError]
    ) -> None:
        self._limits, self._lost = program.limits, lost
        self._language = program.language.capitalize()
        self._pid: int | None = None
        self._channel: socket.socket | None = None
        self._lifeline, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        try:
            with far_end:
                request = f"{program.language} {program.limits.model_dump_json()}".encode()
                socket.send_fds(control, [request], [far_end.fileno()])
            self._connect(program)
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise lost() from error
            raise
        self.bytes_received = 0
        self.cut_off = math.inf  # By time.monotonic.
        self._heard_of_no_space = False
        self._buffer = bytearray()
        self._last_look = time.monotonic()
        self._until_tick = _TICK
        self._deadline, self._overrun = 0.0, ""

    def _connect(self, program: Program) -> None:
        packet, channels, _, _ = socket.recv_fds(self._lifeline, PACKET_BYTES, 1)
        if not packet:
            raise self._lost()
        started = json.loads(packet)
        if not channels:
            raise GraderError(f"No process could be started for a student: {started.get('error')}.")
        self._channel = socket.socket(fileno=channels[0])
        self._channel.set_inheritable(False)
        # No student code has run yet, so this first line can be believed.
        if (greeting := self._channel.recv(PACKET_BYTES)) != READY:
            cause = greeting.decode(errors="replace").strip() or "it ended early"
            raise ConfinementError(
                f"A student's process could not be set up: {cause}. If the disk is not full, "
                "grade in a container instead: add --container."
            )
        self._channel.setblocking(False)
        self._pid, self._scratch = started["pid"], Path(started["scratch"])
        program.write_files(self._scratch, started["uid"])
        self._meter = Meter(started["pid"], self._scratch, program.limits)
        if program.language == "r":  # Starting R is no statement's doing.
            self._meter.look(waited=0)

    @property
    def seconds(self) -> float:
        return self._meter.seconds

    def allow(self, seconds: float, overrun: str = "") -> None:
        """Set the time for whatever comes next, and what to say if it is not enough."""
        self._deadline = self.seconds + seconds
        unit = "second" if seconds == 1 else "seconds"
        self._overrun = overrun or f"it ran for more than {seconds:g} {unit}"

    def send(self, message: dict[str, Any]) -> None:
        from ..portable import wire  # Loads pandas, which must not delay the warm parent's start.

        unsent = memoryview(wire.dumps(message) + b"\n")
        while unsent:
            try:
                unsent = unsent[self._ready_for(select.POLLOUT).send(unsent) :]
            except ConnectionError:
                raise self._death() from None

    def receive(self) -> dict[str, Any]:
        from ..portable import wire

        line = self._read_line()
        self.bytes_received += len(line)
        self._heard_of_no_space |= b"No space left on device" in line
        with suppress(wire.WireError):
            if fits(line) and isinstance(message := wire.loads(line), dict):
                return message
        raise StoppedError(GARBLED)

    def check_limits(self) -> None:
        """For when a step has ended, so that the next is not blamed for it."""
        if time.monotonic() - self._last_look > _TOO_QUICK_TO_MATTER:
            self._look(waited=0)

    def _read_line(self) -> bytes:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            if (searched := len(self._buffer)) > MAX_MESSAGE_BYTES:
                raise StoppedError(GARBLED)
            try:
                self._buffer += self._ready_for(select.POLLIN).recv(2**16)
            except ConnectionError:
                raise self._death() from None
            if len(self._buffer) == searched:
                raise self._death()
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line

    def _ready_for(self, event: int) -> socket.socket:
        """Wait on the channel, and watch the limits meanwhile."""
        assert self._channel
        poll = select.poll()
        poll.register(self._channel, event)
        while True:
            start = time.monotonic()
            ready = poll.poll(max(0, self._until_tick) * 1000)
            self._until_tick -= time.monotonic() - start
            if not ready:
                self._until_tick = _TICK
                self._look(waited=_TICK)
                # Its last message may have come since the poll, and says where it died.
                if not self._meter.leader_alive and not poll.poll(0):
                    raise self._death()
                continue
            if time.monotonic() - self._last_look > 2 * _TICK:
                self._look(waited=0)
            return self._channel

    def _look(self, waited: float) -> None:
        broken_limit = self._meter.look(waited)
        self._last_look = time.monotonic()
        if broken_limit:
            raise OverLimitError(broken_limit)
        if self.seconds > self._deadline:
            # After a silence no message is unread, so the step that overran is known.
            raise StoppedError(self._overrun) if waited else OverLimitError(self._overrun)
        if self._last_look > self.cut_off:
            raise CutOffError(OUT_OF_TIME)

    def _death(self) -> StoppedError:
        """Ask the warm parent how the process ended. Silence means that the fault is ours."""
        self._look(waited=0)
        while self._meter.leader_alive:  # It has closed the channel, but may still be running.
            time.sleep(_TOO_QUICK_TO_MATTER)
            self._look(waited=_TOO_QUICK_TO_MATTER)
        try:
            self._lifeline.shutdown(socket.SHUT_WR)
            status = int(self._lifeline.recv(PACKET_BYTES))
        except (OSError, ValueError):
            raise self._lost() from None
        self._pid = None
        reasons = {
            OUT_OF_MEMORY: too_much_memory(self._limits),
            -signal.SIGXFSZ: too_much_disk(self._limits),
            -signal.SIGKILL: f"{self._language} was killed, most likely for using too much memory",
            -signal.SIGSEGV: f"it crashed {self._language} (segmentation fault)",
        }
        kind = KilledError if status == -signal.SIGKILL else StoppedError
        return kind(reasons.get(status, f"it ended {self._language}, or closed the grader's files"))

    def require_sound_machine(self) -> None:
        """Before a student is blamed for anything, rule out the causes that are ours."""
        poll = select.poll()
        poll.register(self._lifeline, select.POLLIN)
        if self._pid and poll.poll(0):
            raise self._lost()
        # A failed write is often cleared away, which leaves a little room again.
        needed = MB * (self._limits.disk_mb if self._heard_of_no_space else 1)
        if shutil.disk_usage(self._scratch.parents[1]).free < needed:
            raise GraderError(
                f"The disk that holds {self._scratch.parents[1]} is full. Make room, or set TMPDIR "
                "to another folder, and grade again."
            )

    def pause(self) -> None:
        """Nobody watches the limits between requests, so nothing may run then."""
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def _signal(self, number: int) -> None:
        if self._pid:
            with suppress(ProcessLookupError):
                os.killpg(self._pid, number)

    def close(self) -> None:
        self._signal(signal.SIGKILL)
        self._pid = None
        with suppress(OSError):  # A fork of the judge may hold a copy, so closing is not enough.
            self._lifeline.shutdown(socket.SHUT_RDWR)
        self._lifeline.close()
        if self._channel:
            self._channel.close()
