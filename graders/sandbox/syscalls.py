"""The system calls that students are denied: whatever Landlock or a uid would leave open."""

import ctypes
import errno
import fcntl
import os
import signal
import socket
import struct
import tempfile
from contextlib import suppress

import pyseccomp as seccomp

from .landlock import call_libc

_REFUSED = (
    # The network, and other programs' sockets.
    "socket connect bind sendmsg sendmmsg "
    # Leaving the process group, which is how all of a student's processes are found and ended.
    "setsid setpgid unshare setns "
    # Reaching into other processes.
    "ptrace process_vm_readv process_vm_writev kcmp perf_event_open tkill rt_sigqueueinfo "
    "rt_tgsigqueueinfo setpriority ioprio_set sched_setaffinity sched_setattr sched_setparam "
    "sched_setscheduler migrate_pages move_pages "
    # Things that outlive a process, or hold memory where it is not counted.
    "shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open "
    "mq_unlink add_key keyctl request_key memfd_create "
    # Ways to files that Landlock does not watch, or not in every version.
    "open_by_handle_at truncate inotify_add_watch fanotify_init "
    "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr "
    "bpf userfaultfd syslog timer_create"
)
# Copying a file sets these, so they seem to succeed.
_IGNORED = "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat"
# Calls since Linux 5.1 (io_uring, openat2, clone3, ...) are numbered alike on every processor,
# and programs fall back when they are missing. close_range and faccessat2 stay.
_RECENT = set(range(424, 512)) - {436, 439}

_WORD = 0xFFFFFFFF
_CLONE_PARENT, _CLONE_NEWUSER = 0x8000, 0x10000000
_F_SETOWN_EX, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _FILTER_MODE = 15, 4, 22, 2
_FIOSETOWN, _SIOCSPGRP = 0x8901, 0x8902
_FS_IOC_SETFLAGS, _FS_IOC_FSSETXATTR = 0x40086602, 0x401C5820
_BINARY_TREE = 2
# A call is refused when (its argument at this position) & mask == value.
_REFUSED_WHEN = (
    *(("clone", 0, flag, flag) for flag in (_CLONE_PARENT, _CLONE_NEWUSER)),
    *(("socketpair", 1, 0xF, kind) for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW)),
    # These have the kernel signal a process of the caller's choice.
    *(("fcntl", 1, _WORD, code) for code in (fcntl.F_SETOWN, _F_SETOWN_EX, fcntl.F_SETLEASE)),
    *(("ioctl", 1, _WORD, code) for code in (_FIOSETOWN, _SIOCSPGRP)),
    *(("ioctl", 1, _WORD, code) for code in (_FS_IOC_SETFLAGS, _FS_IOC_FSSETXATTR)),
    # Before its third version, Landlock lets a file that is opened for reading be emptied.
    *(
        (name, position, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
        for name, position in (("open", 1), ("openat", 2))
        for mode in (os.O_RDONLY, os.O_ACCMODE)
    ),
    # The judge pauses students between requests, and looks at their open files.
    ("kill", 1, _WORD, signal.SIGCONT),
    ("prctl", 0, _WORD, _PR_SET_DUMPABLE),
)
_REFUSE = seccomp.ERRNO(errno.EPERM)


def common_filter() -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in _REFUSED.split():
        rules.add_rule(_REFUSE, name)
    for name in _IGNORED.split():
        rules.add_rule(seccomp.ERRNO(0), name)
    for number in _RECENT:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), number)
    for name, position, mask, value in _REFUSED_WHEN:
        rules.add_rule(_REFUSE, name, seccomp.Arg(position, seccomp.MASKED_EQ, mask, value))
    rules.add_rule(_REFUSE, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))
    # It can reserve space past the limit on a file's size.
    rules.add_rule(seccomp.ERRNO(errno.EOPNOTSUPP), "fallocate")
    with suppress(OSError):  # A tree of rules loads three times as fast. It needs libseccomp 2.5.
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, _BINARY_TREE)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def load(program: bytes) -> None:
    address = ctypes.cast(ctypes.c_char_p(program), ctypes.c_void_p).value
    call_libc("prctl", _PR_SET_SECCOMP, _FILTER_MODE, struct.pack("HP", len(program) // 8, address))


def signal_only_self() -> None:
    """For where neither a uid nor Landlock stands between a student and the judge."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in ("kill", "tgkill"):
        rules.add_rule(_REFUSE, name, seccomp.Arg(0, seccomp.NE, os.getpid()))
    rules.load()
