import sys
from pathlib import Path

import click

from graders.cli.container import containerised
from graders.cli.grade import printable
from graders.cli.options import FOLDER, course_option, current_course


@click.command()
@click.argument("name")
@click.argument("path", type=click.Path(path_type=Path))
@click.argument("student", required=False)
@click.option("--out", type=FOLDER, metavar="DIR", required=True, help="The folder of grades.")
@course_option
@containerised
def explain(name: str, path: Path, student: str | None, out: Path) -> None:
    """Show why one submission to assignment NAME got its score.

    PATH is the submission, or a folder or export zip with STUDENT's in it. It is run again, and
    DIR/explained/<student>.html shows each cell with what it printed. No grade is changed.
    """
    from graders.batch.start import start_sandbox, uploads_in

    course = current_course()
    course.assignment_file(name)
    uploads = uploads_in([path], out)
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    with start_sandbox(course, uploads[:1], [path, out]) as sandbox:
        from graders.batch.explain import explain_one
        from graders.course.assignment import load_assignment
        from graders.grading.judge import Judge
        from graders.publish.explanation import explanation_lines

        judge = Judge(load_assignment(course, name), sandbox)
        grade, page = explain_one(judge, uploads, student, out)
    for line in explanation_lines(grade):
        click.echo(printable(line))
    click.echo(f"With the notebook as it ran: {page}")
    sys.exit(1 if grade.result.status == "error" else 0)
