"""From upload to feedback: on an idle server, in a deadline rush, and in one with kills."""

import math
import random
import shutil
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import requests

from bench import headline
from bench.servers import Site, Visitor, has_cluster, wait_for
from bench.timing import report

STUDENTS, RUSH_SECONDS = 500, 60


class Upload(NamedTuple):
    receipt: int
    failures: int
    sent: float
    acknowledged: float
    seen: float


def upload(student: Visitor, name: str, text: str, at: float = 0) -> Upload:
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
            pool.submit(upload, student, name, text, start + rng.uniform(0, span))
            for student, text in zip(students, texts, strict=True)
        ]
        for number, crash in enumerate(crashes, start=1):
            time.sleep(max(0, start + span * number / (len(crashes) + 1) - time.monotonic()))
            crash()
        return [each.result() for each in uploads]


def _rush(course: Path, work: Path, cluster: bool, kills: bool) -> None:
    label = "PostgreSQL and Redis" if cluster else "SQLite"
    if cluster and not has_cluster():
        return report(label, "not installed")
    shutil.rmtree(course / "site-data", ignore_errors=True)
    with Site(course, work, cluster) as site:
        students = [Visitor(link) for link in site.start().open_class("headline", STUDENTS)]
        upload(site.staff, "headline", headline.notebook(1))
        crashes = [site.server.crash, site.graders.crash_a_worker] if kills else []
        crashes += [site.redis.crash] if kills and cluster else []
        texts = [headline.notebook(at) for at in range(STUDENTS)]
        uploads, rows = rush(students, "headline", texts, RUSH_SECONDS, crashes), site.attempts()
    found = [(rows[u.receipt]["times_recorded"], rows[u.receipt]["score"]) for u in uploads]
    if found != [(1, headline.expected_score(at)) for at in range(STUDENTS)]:
        raise SystemExit(f"A receipt has not exactly one grade, the right one: {found}")
    waits = sorted(u.acknowledged - u.sent for u in uploads)
    tail = max(u.seen for u in uploads) - max(u.acknowledged for u in uploads)
    report(f"{label}: receipts with one right grade", f"{len(found)} of {STUDENTS}")
    report("  uploads that failed, and were sent again", f"{sum(u.failures > 0 for u in uploads)}")
    report("  receipt, 95th percentile", f"{waits[math.ceil(0.95 * STUDENTS) - 1] * 1000:.0f} ms")
    return report("  last upload to last feedback", f"{tail:.1f} s")


def calm(course: Path, work: Path) -> None:
    _rush(course, work, cluster=False, kills=False)


def with_kills(course: Path, work: Path) -> None:
    for cluster in (False, True):
        _rush(course, work, cluster, kills=True)


def idle(course: Path, work: Path) -> None:
    with Site(course, work) as site:
        student = Visitor(site.start().open_class("headline", 1)[0])
        time.sleep(15)  # The workers warm up.
        uploads = [upload(student, "headline", headline.notebook(at)) for at in range(20)]
    waits = [u.seen - u.sent for u in uploads]
    figures = f"{statistics.median(waits):.2f} s; {max(waits):.2f} s"
    report("upload to feedback: median; slowest of 20", figures)
