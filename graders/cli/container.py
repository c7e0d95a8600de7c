"""Let a command that runs student code run in the container instead."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from graders.cli.options import current_course

if TYPE_CHECKING:
    from graders.container.mounts import Mounts


def containerised(command: Callable[..., None]) -> Callable[..., None]:
    """Add --container. Paths are read-only there, but for `out` and the course's slip days."""

    @click.option(
        "--container",
        is_flag=True,
        help="Run in Docker or Podman.  [default: only where student code cannot be confined]",
    )
    @wraps(command)
    def choose(container: bool, **parameters: Any) -> None:
        from graders.sandbox import confinement_available

        if "GRADER_IN_IMAGE" in os.environ or (not container and confinement_available()):
            command(**parameters)
        else:
            sys.exit(_rerun(click.get_current_context()))

    return choose


def _rerun(context: click.Context) -> int:
    from graders.container.mounts import Mounts
    from graders.container.run import run_in_container

    course, mounts = current_course(), Mounts()
    words = [context.command.name or "", f"--course={mounts.read(course.root)}"]
    words += _words(context, mounts)
    if course.settings.late.slip_days and context.command.name == "grade":
        mounts.write(course.slip_days)
    jobs = context.params.get("jobs") or os.cpu_count() or 1
    return run_in_container(course, context.params["name"], words, mounts, jobs)


def _words(context: click.Context, mounts: "Mounts") -> Iterator[str]:
    """The command line again, from what click made of it."""
    arguments: list[str] = []
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        given = value if isinstance(value, tuple) else () if value is None else (value,)
        if isinstance(parameter.type, click.Path):
            given = tuple(map(mounts.write if parameter.name == "out" else mounts.read, given))
        if not isinstance(parameter, click.Option):
            arguments += map(str, given)
        elif parameter.is_flag:
            yield from (parameter.opts if value else parameter.secondary_opts)[:1]
        else:
            yield from (word for each in given for word in (parameter.opts[0], str(each)))
    yield from ("--", *arguments)
