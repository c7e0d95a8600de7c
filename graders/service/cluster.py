"""Celery on Redis wakes the workers. A message holds nothing, so losing one loses nothing."""

import logging
import os
import socket
import time

from celery import Celery
from django.conf import settings
from django.db import Error, connection
from kombu.exceptions import OperationalError

from graders.service.queue import unclaimed

_TASK = "grade_next"
_SEND_AGAIN = 5  # Seconds.
_AHEAD = 200


def _app() -> Celery:
    app = Celery("grader", broker=settings.BROKER)
    app.conf.update(
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        task_default_queue="homework-grader",
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
    )
    return app


def dispatch() -> None:
    """Send a task for each attempt that waits. Uploads therefore never wait for the broker."""
    app = _app()
    sent: dict[int, float] = {}
    while True:
        now = time.monotonic()
        sent = {pk: at for pk, at in sent.items() if now - at < _SEND_AGAIN}
        try:
            for pk in set(unclaimed().values_list("pk", flat=True)[:_AHEAD]) - sent.keys():
                app.send_task(_TASK, ignore_result=True)
                sent[pk] = now
        except (Error, OperationalError) as error:
            logging.warning("Work cannot be handed out just now: %s", error)
            connection.close()
            time.sleep(1)
        time.sleep(0.05)


def work() -> None:
    from graders.service.worker import Worker

    app = _app()
    with Worker() as worker:

        @app.task(name=_TASK)
        def grade_next() -> None:
            worker.step()

        worker.step()
        # The solo pool runs tasks in this process, beside its warm parent.
        name = f"grader{os.getpid()}@{socket.gethostname()}"
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", "--pool=solo", f"--hostname={name}", *alone])
