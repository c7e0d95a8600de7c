"""Celery on Redis wakes the workers. A message holds nothing, so losing one loses nothing."""

import logging
import os
import socket
import time
import warnings
from typing import Any

from celery import Celery
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import Error, connection
from kombu.exceptions import OperationalError
from redis import RedisError

from graders.service.queue import unclaimed

_TASK, _QUEUE = "grade_next", "homework-grader"
_AHEAD = 200


def _app() -> Celery:
    app = Celery("grader", broker=settings.BROKER)
    app.conf.update(
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        # By default kombu waits for ever on a Redis whose machine has gone.
        broker_transport_options={"socket_timeout": 30, "socket_connect_timeout": 30},
        task_default_queue=_QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_cancel_long_running_tasks_on_connection_loss=True,  # Silences a notice of change.
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
    )
    return app


def dispatch() -> None:
    """Keep a task in the broker for each attempt that waits. An upload never waits for Redis."""
    app = _app()
    while True:
        try:
            with app.connection_for_write() as broker:
                _top_up(app, broker)
        except (Error, OperationalError, RedisError) as error:
            logging.warning("Work cannot be handed out just now: %s", error)
            connection.close()
            time.sleep(1)


def _top_up(app: Celery, broker: Any) -> None:
    while True:
        if waiting := unclaimed()[:_AHEAD].count():
            for _ in range(waiting - broker.default_channel.queue_declare(_QUEUE).message_count):
                app.send_task(_TASK, ignore_result=True, connection=broker)
        time.sleep(0.05)


def work() -> None:
    from graders.service.worker import Worker

    # Root is one of the sandbox's ways to confine a student, and no message is unpickled.
    warnings.filterwarnings("ignore", category=SecurityWarning)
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
