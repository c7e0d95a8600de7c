"""Run one command in one container, with room for all of its students."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO

from graders.container.image import ensure_image, find_engine
from graders.container.mounts import HOST, Mounts, inside
from graders.course.course import Course
from graders.course.outline import load_outline
from graders.errors import AuthorError, GraderError

_JUDGE_MB = 1024
_WORKER_MB = 512  # A fork of the judge, the submission that it holds, and the student's own heap.
# Enough to become the caller, or to lend each student a uid. See graders.container.entry.
_CAPABILITIES = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETPCAP", "SETUID")
_ENGINE_FAILED, _KILLED = 125, 137


def run_in_container(
    course: Course, name: str | None, arguments: list[str], mounts: Mounts, jobs: int
) -> int:
    """The exit status of `grader ARGUMENTS`, which concern assignment `name`, or else all."""
    languages = load_outline(course, name).spec.languages if name else ()  # `verify` runs no R.
    engine = find_engine()
    image = ensure_image(engine, course.settings.install, languages)
    job = {
        "arguments": arguments,
        "folder": str(inside(Path.cwd())),
        "mounts": sorted(map(str, mounts.sources)),
        "writable": sorted(map(str, mounts.writable)),
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.json").write_text(json.dumps(job), encoding="utf-8")
        mounts.sources[HOST / "job"] = Path(folder).resolve()
        options = [*_walls(course, jobs), *mounts.options(), "--entrypoint=python"]
        options += ["--tty"] if sys.stdout.isatty() and sys.stderr.isatty() else []
        status = _relay(engine, [*options, image, "-Im", "graders.container.entry"])
    if status == _ENGINE_FAILED:
        raise GraderError(f"{engine} could not start the container. Its reason is above.")
    if status == _KILLED:
        raise GraderError("The container was killed, perhaps for memory. Try fewer --jobs.")
    return status


def _walls(course: Course, jobs: int) -> list[str]:
    limits = [course.settings.limits]
    for name in course.assignment_files:
        with suppress(AuthorError):  # The command reports it, if it concerns this assignment.
            limits.append(load_outline(course, name).spec.limits)
    scratch = jobs * (max(each.disk_mb for each in limits) + _WORKER_MB)
    memory = _JUDGE_MB + scratch + jobs * max(each.memory_mb for each in limits)
    processes = 64 + jobs * 3 * max(each.processes for each in limits)
    return [
        "--network=none",
        "--read-only",
        f"--tmpfs=/tmp:mode=1777,size={scratch}m",
        f"--tmpfs={HOST}:mode=0700",
        f"--memory={memory}m",
        f"--memory-swap={memory}m",
        f"--pids-limit={processes}",
        "--user=0:0",
        "--cap-drop=ALL",
        *(f"--cap-add={name}" for name in _CAPABILITIES),
        "--security-opt=no-new-privileges",
        "--security-opt=label=disable",  # Or SELinux would need the caller's files relabelled.
    ]


def _relay(engine: str, options: list[str]) -> int:
    """Run the container, and show its output with paths as the caller knows them."""
    name = f"homework-grader-{secrets.token_hex(6)}"
    command = [engine, "run", "--rm", f"--name={name}", *options]
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as process,
        ThreadPoolExecutor(1) as aside,
    ):
        assert process.stdout and process.stderr
        aside.submit(_pass_on, process.stderr, sys.stderr.buffer)
        try:
            _pass_on(process.stdout, sys.stdout.buffer)
        except BaseException:  # A container outlives an interrupted client.
            subprocess.run([engine, "stop", name], capture_output=True)
            raise
    return process.returncode


def _pass_on(source: IO[bytes], target: IO[bytes]) -> None:
    while chunk := os.read(source.fileno(), 2**16):
        target.write(chunk.replace(f" {HOST}/".encode(), b" /"))
        target.flush()
