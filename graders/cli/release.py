from pathlib import Path

import click

from graders.cli.options import FOLDER, course_option, current_course
from graders.errors import GraderError


@click.command()
@click.argument("name")
@click.option("--out", type=FOLDER, metavar="DIR", help="Where to write.  [default: handouts/NAME]")
@click.option("--solutions", is_flag=True, help="Write NAME-solutions.ipynb, for staff, instead.")
@click.option(
    "--language",
    type=click.Choice(["python", "r"], case_sensitive=False),
    default="python",
    help="With r, write the Quarto document NAME.qmd instead.",
)
@course_option
def release(name: str, out: Path | None, solutions: bool, language: str) -> None:
    """Write the handout NAME.ipynb, with its data beside it.

    The data and every student's numbers are frozen in the course's releases/ folder. Grading
    needs that folder, so keep it with the course.
    """
    from graders.course.assignment import load_assignment
    from graders.course.release import current_release, draft_release
    from graders.publish.handout import handout, write_handout
    from graders.publish.quarto import quarto, quarto_files
    from graders.publish.worked import worked_answers

    assignment = load_assignment(current_course(), name)
    if language == "r" and solutions:
        raise click.UsageError("The worked solutions are in Python only.")
    if language == "r" and "r" not in assignment.spec.languages:
        raise GraderError(f"{name} is not offered in R. Add `languages: [python, r]` to its YAML.")
    # Staff need the numbers that students hold, even if a generator has changed since.
    frozen = current_release(assignment) if solutions else draft_release(assignment)
    frozen.prepare()
    stem = f"{name}-solutions" if solutions else name
    if language == "r":
        suffix, text, files = "qmd", quarto(frozen), quarto_files(frozen)
    else:
        answers = worked_answers(frozen) if solutions else {}
        suffix, text, files = "ipynb", handout(frozen, answers), frozen.files
    path = (out or Path("handouts", stem)) / f"{stem}.{suffix}"
    write_handout(frozen, text, path, files)
    beside = f", with {', '.join(files)} beside it" if files else ""
    click.echo(f"Wrote {path}{beside}.")
