"""The service over loopback: a deadline rush, the same with kills, idle latency and a large class.

tests/service drives its servers with `Site` too.
"""

import csv
import getpass
import io
import json
import math
import multiprocessing
import os
import random
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta, timezone
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import requests

from bench import headline
from bench.timing import ENVIRONMENT, report, seconds

STUDENTS, RUSH_SECONDS = 500, 60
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

    def open(self, path: str) -> requests.Response:
        response = self.get(self.url + path.removeprefix(self.url), timeout=60)
        response.raise_for_status()
        return response

    def send_form(self, path: str, files: Any = None, **fields: object) -> requests.Response:
        data = {"csrfmiddlewaretoken": self.cookies["csrftoken"]} | {
            k: str(v) for k, v in fields.items()
        }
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

    def __init__(self, course: Path, work: Path, cluster: bool = False, workers: int = 0) -> None:
        super().__init__()
        self.course, self.work, self._cluster, self._workers = course, work, cluster, workers
        self.environment = {k: v for k, v in ENVIRONMENT.items() if not k.startswith("GRADER_")}

    def start(self) -> "Site":
        if self._cluster:
            port = free_port()
            self.environment["GRADER_DATABASE_URL"] = self.enter_context(private_postgres())
            self.environment["GRADER_BROKER_URL"] = f"redis://127.0.0.1:{port}/0"
            options = ("--bind", "127.0.0.1", "--port", port, "--save", "")
            self.redis = self.enter_context(Process("redis-server", *options, cwd=self.work))
        port, count = free_port(), ["--workers", str(self._workers)] if self._workers else []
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
        rows = (f"Test Student {n:05},s{n}@example.edu,{1000 + n}\n" for n in range(size))
        roster = "Name,Email,Student ID\n" + "".join(rows)
        self.staff.send_form("/staff/people/", {"file": ("roster.csv", roster)})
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


class Upload(NamedTuple):
    receipt: int
    failures: int
    sent: float
    acknowledged: float
    seen: float


def _upload(student: Visitor, name: str, text: str, at: float = 0) -> Upload:
    """A student whose upload fails sends it again."""
    time.sleep(max(0, at - time.monotonic()))
    for failures in range(120):  # noqa: B007
        with suppress(requests.RequestException):
            sent = time.monotonic()
            receipt, acknowledged = student.hand_in(name, text), time.monotonic()
            break
        time.sleep(0.5)
    else:
        raise TimeoutError(f"An upload failed {failures + 1} times.")
    wait_for(lambda: student.watch(receipt))
    return Upload(receipt, failures, sent, acknowledged, time.monotonic())


def rush(
    students: Sequence[Visitor],
    name: str,
    texts: Sequence[str],
    span: float,
    crashes: Sequence[Callable[[], None]],
) -> list[Upload]:
    """Students arrive at random over `span` seconds, and the crashes are spread evenly over it."""
    start, rng = time.monotonic(), random.Random(0)
    with ThreadPoolExecutor(len(students)) as pool:
        uploads = [
            pool.submit(_upload, student, name, text, start + rng.uniform(0, span))
            for student, text in zip(students, texts, strict=True)
        ]
        for number, crash in enumerate(crashes, start=1):
            time.sleep(max(0, start + span * number / (len(crashes) + 1) - time.monotonic()))
            crash()
        return [upload.result() for upload in uploads]


def _rush(course: Path, work: Path, cluster: bool, kills: bool) -> None:
    label = "PostgreSQL and Redis" if cluster else "SQLite"
    if cluster and not has_cluster():
        return report(label, "not installed")
    shutil.rmtree(course / "site-data", ignore_errors=True)
    with Site(course, work, cluster) as site:
        students = [Visitor(link) for link in site.start().open_class("headline", STUDENTS)]
        _upload(site.staff, "headline", headline.notebook(1))
        crashes = [site.server.crash, site.graders.crash_a_worker] if kills else []
        crashes += [site.redis.crash] if kills and cluster else []
        texts = [headline.notebook(at) for at in range(STUDENTS)]
        uploads, rows = rush(students, "headline", texts, RUSH_SECONDS, crashes), site.attempts()
    found = [(rows[u.receipt]["times_recorded"], rows[u.receipt]["score"]) for u in uploads]
    if found != [(1, headline.expected_score(at)) for at in range(STUDENTS)]:
        raise SystemExit(f"A receipt has not exactly one grade, the right one: {found}")
    waits = sorted(upload.acknowledged - upload.sent for upload in uploads)
    tail = max(u.seen for u in uploads) - max(u.acknowledged for u in uploads)
    report(f"{label}: receipts with one right grade", f"{len(found)} of {STUDENTS}")
    report("  uploads that failed, and were sent again", f"{sum(u.failures > 0 for u in uploads)}")
    report("  receipt, 95th percentile", f"{waits[math.ceil(0.95 * STUDENTS) - 1] * 1000:.0f} ms")
    return report("  last upload to last feedback", f"{tail:.1f} s")


