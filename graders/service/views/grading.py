"""Staff look at one student's work, and mark it."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from graders.errors import GraderError
from graders.policy import DAYS_LATE, FINAL, Mark, answer_version
from graders.service import forms
from graders.service.disclosure import View
from graders.service.marking import extend, marked, next_to_mark, set_mark, to_mark
from graders.service.models import Attempt, Change, File, Member, Offering
from graders.service.pages import Visit, offering_for, page
from graders.service.snapshots import outline_of
from graders.service.uploads import upload_of


def student(request: Visit, name: str, pk: int) -> HttpResponse:
    offering, member = offering_for(request, name), get_object_or_404(Member, pk=pk)
    view = View(offering, member, by_staff=True)
    sent = {key: request.POST if key in request.POST else None for key in ("extend", "override")}
    extension = forms.Extend(sent["extend"], auto_id="extend_%s", initial={"due": view.due})
    override = forms.Override(view.outline, sent["override"])
    if extension.is_valid():
        extend(offering, member, who=request.user, **extension.cleaned_data)
    elif override.is_valid() and view.grade:
        problem, points, why = (override.cleaned_data[key] for key in ("problem", "points", "why"))
        # Lateness is about attempts already made, and a later one is judged by its own time.
        version = "" if problem == DAYS_LATE else answer_version(view.grade.result, problem)
        if problem not in (FINAL, DAYS_LATE, *view.grade.result.problems):
            raise GraderError(f"{member} has no graded work. Set the final score instead.")
        mark = Mark(problem, () if points is None else (points,), why, version)
        set_mark(offering, member, mark, request.user, view.grade.result)
    else:
        changes = Change.objects.filter(offering=offering, member=member).select_related("who")
        context = {"extension": extension, "override": override, "changes": changes}
        return page(request, "student.html", offering, view=view, **context)
    messages.success(request, "Saved.")
    return redirect("student", name, pk)


def notebook(request: Visit, receipt: int) -> HttpResponse:
    attempt = get_object_or_404(Attempt, pk=receipt)
    offering = offering_for(request, attempt.offering.name)
    submission = upload_of(attempt).read(list(outline_of(offering).spec.problems))
    return page(request, "notebook.html", offering, attempt=attempt, submission=submission)


def _order(offering: Offering, problem: str) -> list[int]:
    if (order := to_mark(offering).get(problem)) is None:
        raise Http404
    return order


def mark_next(request: Visit, name: str, problem: str, after: int | None = None) -> HttpResponse:
    _order(offering := offering_for(request, name), problem)
    if pk := next_to_mark(offering, problem, after):
        return redirect("mark", name, problem, pk)
    messages.success(request, f"Every answer to {problem} is marked.")
    return redirect("class", name)


def mark(request: Visit, name: str, problem: str, pk: int) -> HttpResponse:
    offering, member = offering_for(request, name), get_object_or_404(Member, pk=pk)
    view, order = View(offering, member, by_staff=True), _order(offering, problem)
    answer = view.grade.result.problems.get(problem) if view.grade else None
    if not (view.grade and view.counted and answer and (rubric := answer.rubric)):
        raise GraderError(f"{member} has nothing to mark in {problem}. A regrade may be running.")
    given, version = view.grade.marks.get(problem), answer_version(view.grade.result, problem)
    points = given.points if given else ()
    initial = {"version": version, "comment": given.comment if given else ""}
    is_partial = given and (len(points) != len(rubric) or points[0] not in (0, *rubric.values()))
    form = forms.Marking(
        request.POST or None, initial={**initial, "total": (is_partial and points[0]) or None}
    )
    if form.is_valid():
        typed, ticked = form.cleaned_data, request.POST.getlist("line")
        lines = tuple(worth * (str(at) in ticked) for at, worth in enumerate(rubric.values()))
        points = lines if typed["total"] is None else (typed["total"],)
        entered = Mark(problem, points, typed["comment"], typed["version"])
        set_mark(offering, member, entered, request.user, view.grade.result)
        return mark_next(request, name, problem, after=pk)
    at = order.index(pk) if pk in order else 0
    return page(
        request,
        "mark.html",
        offering,
        view=view,
        problem=problem,
        rubric=rubric,
        form=form,
        ticked=[] if is_partial else [at for at, earned in enumerate(points) if earned],
        is_stale=given and given.version != version,
        files=File.objects.filter(attempt=view.counted.pk).values_list("pk", "name"),
        progress=(len(marked(offering, problem) & set(order)), len(order)),
        beside=(order[at - 1], order[(at + 1) % len(order)]) if order else (pk, pk),
    )
