"""Measure, from outside, what all of a student's processes use."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .limits import MB, Limits

_BLOCK = 4096  # The least that a file is taken to cost.


@dataclass(frozen=True)
class _Process:
    pid: int
    state: str
    seconds: float  # With the children that it has waited for.
    threads: int


def too_much_memory(limits: Limits) -> str:
    return f"it used more than {limits.memory_mb} MB of memory"


def too_much_disk(limits: Limits) -> str:
    return f"it wrote more than {limits.disk_mb} MB of files"


class Meter:
    """Made once the files are in place and before any student code runs."""

    def __init__(self, leader: int, scratch: Path, limits: Limits) -> None:
        self.seconds = 0.0
        self.leader_alive = True
        self._leader, self._scratch, self._limits = leader, scratch, limits
        self._processes: list[_Process] = []
        self._inherited = _memory(leader)
        self._disk_allowed = sum(_file_sizes(scratch)) + limits.disk_mb * MB

    def look(self, waited: float) -> str | None:
        """Bring `seconds` up to date, and name the limit that is broken, if any.

        `waited` is how long the judge has heard nothing. It is charged only if no process wants a
        CPU, so waiting in line on a busy machine is free.
        """
        before, self._processes = self._processes, list(_group(self._leader))
        used = sum(p.seconds for p in self._processes) - sum(p.seconds for p in before)
        # New processes excuse nothing: a relay of short-lived ones would never be charged.
        known = {self._leader, *(process.pid for process in before)}
        states = {state for p in self._processes if p.pid in known for state in _thread_states(p)}
        idle = 0 if "R" in states else waited / 20 if "D" in states else waited
        self.seconds += max(used, idle)
        self.leader_alive = any(p.pid == self._leader and p.state != "Z" for p in self._processes)
        return self._broken_limit()

    def _broken_limit(self) -> str | None:
        limits, pids = self._limits, [process.pid for process in self._processes]
        if sum(process.threads for process in self._processes) > limits.processes:
            return f"it started more than {limits.processes} processes or threads"
        if sum(max(0, _memory(pid) - self._inherited) for pid in pids) > limits.memory_mb * MB:
            return too_much_memory(limits)
        room = self._disk_allowed - sum(_deleted_files(pids).values())
        try:
            for size in _file_sizes(self._scratch):
                if (room := room - size) < 0:
                    break
        except OSError:
            return "it made a folder that is closed or nested too deeply"
        return too_much_disk(limits) if room < 0 else None


def _read(path: str) -> bytes:
    """Nothing, if the process has gone."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read(8192)
    except (FileNotFoundError, ProcessLookupError):
        return b""


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return []


def _stat_fields(folder: str) -> list[bytes]:
    """From the third field of proc_pid_stat(5) on. The second is a name that students can set."""
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _group(leader: int) -> Iterator[_Process]:
    for pid in map(int, filter(str.isdigit, _names("/proc"))):
        try:
            if os.getpgid(pid) == leader and (fields := _stat_fields(f"/proc/{pid}")):
                seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
                yield _Process(pid, fields[0].decode(), seconds, int(fields[17]))
        except (ProcessLookupError, PermissionError):
            continue


def _thread_states(process: _Process) -> list[str]:
    if process.threads == 1:
        return [process.state]
    tasks = f"/proc/{process.pid}/task"
    return [s.decode() for task in _names(tasks) for s in _stat_fields(f"{tasks}/{task}")[:1]]


def _memory(pid: int) -> int:
    """Resident bytes that no file backs."""
    rows = _read(f"/proc/{pid}/status").splitlines()
    counted = (b"RssAnon:", b"RssShmem:", b"VmSwap:")
    return 1024 * sum(int(row.split()[1]) for row in rows if row.startswith(counted))


def _file_sizes(scratch: Path) -> Iterator[int]:
    folders = [str(scratch)]
    while folders:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    yield max(_BLOCK, entry.stat(follow_symlinks=False).st_size)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)


def _deleted_files(pids: list[int]) -> dict[int, int]:
    """Sizes by inode. A temporary file has no name, but takes room while it is open."""
    sizes = {}
    for pid in pids:
        for descriptor in _names(f"/proc/{pid}/fd"):
            with suppress(OSError):
                found = os.stat(f"/proc/{pid}/fd/{descriptor}")  # noqa: PTH116
                if stat.S_ISREG(found.st_mode) and found.st_nlink == 0:
                    sizes[found.st_ino] = found.st_size
    return sizes