def _both(course: Path, work: Path, kills: bool) -> None:
    for cluster in (False, True):
        _rush(course, work, cluster, kills)


def idle(course: Path, work: Path) -> None:
    with Site(course, work) as site:
        student = Visitor(site.start().open_class("headline", 1)[0])
        time.sleep(15)  # The workers warm up.
        uploads = [_upload(student, "headline", headline.notebook(at)) for at in range(20)]
    waits = [upload.seen - upload.sent for upload in uploads]
    figures = f"{statistics.median(waits):.2f} s; {max(waits):.2f} s"
    report("upload to feedback: median; slowest of 20", figures)


def _multiply(course: Path, names: Sequence[str]) -> None:
    """Copy each assignment's graded attempt to five a student, a tenth late, and mark them."""
    from graders import service

    os.environ["GRADER_COURSE"] = str(course)
    service.start()
    from graders.grading.result import Result
    from graders.policy import answer_version
    from graders.service.models import Attempt, Mark, Outcome
    from graders.service.people import students

    for week, name in enumerate(names):
        model, rng = Outcome.objects.get(attempt__offering__name=name), random.Random(week)
        due = datetime(2021, 1, 1 + week, tzinfo=timezone.utc)
        same = {"offering": model.attempt.offering, "status": "graded", "queued": None, "size": 1}
        copies = Attempt.objects.bulk_create(
            Attempt(
                **same,
                member=member,
                score=rng.randrange(40),
                at=due + timedelta(rng.uniform(-9, 1)),
            )
            for member in students()
            for _ in range(5)
        )
        Outcome.objects.bulk_create((Outcome(attempt=a, json=model.json) for a in copies), 500)
        result = Result.model_validate_json(model.json)
        Mark.objects.bulk_create(
            Mark(
                offering=same["offering"],
                member=member,
                problem=problem,
                points=[1],
                version=version,
            )
            for problem, version in ((n, answer_version(result, n)) for n in result.problems)
            if result.problems[problem].rubric
            for member in students()
        )


def large_class(course: Path, work: Path) -> None:
    """2,000 students with 50,000 attempts at the five assignments, marked. Medians of three."""
    from graders.course.assignment import load_assignment
    from graders.course.course import Course
    from graders.course.release import current_release
    from graders.publish.handout import handout
    from graders.publish.worked import worked_answers

    names = ("least-squares", "matrix-calculus", "ols-lab", "prediction", "ridge")
    with (course / "grader.yml").open("a") as settings:
        settings.write("late: {zone: UTC, slip_days: 2, percent_per_day: 10}\n")
    for week, name in enumerate(names):
        with (course / "assignments" / f"{name}.yaml").open("a") as assignment:
            assignment.write(f"\ndue: 2021-01-0{1 + week} 00:00\n")
    with Site(course, work, workers=1) as site:
        site.start().open_class(names[0], 2000)
        for name in names:
            site.open_assignment(name)
            release = current_release(load_assignment(Course.load(course), name))
            _upload(site.staff, name, handout(release, worked_answers(release), "1"))
        filler = multiprocessing.get_context("fork").Process(target=_multiply, args=(course, names))
        filler.start()
        filler.join()
        if filler.exitcode:
            raise SystemExit("The class could not be filled.")
        ridge = ("", "report/", "students/2/", "mark/what_follows/2/", "grades.csv")
        pages = ("", "people/", "log/", *(f"assignments/ridge/{page}" for page in ridge))
        for page in (*pages, "gradebook.csv"):
            times = [seconds(partial(site.staff.open, f"/staff/{page}")) for _ in range(3)]
            report(f"/staff/{page}", f"{statistics.median(times):.2f} s")


SECTIONS: dict[str, Callable[[Path, Path], None]] = {
    "rush": partial(_both, kills=False),
    "rush-with-kills": partial(_both, kills=True),
    "idle": idle,
    "large-class": large_class,
}
