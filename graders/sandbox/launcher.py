"""The judge's handle on the warm parent."""

import json
import math
import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from ..errors import GraderError
from . import access
from .process import StudentProcess
from .program import Program
from .r.installation import require_ggplot, require_r
from .student import Student

_START = (
    "import sys; sys.path[0] = sys.argv.pop(); import graders; del sys.path[0];"
    "from graders.sandbox.warm import main; main()"
)
_NEVER_PRELOADED = ("_", "conftest", "distutils", "example", "sandbox", "setup", "test")
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")


class Sandbox:
    """Runs notebooks, for any of the judge's threads and forked processes, until it is closed.

    Limits count CPU seconds. A host that counts by the clock gives a `deadline`, by
    `time.monotonic`: slow parts are then stopped early, so that the rest can still be judged.
    """

    def __init__(
        self,
        packages: Sequence[str],
        secrets: Sequence[Path],
        preload: Sequence[str] = (),
        deadline: float = math.inf,
    ) -> None:
        access.require_confinement()
        self._secrets = [path.resolve() for path in (*secrets, *access.bundled_courses())]
        access.require_closed(self._secrets)
        for name in packages:
            access.package_paths(name)
        self._owner, self._deadline = os.getpid(), deadline
        try:
            self._start(packages, [name for name in preload if _is_public_in(packages, name)])
        except OSError as error:
            raise GraderError(f"The sandbox could not start: {error}.") from error

    def _start(self, packages: Sequence[str], preload: Sequence[str]) -> None:
        self._root = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        self._root.chmod(0o711)
        self._control, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        settings = {
            "control": far_end.fileno(),
            "judge": self._owner,
            "packages": list(packages),
            "preload": sorted(set(preload)),
            "secrets": list(map(str, self._secrets)),
            "cache": str(Path(cache, "homework-grader").absolute()),
        }
        (self._root / "settings.json").touch(0o600)
        (self._root / "settings.json").write_text(json.dumps(settings))
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        with far_end:
            # In a session of its own it survives whatever ends the judge, and can clear up.
            self._parent = subprocess.Popen(
                [sys.executable, "-c", _START, access.PACKAGE.parent],
                cwd=self._root,
                env=_environment(self._root),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        if os.getpid() == self._owner:
            self._control.shutdown(socket.SHUT_RDWR)
            self._parent.wait()
            shutil.rmtree(self._root, ignore_errors=True)  # In case the warm parent was killed.
        self._control.close()
        self._log.close()

    @contextmanager
    def run(self, program: Program) -> Iterator[Student]:
        """Run the notebook, and keep its process for questions."""
        access.require_closed(self._secrets)
        if program.language == "r":
            require_r(_environment(self._root))
        launch = partial(StudentProcess, self._control, program, self._lost)
        with closing(Student(program, launch, self._deadline)) as student:
            student.load()
            if program.language == "r":
                require_ggplot(program, student, _environment(self._root))
            yield student

    def _lost(self) -> GraderError:
        log = os.pread(self._log.fileno(), 2**16, 0).decode(errors="replace").strip()
        return GraderError(f"The sandbox's warm parent has stopped. Grade again. {log[-1500:]}")


def _is_public_in(packages: Sequence[str], module: str) -> bool:
    """Importing `numpy.f2py.__main__`, or a package's tests, would run a program unconfined."""
    return any(f"{module}.".startswith(f"{package}.") for package in packages) and all(
        part.isidentifier() and not part.startswith(_NEVER_PRELOADED) for part in module.split(".")
    )


def _environment(root: Path) -> dict[str, str]:
    """Built from nothing, because the judge's own can hold credentials."""
    python_path = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return {
        **{name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
        **{f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD},
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "HOME": str(root),
        "TMPDIR": str(root),
        "USER": "student",
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in python_path),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONBREAKPOINT": "0",
        "MPLBACKEND": "agg",
        "JOBLIB_MULTIPROCESSING": "0",
        "PIP_NO_INDEX": "1",
    }
