"""Run the web server and the workers, and start again whichever of them stops."""

import gc
import io
import logging
import multiprocessing
import os
import resource
import signal
import socket
import sys
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import IO, Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from django.urls import reverse
from gunicorn.app.base import BaseApplication

from graders.sandbox.landlock import call_libc

Job = Callable[[], None]

_SET_PARENT_DEATH_SIGNAL = 1
_STALL_SECONDS = 60


def supervise(jobs: Sequence[Job]) -> None:
    """Until interrupted. Nothing needs a clean stop, since the database holds all that matters."""
    connections.close_all()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    running = [_start(job) for job in jobs]
    try:
        while wait([process.sentinel for process in running], timeout=1) is not None:
            for index, process in enumerate(running):
                if not process.is_alive():
                    logging.warning("Process %s stopped, and is being started again.", process.pid)
                    time.sleep(0.5)
                    running[index] = _start(jobs[index])
    finally:
        for process in running:
            process.terminate()
        for process in running:
            process.join(5)
            process.kill()


def _start(job: Job) -> BaseProcess:
    def run() -> None:
        _die_with_parent()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        job()

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    return process


def _die_with_parent() -> None:
    call_libc("prctl", _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)


def grade() -> None:
    from graders.service import worker

    os.nice(5)  # In a rush, a receipt comes before a grade.
    if settings.BROKER:
        from graders.service import cluster

        cluster.work()
    else:
        worker.work()


class _WholeBody(io.RawIOBase):
    """gunicorn ends a body that was cut off as if it were whole, and Django keeps what came."""

    def __init__(self, body: IO[bytes], client: socket.socket) -> None:
        self.body, self.client = body, client

    def read(self, size: int = -1) -> bytes:
        self.client.settimeout(_STALL_SECONDS)  # Or a laptop that was shut keeps a thread for good.
        data = self.body.read(size)
        self.client.settimeout(None)
        if len(data) < size:  # Django asks for no more than Content-Length promised.
            raise ConnectionError("The request was cut off.")
        return data


class _Application(WSGIHandler):
    def __call__(self, environ: Any, start_response: Any) -> Any:
        environ["wsgi.input"] = _WholeBody(environ["wsgi.input"], environ["gunicorn.socket"])
        return super().__call__(environ, start_response)


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket, processes: int) -> None:
        self._options = {
            "bind": f"fd://{listener.fileno()}",
            "workers": processes,
            "threads": 16,
            "preload_app": True,
            "graceful_timeout": 3,
            "loglevel": "warning",
            "control_socket_disable": True,
            "post_fork": lambda _server, _worker: _die_with_parent(),
        }
        super().__init__()

    def load_config(self) -> None:
        for name in self._options.keys() & self.cfg.settings.keys():
            self.cfg.set(name, self._options[name])

    def load(self) -> Any:
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # Django opens each uploaded file.
        reverse("home")  # Imports every view before the fork.
        gc.freeze()
        gc.set_threshold(50_000)  # A class's results are many small objects, and no cycles.
        return _Application()
