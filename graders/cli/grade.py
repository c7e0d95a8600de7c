import sys
from collections import Counter
from pathlib import Path

import click

from graders.cli.container import containerised
from graders.cli.options import FOLDER, course_option, current_course


@click.command()
@click.argument("name")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--out", type=FOLDER, metavar="DIR", required=True, help="Where to write.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="[default: one for each core]")
@course_option
@containerised
def grade(name: str, paths: tuple[Path, ...], out: Path, jobs: int | None) -> None:
    """Grade assignment NAME. Each PATH is a file, a folder or an export zip.

    Writes grades.csv, feedback/<student>.html and results/<student>.json. The exit status is 1
    if any row is `error`.
    """
    from graders.batch.start import start_sandbox
    from graders.intake import find_uploads

    course = current_course()
    course.assignment_file(name)
    uploads = find_uploads(paths)
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    with start_sandbox(course, uploads, [*paths, out]) as sandbox:
        from tqdm import tqdm

        from graders.batch.run import grade_batch
        from graders.course.assignment import load_assignment
        from graders.grading.judge import Judge

        judge = Judge(load_assignment(course, name), sandbox)
        tqdm.monitor_interval = 0  # Its thread would be running when the judge forks.
        with tqdm(total=len(uploads), unit=" notebooks", disable=None, leave=False) as bar:
            rows = grade_batch(judge, uploads, out, jobs, bar.update)
    for row in [row for row in rows if row["status"] != "graded"][:10]:
        click.echo(f"{row['student']}: {row['status']}: {row['notes']}", err=True)
    statuses = Counter(row["status"] for row in rows)
    click.echo(", ".join(f"{count} {status}" for status, count in statuses.items()) + ".")
    click.echo(f"Grades: {out / 'grades.csv'}\nFeedback: {out / 'feedback'}")
    sys.exit(1 if statuses["error"] else 0)
