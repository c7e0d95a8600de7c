"""What the commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from graders.course.course import Course

FOLDER = click.Path(file_okay=False, path_type=Path)


def _remember(context: click.Context, _: click.Parameter, folder: Path | None) -> None:
    if folder:
        context.meta["course"] = folder


# Accepted before the command's name and after it.
course_option = click.option(
    "--course",
    type=FOLDER,
    metavar="DIR",
    expose_value=False,
    callback=_remember,
    help="The course folder.  [default: the current folder]",
)


def current_course() -> "Course":
    from graders.course.course import Course

    return Course.load(click.get_current_context().meta.get("course", Path()))
