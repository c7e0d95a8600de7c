from pathlib import Path

import click

from graders.cli.options import course_option, current_course


@click.command()
@click.argument("name")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.zip",
    help="Where to write.  [default: NAME-autograder.zip]",
)
@course_option
def gradescope(name: str, out: Path | None) -> None:
    """Write the autograder for assignment NAME, for Gradescope or for `otter run`.

    The zip holds the solutions, the seed and each release so far. Keep it private, and write it
    again after another `grader release`.
    """
    from graders.course.assignment import load_assignment
    from graders.gradescope.package import write_package

    assignment = load_assignment(current_course(), name)
    out = out or Path(f"{name}-autograder.zip")
    write_package(assignment, out)
    by_hand = [key for key in assignment.counted if assignment.checks[key].reads == "markdown"]
    automatic = sum(points for key, points in assignment.counted.items() if key not in by_hand)
    click.echo(f"Wrote {out}. Upload it as it is, and set Autograder Points to {automatic:g}.")
    if by_hand:
        listed = ", ".join(f"{key} ({assignment.counted[key]:g})" for key in by_hand)
        click.echo(f"Enable manual grading, with a question for each of: {listed}.")
