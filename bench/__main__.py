"""python -m bench [SECTION...]: every section, or those named."""

import compileall
import tempfile
from pathlib import Path

import click

import graders
from bench import classes, commands, doors, headline, r, service
from bench.timing import CORES

SECTIONS = classes.SECTIONS | commands.SECTIONS | r.SECTIONS | doors.SECTIONS | service.SECTIONS


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
def main(sections: tuple[str, ...]) -> None:
    compileall.compile_dir(Path(graders.__file__).parent, quiet=1)  # As an install does.
    print(f"{CORES} cores. Times are by the wall clock, and include start-up.")
    for name in sections or SECTIONS:
        print(name)
        with tempfile.TemporaryDirectory() as folder:
            headline.write_course(Path(folder, "course"))
            SECTIONS[name](Path(folder, "course"), Path(folder))


main()
