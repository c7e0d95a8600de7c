from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from graders.cli.options import course_option, current_course

if TYPE_CHECKING:
    from graders.course.assignment import Assignment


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
    from graders.gradescope.package import slip_records, write_package

    assignment = load_assignment(current_course(), name)
    out = out or Path(f"{name}-autograder.zip")
    write_package(assignment, out)
    click.echo(f"Wrote {out}. Upload it as it is.")
    for step in _settings(assignment):
        click.echo(step)
    if assignment.late.slip_days:
        click.echo(
            f"It knows the slip days spent on: {', '.join(slip_records(assignment)) or 'nothing'}. "
            "Before you publish, run `grader grade` on the export of each earlier assignment that "
            "is not listed; then write and upload this again, and regrade."
        )


def _settings(assignment: "Assignment") -> Iterator[str]:
    """What to enter on Gradescope."""
    checks, waived = assignment.checks.items(), assignment.spec.waived
    specs = {name: check.spec for name, check in checks if name not in waived}
    by_hand = {name: spec.points for name, spec in specs.items() if spec.answer == "written"}
    yield f"Set Autograder Points to {assignment.out_of - sum(by_hand.values()):g}."
    if by_hand:
        listed = ", ".join(f"{name} ({points:g})" for name, points in by_hand.items())
        yield f"Enable manual grading, with a question for each of: {listed}."
        if assignment.late.percent_per_day:
            yield "A late penalty cannot reach those: take the summary's percentage off by hand."
    kinds = ("derivation", "plot") if "r" in assignment.spec.languages else ("derivation",)
    if in_doubt := [name for name, spec in specs.items() if spec.answer in kinds]:
        yield (
            f"Add a manual question of 0 points, with no ceiling, for: {', '.join(in_doubt)}. "
            "Give there the points for any of these that the summary says staff will mark."
        )
