"""The web service's commands."""

import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from graders.cli.options import FOLDER, course_option, current_course
from graders.errors import GraderError

_workers_option = click.option(
    "--workers",
    type=click.IntRange(0),
    metavar="N",
    help="Grading processes.  [default: one for each core]",
)


def _service_command(function: Callable[..., None]) -> click.Command:
    @click.command(function.__name__.replace("_", "-"))
    @click.option(
        "--data",
        type=FOLDER,
        metavar="DIR",
        envvar="GRADER_DATA",
        help="The site's own files.  [default: site-data in the course]",
    )
    @course_option
    @wraps(function)
    def command(data: Path | None, **options: Any) -> None:
        _require_extras()
        from django.db import OperationalError

        course = click.get_current_context().meta.get("course", Path())
        os.environ.update(GRADER_COURSE=str(course), GRADER_DATA=str(data or course / "site-data"))
        try:
            function(**options)
        except OperationalError as error:
            raise GraderError(f"The database cannot be used: {error}") from error

    return command


def _require_extras() -> None:
    needs = {"service": ["django", "dj_database_url", "filelock", "gunicorn"]}
    if os.environ.get("GRADER_DATABASE_URL") or os.environ.get("GRADER_BROKER_URL"):
        needs = {"cluster": [*needs["service"], "celery", "psycopg"]}
    for extra, modules in needs.items():
        if not all(map(find_spec, modules)):
            raise GraderError(
                f"This needs the {extra} extra. In the grader's clone: pip install '.[{extra}]'"
            )


def _open_site() -> None:
    """For commands that would otherwise make an empty site in the wrong folder."""
    from graders import service

    database = Path(os.environ["GRADER_DATA"], "site.sqlite3")
    if not os.environ.get("GRADER_DATABASE_URL") and not database.exists():
        raise GraderError(f"There is no site in {database.parent}. Pass --course or --data.")
    service.start()


def _graders(count: int | None) -> list[Callable[[], None]]:
    from graders.batch.pool import available_cores
    from graders.sandbox.access import require_confinement
    from graders.service.processes import grade

    if count != 0:
        require_confinement()
    return [grade] * (available_cores() if count is None else count)


def _listen(host: str, port: int, url: str | None) -> tuple[socket.socket, str]:
    if sys.platform != "linux":
        raise GraderError("The service needs Linux. Elsewhere, run it from compose.yaml.")
    if not url and host not in ("127.0.0.1", "localhost"):
        raise click.UsageError("With --host, give the address that students will use as --url.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise GraderError(f"{error.strerror}. Choose another --port or --host.") from error
    return listener, url or f"http://127.0.0.1:{listener.getsockname()[1]}"


@_service_command
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Where to listen.")
@click.option("--url", envvar="GRADER_URL", help="The site's address, as students reach it.")
@_workers_option
def serve(port: int, host: str, url: str | None, workers: int | None) -> None:
    """Run the course's web site and its grading workers.

    Until the instructor has signed in, each start prints their sign-in link.
    """
    from graders import service
    from graders.files import write_whole

    course = current_course()
    listener, url = _listen(host, port, url)
    os.environ.update(GRADER_URL=url, GRADER_TITLE=course.settings.title)
    service.start()
    from graders.service.links import instructor, link_for
    from graders.service.processes import WebServer, supervise

    jobs = [lambda: WebServer(listener, processes=2).run(), *_graders(workers)]
    if os.environ.get("GRADER_BROKER_URL"):
        from graders.service.cluster import dispatch

        jobs.append(dispatch)
    service.migrate()
    write_whole(Path(os.environ["GRADER_DATA"], "url"), url)
    if not (first := instructor()).last_login:
        click.echo(f"The instructor signs in at {link_for(first)}")
    click.echo(f"Serving {course.settings.title} at {url}")
    with suppress(KeyboardInterrupt):
        supervise(jobs)


@_service_command
@_workers_option
def worker(workers: int | None) -> None:
    """Grade for a site, from any machine that reaches its database. Needs no course folder."""
    _open_site()
    from graders.service.processes import supervise

    with suppress(KeyboardInterrupt):
        supervise(_graders(workers))


@_service_command
@click.argument("who", required=False)
def sign_in_link(who: str | None) -> None:
    """Print a sign-in link for WHO, an email or a student ID, or else for the instructor."""
    _open_site()
    from graders.service.links import instructor, link_for
    from graders.service.models import Member

    active = Member.objects.filter(is_active=True)
    found = list(active.filter(email=who.lower()) | active.filter(student_id=who)) if who else []
    if who and len(found) != 1:
        raise GraderError(f"{len(found)} people in the course have the email or ID {who}.")
    click.echo(link_for(found[0] if who else instructor()))


@_service_command
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Save the site and the course as one zip, FILE. The site may be running."""
    _open_site()
    from graders.service.backup import back_up

    click.echo(f"Wrote {file}. Attempts saved: {back_up(file)}.")


@_service_command
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty site from the backup FILE."""
    from graders import service

    service.start()
    service.migrate()
    from graders.service import backup

    click.echo(f"Attempts restored: {backup.restore(file)}. Start the site with `grader serve`.")


COMMANDS = [serve, worker, sign_in_link, backup, restore]
