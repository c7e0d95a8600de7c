"""A site at the end of a term, when its pages have most to do.

Each student has five attempts at each of five assignments, a third of them late, with slip days in
use. The best attempt counts, every written answer is marked, and the grades are published. The
first student has 50 attempts at each.
"""

import os
import random
from datetime import datetime, timedelta, timezone
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from bench import headline
from bench.rush import upload
from bench.servers import Site, Visitor
from graders import service
from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import current_release
from graders.publish.handout import handout
from graders.publish.worked import worked_answers

# In order of due time. The last is the one timed, since its slip days depend on all the others.
NAMES = ("least-squares", "matrix-calculus", "prediction", "ols-lab", "ridge")


def _due(name: str) -> datetime:
    return datetime(2021, 1, 1, tzinfo=timezone.utc) + timedelta(weeks=NAMES.index(name))


def run_term(site: Site, size: int) -> tuple[Visitor, dict[str, Any]]:
    """Returns the first student, and a value for each parameter of a route."""
    with (site.course / "grader.yml").open("a") as settings:
        settings.write("late: {zone: UTC, slip_days: 3, percent_per_day: 10}\n")
    for name in NAMES:
        with (site.course / "assignments" / f"{name}.yaml").open("a") as assignment:
            assignment.write(f"\ndue: {_due(name):%Y-%m-%d %H:%M}\n")
    links = site.start().open_class(NAMES[0], size)
    for name in NAMES:
        site.open_assignment(name)
        release = current_release(load_assignment(Course.load(site.course), name))
        upload(site.staff, name, handout(release, worked_answers(release), "1"))
    with get_context("fork").Pool(1) as pool:  # Django can be set up only once in a process.
        values = pool.apply(_fill, [site.course])
    return Visitor(links[0]), values | {"name": NAMES[-1], "token": links[1].split("/")[-2]}


def _fill(course: Path) -> dict[str, Any]:
    os.environ["GRADER_COURSE"] = str(course)
    service.start()
    from graders.service.models import File, Offering
    from graders.service.people import students
    from graders.service.urls import urlpatterns

    for name in NAMES:
        _mark_everything(_copy_attempt(name))
    Offering.objects.update(published=True)
    file = File.objects.filter(attempt__member=students()[0]).latest("pk")
    return {
        "routes": {route.name: str(route.pattern) for route in urlpatterns},
        "pk": file.attempt.member_id,
        "receipt": file.attempt.pk,
        "number": file.pk,
        "problem": min(file.attempt.to_mark),
    }


def _copy_attempt(name: str) -> Any:
    """Give every student copies of the one attempt that was really graded, which is returned."""
    from graders.service.models import Attempt, File, Outcome
    from graders.service.people import students

    model, rng = Attempt.objects.get(offering__name=name), random.Random(name)
    same = {"offering": model.offering, "to_mark": model.to_mark, "size": 1, "queued": None}
    copies = Attempt.objects.bulk_create(
        Attempt(
            **same,
            status="graded",
            member=member,
            score=rng.randrange(40),
            at=_due(name) + timedelta(rng.uniform(-6, 3)),
        )
        for place, member in enumerate(students())
        for _ in range(5 if place else 50)
    )
    result, notebook = Outcome.objects.get(attempt=model).json, headline.notebook(0).encode()
    Outcome.objects.bulk_create((Outcome(attempt=a, json=result) for a in copies), 500)
    File.objects.bulk_create((File(attempt=a, name="hw.ipynb", data=notebook) for a in copies), 500)
    return model


def _mark_everything(model: Any) -> None:
    from graders.service.models import Change, Mark
    from graders.service.people import students

    marks = Mark.objects.bulk_create(
        Mark(offering=model.offering, member=member, problem=problem, points=[1], version=version)
        for member in students()
        for problem, version in model.to_mark.items()
    )
    Change.objects.bulk_create(
        Change(offering=model.offering, member=mark.member, who=model.member, what="Set a mark")
        for mark in marks
    )
