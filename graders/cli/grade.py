import sys
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from graders.cli.container import containerised
from graders.cli.options import FOLDER, course_option, current_course

if TYPE_CHECKING:
    from graders.batch.publication import Summary

_TROUBLES_SHOWN = 20
_WRITTEN = ("grades", "gradebook")


@click.command()
@click.argument("name")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--out", type=FOLDER, metavar="DIR", required=True, help="Where to write.")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A gradebook export or a class list, to match and fill in.",
)
@click.option("--column", metavar="TITLE", help="The roster's column that takes the scores.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="[default: one for each core]")
@course_option
@containerised
def grade(
    name: str,
    paths: tuple[Path, ...],
    out: Path,
    roster: Path | None,
    column: str | None,
    jobs: int | None,
) -> None:
    """Grade assignment NAME. Each PATH is a file, a folder or an export zip.

    Writes grades.csv, feedback/<student>.html, results/<student>.json, report.html, and marks.csv
    for staff to fill in. A second run counts those marks, and grades only what has changed. The
    exit status is 1 if any row is `error`.
    """
    from graders.batch.folder import Folder
    from graders.batch.start import start_sandbox, uploads_in

    _check_roster(roster, column, out)
    course = current_course()
    course.assignment_file(name)
    uploads, folder = uploads_in(paths, out), Folder(out, name)
    with (
        folder.locked(partial(_warn, f"Waiting for another run into {out}.")),
        ExitStack() as stack,
    ):
        private = [*paths, out, *([roster] if roster else [])]
        sandbox = cache(lambda: stack.enter_context(start_sandbox(course, uploads, private)))
        if not folder.students():
            sandbox()  # It warms up while the rest is imported.
        from graders.batch.run import Batch, grade_batch
        from graders.course.outline import load_outline
        from graders.sheets import open_sheet

        sheet = open_sheet(roster) if roster else None
        batch = Batch(load_outline(course, name), folder, paths, uploads, sheet, column, jobs)
        summary = grade_batch(batch, sandbox)
    _show(summary, len(uploads))
    sys.exit(1 if summary.statuses["error"] else 0)


def _check_roster(roster: Path | None, column: str | None, out: Path) -> None:
    if column and not roster:
        raise click.UsageError("--column names a column of the --roster, which is missing.")
    if roster and roster.resolve().with_suffix("") in (out.resolve() / name for name in _WRITTEN):
        raise click.UsageError(f"The run would write over {roster}. Move it out of {out}.")


def _show(summary: "Summary", given: int) -> None:
    for line in summary.moved:
        click.echo(printable(line))
    for line in summary.troubles[:_TROUBLES_SHOWN]:
        _warn(line)
    if more := summary.troubles[_TROUBLES_SHOWN:]:
        _warn(f"And {len(more)} more, which the report lists.")
    for line in summary.warnings:
        _warn(line)
    counts = ", ".join(f"{count} {status}" for status, count in summary.statuses.items())
    reused = f" {given - summary.ran} unchanged, {summary.ran} run." if summary.ran < given else ""
    click.echo(f"{counts}.{reused}")
    for label, where in summary.files.items():
        click.echo(f"{label}: {where}")


def _warn(line: str) -> None:
    click.echo(printable(line), err=True)


def printable(line: str) -> str:
    """A student's text must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in line)
