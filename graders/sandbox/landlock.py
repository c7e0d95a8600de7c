"""The three Landlock system calls. See landlock(7)."""

import ctypes
import os
import stat
import struct
from collections.abc import Mapping
from functools import cache
from pathlib import Path

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14
READ = EXECUTE | READ_FILE | READ_DIR
EVERYTHING = (1 << 15) - 1
SCOPES_SIGNALS = 6  # The first version that does.

_FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_SOCKETS_AND_SIGNALS = 3


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def call_libc(name: str, *arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(item) if isinstance(item, int) else item for item in arguments)
    result: int = getattr(_libc(), name)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


def version() -> int:
    """0 where the kernel has no Landlock, or a container's profile hides it."""
    try:
        return call_libc("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


def ruleset(rights: Mapping[Path, int]) -> int:
    """A descriptor for rules that allow only the given rights beneath each path."""
    abi = version()
    known = EVERYTHING >> max(0, 3 - abi)  # Versions 2 and 3 each added one right.
    handled = struct.pack("QQQ", known, 0, _SOCKETS_AND_SIGNALS if abi >= SCOPES_SIGNALS else 0)
    rules = call_libc("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for path, allowed in rights.items():
        try:
            target = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            continue
        possible = known if stat.S_ISDIR(os.fstat(target).st_mode) else known & _FILE_RIGHTS
        rule = struct.pack("=Qi", allowed & possible, target)
        call_libc("syscall", _ADD_RULE, rules, _PATH_BENEATH, rule, 0)
        os.close(target)
    return rules


def restrict(rules: int) -> None:
    """Bind this process and its children by the rules, on top of any that bind it already."""
    call_libc("syscall", _RESTRICT_SELF, rules, 0)
    os.close(rules)
