"""Staff run an assignment: set it up, watch it, regrade it and publish it."""

import shutil
import tempfile
from pathlib import Path

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from graders.course.course import Course
from graders.course.outline import Outline, load_outline
from graders.errors import GraderError
from graders.intake.entries import tidy
from graders.service import forms, queue
from graders.service.marking import piles
from graders.service.models import Attempt, Change, Offering
from graders.service.pages import Visit, keep_time_of, listing, offering_for, page, when
from graders.service.people import searched, students
from graders.service.snapshots import difference, outline_of, take_snapshot
from graders.service.standing import Standings, by_due_time
from graders.service.uploads import receive_batch

_FAULTS_SHOWN = 50


def dashboard(request: Visit) -> HttpResponse:
    of_class = Attempt.objects.filter(member__in=students().order_by())
    rows = []
    for offering in by_due_time():
        keep_time_of(outline := outline_of(offering))
        handed_in = of_class.filter(offering=offering).values("member").distinct().count()
        rows.append((offering, outline, outline.due and when(outline.due), handed_in))
    try:
        names = Course.load(settings.COURSE).assignment_files.keys()
    except GraderError as error:
        messages.error(request, str(error))
        names = {}.keys()
    unused = sorted(names - {row[0].name for row in rows})
    context = {"rows": rows, "unused": unused, "size": students().count()}
    return render(request, "dashboard.html", context)


def set_up(request: Visit, name: str) -> HttpResponse:
    """The first save releases the assignment, and copies the course for it to run from."""
    offering = Offering.objects.filter(name=name).first()
    if not offering and name not in Course.load(settings.COURSE).assignment_files:
        raise Http404
    outline = outline_of(offering) if offering else _outline_in_folder(name)
    keep_time_of(outline)
    form = forms.Settings(request.POST or None, instance=offering or Offering(opens=timezone.now()))
    if not form.is_valid():
        context = {"form": form, "outline": outline, "zone": timezone.get_current_timezone_name()}
        return render(request, "set_up.html", {**context, "offering": form.instance})
    chosen = {field: form.cleaned_data[field] for field in form.Meta.fields}
    if not offering:
        chosen["snapshot_id"], chosen["withheld"] = take_snapshot(name)
    with transaction.atomic():
        offering, _ = Offering.objects.update_or_create(chosen, name=name)
        what = (
            f"Opens {when(offering.opens) if offering.opens else 'never'}; {offering.feedback} "
            f"feedback; {offering.attempts_a_day} attempts a day; the {offering.counts} counts"
        )
        why = form.cleaned_data["why"]
        Change.objects.create(who=request.user, offering=offering, what=what, why=why)
    return redirect("class", name)


def _outline_in_folder(name: str) -> Outline:
    return load_outline(Course.load(settings.COURSE), name)


def overview(request: Visit, name: str) -> HttpResponse:
    offering = offering_for(request, name)
    listed = listing(request, searched(students(), request.GET.get("q", "")))
    try:
        edits = str(difference(outline_of(offering), _outline_in_folder(name)))
    except GraderError as error:
        edits = str(error)
    counts = Attempt.objects.filter(offering=offering).aggregate(
        attempts=Count("pk"),
        waiting=Count("queued"),
        errors=Count("pk", filter=~Q(trouble="")),
        graded=Count("member", distinct=True, filter=Q(status="graded", member__in=students())),
    )
    return page(
        request,
        "class.html",
        offering,
        listed=listed,
        rows=list(Standings(offering, list(listed)).grades()),
        counts=counts,
        size=students().count(),
        piles=piles(offering),
        edits=edits,
    )


def actions(request: Visit, name: str) -> HttpResponse:
    offering = offering_for(request, name)
    regrade, publish = (forms.Reasoned(auto_id=f"{key}_%s") for key in ("regrade", "publish"))
    return page(request, "actions.html", offering, regrade=regrade, publish=publish)


def _reason(request: Visit) -> str:
    if not (form := forms.Reasoned(request.POST)).is_valid():
        raise GraderError("Give a reason, for the log.")
    return str(form.cleaned_data["why"])


@require_POST
def regrade(request: Visit, name: str) -> HttpResponse:
    what = queue.regrade(offering_for(request, name), request.user, _reason(request))
    messages.success(request, f"{what}.")
    return redirect("class", name)


@require_POST
@transaction.atomic
def publish(request: Visit, name: str) -> HttpResponse:
    offering, why = offering_for(request, name), _reason(request)
    offering.published = "withdraw" not in request.POST
    offering.save(update_fields=["published"])
    what = "Published the grades" if offering.published else "Withdrew the grades"
    Change.objects.create(who=request.user, offering=offering, what=what, why=why)
    messages.success(request, f"{what}.")
    return redirect("class", name)


@require_POST
def batch(request: Visit, name: str) -> HttpResponse:
    offering, paths = offering_for(request, name), []
    with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        for number, file in enumerate(request.FILES.getlist("files")):
            # Django has cut the name to its last part. The file system wants it short too.
            short = tidy(file.name or "").encode()[-250:].decode(errors="ignore")
            paths.append(Path(scratch, str(number), short))
            paths[-1].parent.mkdir()
            with paths[-1].open("wb") as stream:
                shutil.copyfileobj(file, stream)
        try:
            added, faults = receive_batch(offering, paths, request.user)
        except GraderError as error:
            raise GraderError(str(error).replace(f"{scratch}/", "")) from error
    left_out = (
        f" Left out: {len(faults)}. For work that matches no student, import the LMS's gradebook "
        "under People, or name each file for its student's email or ID. Then send it again."
    )
    messages.success(request, f"New submissions queued: {added}.{left_out if faults else ''}")
    for fault in faults[:_FAULTS_SHOWN]:
        messages.error(request, fault)
    return redirect("class", name)


def log(request: Visit) -> HttpResponse:
    if offerings := by_due_time():
        keep_time_of(outline_of(offerings[0]))
    changes = Change.objects.prefetch_related("who", "member", "offering")
    listed = listing(request, changes)
    return render(request, "log.html", {"listed": listed})
