"""What a freshly forked process gives up before it runs anything of a student's."""

import os
import pwd
import random
import resource
import signal
import socket
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from . import landlock, syscalls
from .access import own_status, readable_paths
from .landlock import call_libc
from .limits import MB, Limits

_SET_PDEATHSIG, _SET_DUMPABLE, _SET_SECUREBITS, _SET_NO_NEW_PRIVS, _AMBIENT = 1, 4, 28, 38, 47
_NO_SETUID_FIXUP, _AMBIENT_RAISE = 4, 2
_DAC_OVERRIDE, _DAC_READ_SEARCH = 1, 2
_CAPABILITIES_V3 = struct.pack("Ii", 0x20080522, 0)


class Walls:
    """Worked out once, in the warm parent.

    Cutting the secrets out takes hundreds of Landlock rules, so all runs share those. Each run
    adds a short second layer, which closes its classmates' folders and processes.
    """

    def __init__(self, packages: Sequence[str], secrets: Sequence[Path], scratches: Path) -> None:
        self._abi, self._filter = landlock.version(), syscalls.common_filter()
        if self._abi:
            self._installed = readable_paths(packages, [scratches])
            around_secrets = readable_paths(packages, [scratches, *secrets])
            self._shared = landlock.ruleset(around_secrets | _own(scratches, Path("/proc")))

    def confine(self, scratch: Path, uid: int | None, limits: Limits) -> None:
        if not self._abi and uid is None:
            raise OSError("there is neither Landlock nor a uid to spare")
        os.setsid()
        os.chdir(scratch)
        with suppress(OSError):  # When the machine runs out of memory, the judge should be spared.
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        _set_limits(limits, own_uid=uid is not None)
        _drop_privileges(uid, keep_reading=bool(self._abi))
        call_libc("prctl", _SET_DUMPABLE, 1, 0, 0, 0)
        call_libc("prctl", _SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        call_libc("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self._abi:
            landlock.restrict(landlock.ruleset(self._installed | _own(scratch, Path("/proc/self"))))
            landlock.restrict(self._shared)
        if uid is None and self._abi < landlock.SCOPES_SIGNALS:
            syscalls.signal_only_self()
        syscalls.load(self._filter)


def _own(folder: Path, processes: Path) -> dict[Path, int]:
    writable = dict.fromkeys((folder, Path(os.devnull)), landlock.EVERYTHING)
    return writable | {processes: landlock.READ}


def reserve_uid(spare: range) -> tuple[int, socket.socket]:
    """A uid that no account or other judge has, for as long as the socket stays open."""
    lock = socket.socket(socket.AF_UNIX)
    for _ in range(1000):
        uid = random.SystemRandom().choice(spare)
        with suppress(KeyError):
            pwd.getpwuid(uid)
            continue
        with suppress(OSError):
            # An abstract name has one holder on the machine, and leaves nothing behind.
            lock.bind(f"\0homework-grader-uid-{uid}")
            return uid, lock
    raise OSError("no uid is free")


def _set_limits(limits: Limits, own_uid: bool) -> None:
    """The kernel's limits hold between two looks of the judge, which adds up all processes."""
    tasks = 2 * limits.processes
    if not own_uid:  # The kernel counts everything that this user runs.
        tasks += 1000 + int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
    for kind, most in (
        (resource.RLIMIT_DATA, int(own_status("VmData")) * 1024 + limits.memory_mb * MB),
        (resource.RLIMIT_STACK, 8 * MB),
        (resource.RLIMIT_FSIZE, limits.disk_mb * MB),
        (resource.RLIMIT_NPROC, tasks),
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_CORE, 0),
    ):
        _, hard = resource.getrlimit(kind)
        allowed = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (allowed, allowed))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)


def _drop_privileges(uid: int | None, keep_reading: bool) -> None:
    """Under Landlock a lent uid may pass closed folders, as root's Python often lies in one."""
    kept: list[int] = []
    if uid is not None:
        if keep_reading:
            held = int(own_status("CapEff"), 16)
            kept = [bit for bit in (_DAC_READ_SEARCH, _DAC_OVERRIDE) if held >> bit & 1][:1]
            call_libc("prctl", _SET_SECUREBITS, _NO_SETUID_FIXUP, 0, 0, 0)
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        os.setresuid(uid, uid, uid)
    mask = sum(1 << bit for bit in kept)
    call_libc("capset", _CAPABILITIES_V3, struct.pack("6I", mask, mask, mask, 0, 0, 0))
    for bit in kept:
        call_libc("prctl", _AMBIENT, _AMBIENT_RAISE, bit, 0, 0)
