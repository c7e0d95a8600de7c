"""Every route of the service's URL table, for both roles, and then its commands."""

import re
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench import headline
from bench.servers import Site, Visitor, roster
from bench.term import NAMES, run_term
from bench.timing import report, seconds
from graders.files import zipped


def time_everything(course: Path, work: Path, size: int) -> None:
    """A page is timed just after an edit, and then as the median of three. The rest, once."""
    with Site(course, work, workers=1) as site:
        student, values = run_term(site, size)
        paths = {
            name: "/" + re.sub(r"<(?:int:)?(\w+)>", lambda at: str(values[at[1]]), route)
            for name, route in values["routes"].items()
        }
        # An edit to an earlier assignment voids what the server remembers of slip days.
        earlier = paths["student"].replace(NAMES[-1], NAMES[0])
        edit = partial(site.staff.send_form, earlier, extend="", due="", why="A reason")
        timed = {
            *_pages("student", student, paths, edit),
            *_pages("staff", site.staff, paths, edit),
        }
        _command(site, "sign-in-link")
        _command(site, "backup", work / "backup.zip")
        for name, send in _forms(site.staff, student, paths, size):
            report(f"form: {name}", f"{seconds(partial(send, paths[name])):.2f} s")
            timed.add(name)
    if forgotten := paths.keys() - timed:
        raise SystemExit(f"Not timed: {sorted(forgotten)}. Add each to `_forms`.")
    (work / "restored").mkdir()
    with Site(work / "restored", work, workers=1) as site:
        _command(site, "restore", work / "backup.zip")
        report("grader serve, to its first page", f"{seconds(site.start):.2f} s")


def _pages(
    role: str, visitor: Visitor, paths: dict[str, str], edit: Callable[[], object]
) -> Iterator[str]:
    for name, path in paths.items():
        get = partial(visitor.get, visitor.url + path, allow_redirects=False, timeout=60)
        edit()
        if (first := get()).status_code not in (404, 405):  # Another role's, or only a form's.
            first.raise_for_status()
            again = statistics.median(seconds(get) for _ in range(3))
            report(f"{role}: {name}", f"{first.elapsed.total_seconds():.2f} s; {again:.2f} s")
            yield name


def _forms(
    staff: Visitor, student: Visitor, paths: dict[str, str], size: int
) -> list[tuple[str, Callable[[str], Any]]]:
    """Those that give the workers something to do come last."""
    sheet, notebook = {"file": ("roster.csv", roster(size))}, headline.notebook(0)
    batch = zipped({f"s{n}@example.edu.ipynb": notebook for n in range(size)})
    version = re.findall(r'name="version" value="(\w+)"', staff.open(paths["mark"]).text)[0]
    send = partial(partial, staff.send_form, why="A reason")
    return [
        ("people", send(files=sheet)),
        ("links", send()),
        ("export", send(files=sheet)),
        ("mark", send(line=0, version=version)),
        ("student", send(extend="", due="2021-06-01T12:00")),
        ("publish", send(withdraw="")),
        ("submit", partial(student.send_form, files={"files": ("hw.ipynb", notebook)})),
        ("batch", send(files={"files": ("class.zip", batch)})),
        ("regrade", send()),
        ("sign-out", student.send_form),
    ]


def _command(site: Site, name: str, *words: object) -> None:
    report(f"grader {name}", f"{seconds(partial(site.command, name, *words)):.2f} s")
