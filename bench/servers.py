"""The service on loopback, and its visitors. tests/service drives its servers with these too."""

import csv
import getpass
import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil
import requests

from bench.timing import ENVIRONMENT

PROGRAMS = os.pathsep.join(
    [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for(condition: Callable[[], object], limit: float = 90) -> None:
    end = time.monotonic() + limit
    while time.monotonic() < end:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.05)
    raise TimeoutError(f"Still false after {limit} s: {condition}")


def has_cluster() -> bool:
    return all(shutil.which(name, path=PROGRAMS) for name in ("initdb", "postgres", "redis-server"))


def roster(size: int) -> str:
    rows = (f"Test Student {n:05},s{n}@example.edu,{1000 + n}\n" for n in range(size))
    return "Name,Email,Student ID\n" + "".join(rows)


class Process:
    """A program that can be killed and started again, and is ended with its `with` block."""

    def __init__(self, *command: object, stop: int = signal.SIGTERM, **options: Any) -> None:
        self._start = partial(
            subprocess.Popen, list(map(str, command)), stdout=subprocess.DEVNULL, **options
        )
        self._stop, self.running = stop, self._start()

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.running.send_signal(self._stop)
        self.running.wait(30)

    def crash(self) -> None:
        self.running.kill()
        self.running.wait()
        time.sleep(1)
        self.running = self._start()

    def crash_a_worker(self) -> None:
        """Workers are the children that run at a lower priority."""
        parent = psutil.Process(self.running.pid)
        wait_for(lambda: any(child.nice() > parent.nice() for child in parent.children()))
        max(parent.children(), key=lambda child: child.nice()).kill()


@contextmanager
def private_postgres() -> Iterator[str]:
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    initdb, server, ready = (
        shutil.which(n, path=PROGRAMS) for n in ("initdb", "postgres", "pg_isready")
    )
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, user or getpass.getuser())
        own: dict[str, Any] = {"user": user, "cwd": folder, "stderr": subprocess.DEVNULL}
        create = [str(initdb), "--no-sync", "-E", "UTF8", "-A", "trust", "-U", "grader", "data"]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **own)
        where = ["-h", "127.0.0.1", "-p", str(free_port())]
        with Process(server, "-D", "data", "-k", "", *where, stop=signal.SIGINT, **own):
            wait_for(lambda: subprocess.call([str(ready), "-q", *where]) == 0)
            yield f"postgresql://grader@127.0.0.1:{where[-1]}/postgres"


class Visitor(requests.Session):
    def __init__(self, link: str) -> None:
        super().__init__()
        self.trust_env, self.url = False, link.partition("/sign-in")[0]
        self.headers["Connection"] = "close"
        self.open(link)
        self.send_form(link)

    @property
    def token(self) -> str:
        return next(str(value) for name, value in self.cookies.items() if name.startswith("csrf"))

    def open(self, path: str) -> requests.Response:
        response = self.get(self.url + path.removeprefix(self.url), timeout=60)
        response.raise_for_status()
        return response

    def send_form(self, path: str, files: Any = None, **fields: object) -> requests.Response:
        data = {"csrfmiddlewaretoken": self.token} | {k: str(v) for k, v in fields.items()}
        target = self.url + path.removeprefix(self.url)
        response = self.post(target, data, files=files, allow_redirects=False, timeout=60)
        response.raise_for_status()
        return response

    def hand_in(self, name: str, text: str) -> int:
        sent = self.send_form(f"/assignments/{name}/submit/", {"files": ("hw.ipynb", text)})
        return int(sent.headers["Location"].split("/")[2])

    def watch(self, receipt: int) -> str:
        """As the page's script does."""
        end, pause = time.monotonic() + 180, 0.1
        self.open(f"/receipts/{receipt}/")
        while time.monotonic() < end:
            time.sleep(pause)
            with suppress(requests.RequestException):
                if not self.open(f"/receipts/{receipt}/state/").json()["waiting"]:
                    return self.open(f"/receipts/{receipt}/").text
            pause = min(pause * 1.3, 5)
        raise TimeoutError(f"Receipt {receipt} was never graded.")


class Site(ExitStack):
    """`grader serve`. In a cluster its workers are given neither its course nor its data."""

    def __init__(
        self, course: Path, work: Path, cluster: bool = False, workers: int | None = None
    ) -> None:
        super().__init__()
        self.course, self.work, self._cluster, self._workers = course, work, cluster, workers
        self.environment = {k: v for k, v in ENVIRONMENT.items() if not k.startswith("GRADER_")}

    def use_postgres(self) -> None:
        self.environment["GRADER_DATABASE_URL"] = self.enter_context(private_postgres())

    def start(self) -> "Site":
        if self._cluster:
            port = free_port()
            self.use_postgres()
            self.environment["GRADER_BROKER_URL"] = f"redis://127.0.0.1:{port}/0"
            options = ("--bind", "127.0.0.1", "--port", port, "--save", "")
            self.redis = self.enter_context(Process("redis-server", *options, cwd=self.work))
        port, count = (
            free_port(),
            [] if self._workers is None else ["--workers", str(self._workers)],
        )
        own = ["--workers", "0"] if self._cluster else count
        self.server = self.graders = self._run("serve", "--port", port, *own, cwd=self.course)
        self.url = f"http://127.0.0.1:{port}"
        with requests.Session() as probe:
            probe.trust_env = False
            wait_for(lambda: probe.get(f"{self.url}/sign-in/", timeout=60).ok)
        if self._cluster:
            (elsewhere := self.work / "elsewhere").mkdir()
            self.graders = self._run("worker", *count, cwd=elsewhere)
        return self

    def _run(self, *words: object, cwd: Path) -> Process:
        command = (sys.executable, "-m", "graders", *words)
        return self.enter_context(Process(*command, cwd=cwd, env=self.environment))

    def command(self, *words: object) -> str:
        command = [sys.executable, "-m", "graders", *map(str, words)]
        return subprocess.check_output(command, cwd=self.course, env=self.environment, text=True)

    def open_class(self, name: str, size: int) -> list[str]:
        """Enrol a class and open an assignment, as staff would. Returns the students' links."""
        self.staff = Visitor(self.command("sign-in-link").strip())
        self.staff.send_form("/staff/people/", {"file": ("roster.csv", roster(size))})
        self.open_assignment(name)
        links = self.staff.send_form("/staff/people/links.csv").content.decode("utf-8-sig")
        return [row["link"] for row in csv.DictReader(io.StringIO(links))]

    def open_assignment(self, name: str) -> None:
        self.staff.send_form(
            f"/staff/assignments/{name}/settings/",
            **{"opens": "2020-01-01T00:00", "feedback": "full", "counts": "best"},
            attempts_a_day=100,
        )

    def attempts(self) -> dict[int, dict[str, Any]]:
        """As a backup holds them."""
        self.command("backup", self.work / "backup.zip")
        with zipfile.ZipFile(self.work / "backup.zip") as archive:
            rows = map(json.loads, archive.open("site.jsonl"))
            return {row["pk"]: row["fields"] for row in rows if row["model"] == "service.attempt"}
