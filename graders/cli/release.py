from pathlib import Path

import click

from graders.cli.options import FOLDER, course_option, current_course


@click.command()
@click.argument("name")
@click.option("--out", type=FOLDER, metavar="DIR", help="Where to write.  [default: handouts/NAME]")
@click.option("--solutions", is_flag=True, help="Write NAME-solutions.ipynb, for staff, instead.")
@course_option
def release(name: str, out: Path | None, solutions: bool) -> None:
    """Write the handout NAME.ipynb, with its data beside it.

    The data and every student's numbers are frozen in the course's releases/ folder. Grading
    needs that folder, so keep it with the course.
    """
    from graders.course.assignment import load_assignment
    from graders.course.release import current_release, draft_release
    from graders.publish.handout import handout, write_handout
    from graders.publish.worked import worked_answers

    assignment = load_assignment(current_course(), name)
    # Staff need the numbers that students hold, even if a generator has changed since.
    frozen = current_release(assignment) if solutions else draft_release(assignment)
    frozen.prepare()
    stem = f"{name}-solutions" if solutions else name
    path = (out or Path("handouts", stem)) / f"{stem}.ipynb"
    write_handout(frozen, handout(frozen, worked_answers(frozen) if solutions else {}), path)
    beside = f", with {', '.join(frozen.files)} beside it" if frozen.files else ""
    click.echo(f"Wrote {path}{beside}.")
