"""A student's pages. Staff see them too, and anyone's attempt in full."""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from graders.errors import GraderError
from graders.files import zipped
from graders.intake.limits import SUBMISSION_BYTES
from graders.service.disclosure import View
from graders.service.models import Attempt, File
from graders.service.pages import Visit, download, keep_time_of, offering_for, page, when
from graders.service.snapshots import load_release, outline_of, unpacked
from graders.service.standing import by_due_time, slip_days_left
from graders.service.uploads import allowance, receive

if TYPE_CHECKING:
    from graders.course.release import Release

_SHOWN = 50
_RELEASES = threading.Lock()  # A release computes its examples on first use, and shares them.


def home(request: Visit) -> HttpResponse:
    if request.user.is_staff:
        return redirect("staff")
    rows = []
    for offering in (offering for offering in by_due_time() if offering.is_open):
        keep_time_of(outline_of(offering))
        view = View(offering, request.user)
        handed_in = Attempt.objects.filter(offering=offering, member=request.user)
        rows.append((view, view.due and when(view.due), handed_in.count()))
    return render(request, "home.html", {"rows": rows, "slip_days": slip_days_left(request.user)})


def assignment(request: Visit, name: str) -> HttpResponse:
    offering = offering_for(request, name)
    view = View(offering, request.user)
    return page(
        request,
        "assignment.html",
        offering,
        view=view,
        attempts=[(attempt, view.grade_of(attempt)) for attempt in view.attempts()[:_SHOWN]],
        allowance=allowance(offering, request.user),
        late=view.lateness_now,
        slip_days=slip_days_left(request.user),
        limit=SUBMISSION_BYTES,
    )


@lru_cache(maxsize=16)
def _release(digest: str, name: str) -> "Release":
    return load_release(unpacked(digest), name)


def handout(request: Visit, name: str) -> HttpResponse:
    from graders.publish.handout import handout
    from graders.publish.quarto import quarto, quarto_files

    offering, member = offering_for(request, name), request.user
    own_id = member.student_id or member.email or member.system_id
    files: dict[str, bytes] = {}
    with _RELEASES:
        release = _release(offering.snapshot_id, name)
        if "python" in release.assignment.spec.languages:
            files |= {f"{name}.ipynb": handout(release, {}, own_id).encode(), **release.files}
        if "r" in release.assignment.spec.languages:
            files |= {f"{name}.qmd": quarto(release, {}, own_id).encode(), **quarto_files(release)}
    return download(*files.popitem()) if len(files) == 1 else download(f"{name}.zip", zipped(files))


@require_POST
def submit(request: Visit, name: str) -> HttpResponse:
    offering = offering_for(request, name)
    files = [(file.name or "", file.read()) for file in request.FILES.getlist("files")]
    try:
        if View(offering, request.user).level == "published":
            raise GraderError("Grades are published, so that file was not handed in. Ask staff.")
        if not files:
            raise GraderError("Choose your notebook first.")
        return redirect("attempt", receive(offering, request.user, files).pk)
    except GraderError as error:
        messages.error(request, str(error))
        return redirect("assignment", name)


def _own(request: Visit, receipt: int) -> Attempt:
    attempts = Attempt.objects.select_related()
    if not request.user.is_staff:
        attempts = attempts.filter(member=request.user, offering__opens__lte=timezone.now())
    return get_object_or_404(attempts, pk=receipt)


def attempt(request: Visit, receipt: int) -> HttpResponse:
    attempt = _own(request, receipt)
    keep_time_of(outline_of(attempt.offering))
    view = View(attempt.offering, attempt.member, by_staff=request.user.is_staff)
    grade = view.grade_of(attempt)
    has_scores = grade and (view.level != "receipt" or attempt.status != "graded")
    return page(
        request,
        "attempt.html" if has_scores else "receipt.html",
        attempt.offering,
        attempt=attempt,
        files=File.objects.filter(attempt=attempt).order_by("pk").values_list("pk", "name"),
        view=view,
        grade=grade,
        group=[grade],
        result=grade and grade.result,
    )


def state(request: Visit, receipt: int) -> HttpResponse:
    return JsonResponse({"waiting": _own(request, receipt).status == "waiting"})


def file(request: Visit, receipt: int, number: int) -> HttpResponse:
    found = get_object_or_404(File, attempt=_own(request, receipt), pk=number)
    return download(found.name.rpartition("/")[2], bytes(found.data))
