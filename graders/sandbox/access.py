"""Which files students may read, and whether this machine can keep them from the rest."""

import ctypes.util
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from ..errors import GraderError
from . import landlock

PACKAGE = Path(__file__).resolve().parents[1]

_PREFIXES = ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)
_INSTALLED = ("bin", "sbin", "lib", "lib64", "libexec", "share", "pyvenv.cfg")
_SYSTEM = (
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types"),
    *("/etc/os-release", "/etc/passwd", "/dev/random", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
    *("/etc/R/ldpaths", "/etc/R/Renviron", "/var/cache/fontconfig"),
)
_NEEDED_TO_LEND_UIDS = 0b1_1110_0011  # SETPCAP, SETUID, SETGID, KILL, DAC_OVERRIDE and CHOWN.
_USE_CONTAINER = "Grade in a container instead: add --container."


class ConfinementError(GraderError):
    """Student code cannot be confined here, so none is run."""


def confinement_available() -> bool:
    return _obstacle() is None


def require_confinement() -> None:
    if obstacle := _obstacle():
        raise ConfinementError(f"Student code cannot be confined: {obstacle}. {_USE_CONTAINER}")


def _obstacle() -> str | None:
    if sys.platform != "linux":
        return "that needs Linux"
    if not ctypes.util.find_library("seccomp"):
        return "libseccomp is missing (Debian and Ubuntu call it libseccomp2)"
    if landlock.version():
        return None
    if not spare_uids():
        return "this kernel has no Landlock (Linux 5.13 or later), and only root can do without"
    if closed := [path for path in _python_folders() if not _open_to_others(path)]:
        return f"this kernel has no Landlock, so Python must be readable by all; {closed[0]} is not"
    return None


def require_closed(secrets: Iterable[Path]) -> None:
    """Without Landlock, only their permissions keep a student's uid from the secrets."""
    if not landlock.version() and (exposed := next(filter(_open_to_others, secrets), None)):
        raise ConfinementError(
            f"Students could read {exposed}: this kernel has no Landlock, and the path is open to "
            f"other users. Close it with `chmod o-rwx`. Or: {_USE_CONTAINER}"
        )


def _open_to_others(path: Path) -> bool:
    return (
        path.exists()
        and bool(path.stat().st_mode & stat.S_IRWXO)
        and all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)
    )


def own_status(field: str) -> str:
    return Path("/proc/self/status").read_text().partition(f"\n{field}:")[2].split(None, 1)[0]


def spare_uids() -> range:
    """The uids that root may lend to students: the upper half of those its namespace maps."""
    if os.geteuid() != 0 or ~int(own_status("CapEff"), 16) & _NEEDED_TO_LEND_UIDS:
        return range(0)
    rows = [row.split() for row in Path("/proc/self/uid_map").read_text().splitlines()]
    count, first = max((min(int(count), 2**31), int(first)) for first, _, count in rows)
    return range(first + count // 2, first + count - 2)


def _python_folders() -> list[Path]:
    """Not all of `sys.path`: an editable install puts the course, and its git history, there."""
    libraries = [path for path in map(Path, sys.path) if path.name.endswith("-packages")]
    folders = [Path(os.__file__).parent, *libraries, PACKAGE / "sandbox", PACKAGE / "portable"]
    return [folder.resolve() for folder in folders if folder.exists()]


def bundled_courses() -> list[Path]:
    """A wheel carries a course with its solutions, and it may be installed more than once."""
    pattern = "lib/python*/*-packages/graders/bundled"
    return [PACKAGE / "bundled", *(path for top in _PREFIXES for path in Path(top).glob(pattern))]


def package_paths(name: str) -> list[Path]:
    spec = find_spec(name.partition(".")[0]) if name.partition(".")[0].isidentifier() else None
    if spec is None:
        raise GraderError(
            f"Students may import `{name}`, but it is not installed. Install it beside the "
            "grader, or take it out of `packages` in grader.yml."
        )
    files = [spec.origin] if spec.origin and spec.has_location else []
    return [Path(path) for path in spec.submodule_search_locations or files]


def readable_paths(packages: Sequence[str], secrets: Sequence[Path]) -> dict[Path, int]:
    """Landlock rights over Python and the system's programs, with the secrets cut out."""
    wanted = [Path(prefix, part) for prefix in _PREFIXES for part in _INSTALLED]
    wanted += [*map(Path, _SYSTEM), *_python_folders()]
    wanted += [path for name in packages for path in package_paths(name)]
    roots = {path.resolve() for path in wanted if os.access(path, os.F_OK)}
    # Importing lists a folder, even one that holds a secret somewhere below.
    listed = dict.fromkeys(_python_folders(), landlock.READ_DIR)
    return listed | {path: landlock.READ for root in roots for path in _around(root, secrets)}


def _around(path: Path, secrets: Sequence[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder with a secret inside is allowed piece by piece."""
    if path in secrets:
        return
    if not any(path in secret.parents for secret in secrets):
        yield path
    elif path.is_dir():
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _around(child, secrets)
