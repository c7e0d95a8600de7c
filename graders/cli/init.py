from pathlib import Path

import click

from graders.cli.options import FOLDER


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def init(folder: Path) -> None:
    """Make a course in DIR from the shipped assignments, with a fresh seed."""
    from graders.course.new import create_course

    create_course(folder)
    click.echo(f"Made a course in {folder}. Keep it private: it holds the solutions and the seed.")
    click.echo("Next, in that folder: grader release ridge --out handout")
