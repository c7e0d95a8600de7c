import sys
from typing import TYPE_CHECKING

import click

from graders.cli.container import containerised
from graders.cli.options import course_option, current_course

if TYPE_CHECKING:
    from graders.verify.report import Report


@click.command()
@click.argument("name", required=False)
@click.option(
    "--seeds",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    metavar="N",
    help="How many courses' worth of random instances to try.",
)
@course_option
@containerised
def verify(name: str | None, seeds: int) -> None:
    """Audit assignment NAME, or all of them, before students see it.

    Right solutions must pass; mistakes, empty answers and mutants of the reference must fail;
    the handout must leak nothing. The exit status is 1 on a finding.
    """
    from graders.sandbox import Sandbox

    course = current_course()
    names = [course.assignment_file(name).stem] if name else course.assignment_files
    findings = 0
    with Sandbox(course.settings.packages, course.secrets) as sandbox:
        from graders.verify.assignment import verify_assignment

        for each in names:
            reports = verify_assignment(course, each, sandbox, seeds)
            _show(each, reports)
            findings += sum(len(report.findings) for report in reports)
    click.echo(f"{findings or 'No'} finding{'' if findings == 1 else 's'}.")
    sys.exit(1 if findings else 0)


def _show(assignment: str, reports: "list[Report]") -> None:
    def margin(distance: float | None) -> str:
        return "-" if distance is None else f"{distance:.2g}"

    width = max(len(assignment), *(len(report.name) + 2 for report in reports))
    click.secho(f"{assignment:{width}}  worst right  nearest wrong  mutants caught", bold=True)
    for report in reports:
        mutants = f"{report.caught} of {report.mutants}" if report.mutants else "-"
        click.echo(
            f"  {report.name:{width - 2}}  {margin(report.worst_right):>11}  "
            f"{margin(report.nearest_wrong):>13}  {mutants:>14}"
        )
        for survivor in report.survivors:
            click.echo(f"    survivor: {survivor}")
        for finding in report.findings:
            click.secho(f"    FINDING: {finding}", fg="red")
    click.echo("Margins are in tolerances: right answers lie below 1, and wrong ones above.\n")
