"""The `grader` command. Each command imports what it needs when it runs, to keep --help quick."""

import gc
import os
import sys

import click

from graders.cli.explain import explain
from graders.cli.grade import grade
from graders.cli.gradescope import gradescope
from graders.cli.init import init
from graders.cli.options import course_option
from graders.cli.release import release
from graders.cli.serve import COMMANDS as SERVICE_COMMANDS
from graders.cli.verify import verify
from graders.errors import GraderError


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@course_option
@click.version_option(package_name="homework-grader")
def grader() -> None:
    """Write regression and linear algebra homework once, and grade a class of notebooks.

    \b
    grader init my-course && cd my-course
    grader release ridge --out handout
    grader grade ridge submissions --out grades
    """


for command in (init, release, verify, grade, explain, gradescope, *SERVICE_COMMANDS):
    grader.add_command(command)


def main() -> None:
    # Cores go to students, one each; and a sum must not depend on how it was split over threads.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    gc.set_threshold(50_000)  # At the default, a sixth of the imports' time goes on collecting.
    try:
        grader()
    except (GraderError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # Or Python spends a tenth of a second collecting as it exits.
