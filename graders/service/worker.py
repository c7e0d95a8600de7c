"""A grading process. It keeps its warm parent and its judges from one attempt to the next."""

import logging
import shutil
import tempfile
import time
from contextlib import ExitStack, suppress

from django.conf import settings
from django.db import Error, connection

from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.errors import GraderError
from graders.grading.judge import Judge
from graders.grading.result import Result
from graders.intake.limits import MB
from graders.policy import grade_of
from graders.sandbox import Program, Sandbox
from graders.service.models import Attempt, Offering
from graders.service.queue import claim, holding, record
from graders.service.snapshots import outline_of, unpacked
from graders.service.uploads import upload_of

_MOST_TRIES = 5
_ROOM = 200 * MB
_PRELOAD = (
    *("matplotlib.pyplot", "scipy.linalg", "scipy.stats", "seaborn", "sklearn.linear_model"),
    *("sklearn.model_selection", "statsmodels.api", "statsmodels.formula.api"),
)


class Worker(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._sandboxes: dict[tuple[str, ...], Sandbox] = {}
        self._judges: dict[str, tuple[str, Judge]] = {}
        self._warmed: set[tuple[str, str]] = set()

    def step(self) -> bool:
        """Grade the next attempt, if there is one. An idle worker gets ready for later ones."""
        try:
            _require_room()
            if attempt := claim():
                with holding(attempt):
                    result = self._result(attempt)
                    score = grade_of(outline_of(attempt.offering), result).result.total
                    record(attempt, result, score or 0)
                return True
            self._warm_one()
        except (Error, OSError) as error:
            logging.warning("Grading waits: %s", error)
            connection.close()
            time.sleep(1)
        return False

    def _result(self, attempt: Attempt) -> Result:
        upload, offering = upload_of(attempt), attempt.offering
        try:
            if attempt.tries > _MOST_TRIES:
                raise GraderError(f"{_MOST_TRIES} workers stopped while grading this. Regrade it.")
            judge = self._judge(offering.name, offering.snapshot_id)
            result = judge.grade(upload.origin, upload.read).result
            if result.status == "error" and not _is_running(judge.sandbox):
                self.close()
                self._sandboxes, self._judges = {}, {}
                judge = self._judge(offering.name, offering.snapshot_id)
                result = judge.grade(upload.origin, upload.read).result
        except GraderError as error:
            reason = str(error)
            return Result(
                assignment=offering.name, origin=upload.origin, status="error", reason=reason
            )
        return result

    def _judge(self, name: str, digest: str) -> Judge:
        if name not in self._judges or self._judges[name][0] != digest:
            course = unpacked(digest)
            sandbox = self._sandbox(course)
            judge = Judge(load_assignment(course, name), sandbox)
            judge.prepare()
            self._judges[name] = digest, judge
        return self._judges[name][1]

    def _sandbox(self, course: Course) -> Sandbox:
        packages = course.settings.packages
        if packages not in self._sandboxes:
            # The data folder holds the database, the secret key and every copy of the course.
            secrets = [settings.DATA, *Course(settings.COURSE, course.settings).secrets]
            self._sandboxes[packages] = self.enter_context(Sandbox(packages, secrets, _PRELOAD))
        return self._sandboxes[packages]

    def _warm_one(self) -> None:
        running = set(Offering.objects.filter(published=False).values_list("name", "snapshot"))
        if cold := min(running - self._warmed, default=None):
            self._warmed.add(cold)
            with suppress(GraderError):  # It is reported with each attempt that it touches.
                self._judge(*cold)


def _require_room() -> None:
    """On a full disk, a right notebook that saves a file would fail."""
    for folder in (tempfile.gettempdir(), settings.DATA):
        if shutil.disk_usage(folder).free < _ROOM:
            raise OSError(f"{folder} has less than {_ROOM // MB} MB free")


def _is_running(sandbox: Sandbox) -> bool:
    with suppress(GraderError, OSError), sandbox.run(Program(cells=(), names=(), data={})):
        return True
    return False


def work() -> None:
    with Worker() as worker:
        while True:
            if not worker.step():
                time.sleep(0.1)
