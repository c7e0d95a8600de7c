"""The warm parent: it forks a confined process for each run, and clears up after it.

Its children can read its heap, so it never sees a notebook. The judge asks for a run by sending
the language, the limits and one end of a lifeline. The run ends when the lifeline closes, whatever
the cause.
"""

import gc
import json
import os
import selectors
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from . import access
from .confine import Walls, reserve_uid
from .landlock import call_libc
from .limits import Limits
from .protocol import PACKET_BYTES, READY
from .python.runner import PythonRunner
from .r.runner import RRunner
from .runner import Runner

_SET_CHILD_SUBREAPER = 36
_ALLOCATIONS_PER_COLLECTION = 20_000
_CHANNEL = 200  # Above the descriptors that a student might close by mistake.


@dataclass(frozen=True)
class _Run:
    pid: int
    scratch: Path
    uid_lock: socket.socket | None


def main() -> NoReturn:
    settings = json.loads(Path("settings.json").read_bytes())
    root, control = Path.cwd(), socket.socket(fileno=settings["control"])
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("The warm parent was told to stop."))
    # A student's orphans come to us, so that all of a run's processes can be waited for.
    call_libc("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with ExitStack() as clear_up:
        clear_up.callback(_remove, root)
        gc.disable()
        walls = Walls(settings["packages"], list(map(Path, settings["secrets"])), root)
        python = PythonRunner(settings["packages"], settings["preload"], Path(settings["cache"]))
        parent = _Parent(root, walls, {"python": python, "r": RRunner()})
        gc.freeze()  # A collection in a fork would touch, and so copy, every page of the heap.
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        gc.enable()
        clear_up.callback(parent.end_all)
        parent.serve(control, settings["judge"])
    os._exit(0)


class _Parent:
    def __init__(self, root: Path, walls: Walls, runners: Mapping[str, Runner]) -> None:
        self.root, self.walls, self.runners = root, walls, runners
        self.spare_uids = access.spare_uids()
        self.runs: dict[socket.socket, _Run] = {}
        self.selector = selectors.PollSelector()

    def serve(self, control: socket.socket, judge: int) -> None:
        self.selector.register(control, selectors.EVENT_READ, control)
        # The judge's own forks can keep its sockets open after it has died.
        while os.getppid() == judge:
            for key, _ in self.selector.select(timeout=0.2):
                if key.data is not control:
                    self.end(key.data)
                    continue
                request, lifelines, _, _ = socket.recv_fds(control, PACKET_BYTES, 1)
                if not request:
                    return
                lifeline = socket.socket(fileno=lifelines[0])
                language, _, limits = request.decode().partition(" ")
                try:
                    self.start(lifeline, self.runners[language], Limits.model_validate_json(limits))
                except OSError as error:
                    with suppress(OSError):
                        lifeline.send(json.dumps({"error": str(error)}).encode())
                    if lifeline not in self.runs:
                        lifeline.close()

    def start(self, lifeline: socket.socket, runner: Runner, limits: Limits) -> None:
        uid, lock = reserve_uid(self.spare_uids) if self.spare_uids else (None, None)
        scratch = Path(tempfile.mkdtemp(dir=self.root))
        if uid is not None:
            os.chown(scratch, uid, uid)
        judge_end, student_end = socket.socketpair()
        with judge_end, student_end:
            if (pid := os.fork()) == 0:
                self.become_student(student_end, runner, scratch, uid, limits)
            self.runs[lifeline] = _Run(pid, scratch, lock)
            self.selector.register(lifeline, selectors.EVENT_READ, lifeline)
            started = json.dumps({"pid": pid, "scratch": str(scratch), "uid": uid}).encode()
            socket.send_fds(lifeline, [started], [judge_end.fileno()])

    def become_student(
        self, channel: socket.socket, runner: Runner, scratch: Path, uid: int | None, limits: Limits
    ) -> NoReturn:
        try:
            os.dup2(channel.fileno(), _CHANNEL, inheritable=False)
            try:
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                os.dup2(1, 2)  # Our standard output is the null device.
                highest = max(map(int, os.listdir("/proc/self/fd")))  # noqa: PTH208
                self.walls.confine(scratch, uid, limits)
                os.closerange(3, _CHANNEL)
                os.closerange(_CHANNEL + 1, highest + 1)
                runner.move_in(scratch)
            except Exception as error:
                os.write(_CHANNEL, f"{error!r}\n".encode())
                raise
            os.write(_CHANNEL, READY)
            runner.serve(_CHANNEL)
        finally:
            os._exit(1)

    def end(self, lifeline: socket.socket) -> None:
        """Until now the first process was not waited for, so its id cannot have been reused."""
        run = self.runs.pop(lifeline)
        self.selector.unregister(lifeline)
        os.kill(run.pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
        _, status = os.waitpid(run.pid, 0)
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-run.pid, 0)
        _remove(run.scratch)
        if run.uid_lock:
            run.uid_lock.close()
        with lifeline, suppress(OSError):
            lifeline.send(str(os.waitstatus_to_exitcode(status)).encode())

    def end_all(self) -> None:
        for lifeline in list(self.runs):
            lifeline.shutdown(socket.SHUT_RDWR)  # An exit status would blame the student.
            self.end(lifeline)


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # A student made folders that are closed, or very deep.
        subprocess.run(["chmod", "-R", "u+rwX", folder], check=False, stderr=subprocess.DEVNULL)
        subprocess.run(["rm", "-rf", folder], check=False)
