"""Staff look at one student's work, and mark it."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from graders.errors import GraderError
from graders.grading.result import Result
from graders.policy import DAYS_LATE, FINAL, Mark, answer_version
from graders.service import forms
from graders.service.disclosure import View
from graders.service.marking import Pile, extend, piles, set_mark
from graders.service.models import Attempt, Change, File, Member, Offering
from graders.service.pages import Visit, offering_for, page
from graders.service.snapshots import outline_of
from graders.service.uploads import upload_of


def student(request: Visit, name: str, pk: int) -> HttpResponse:
    offering, member = offering_for(request, name), get_object_or_404(Member, pk=pk)
    view = View(offering, member, by_staff=True)
    seen = f"{view.attempts().count()} {view.counted and view.counted.pk}"
    sent = {key: request.POST if key in request.POST else None for key in ("extend", "override")}
    extension = forms.Extend(sent["extend"], auto_id="extend_%s", initial={"due": view.due})
    override = forms.Override(view.outline, sent["override"], initial={"seen": seen})
    if extension.is_valid():
        extend(offering, member, who=request.user, **extension.cleaned_data)
    elif override.is_valid() and view.grade:
        if override.cleaned_data["seen"] != seen:
            raise GraderError(f"Nothing was saved: {member} has newer work. Reload their page.")
        result = view.grade.result
        set_mark(offering, member, _override(override, result), request.user, result)
    else:
        changes = Change.objects.filter(offering=offering, member=member).select_related("who")
        context = {"extension": extension, "override": override, "changes": changes}
        return page(request, "student.html", offering, view=view, **context)
    messages.success(request, "Saved.")
    return redirect("student", name, pk)


def _override(form: forms.Override, result: Result) -> Mark:
    problem, points, why = (form.cleaned_data[key] for key in ("problem", "points", "why"))
    if problem not in (FINAL, DAYS_LATE, *result.problems):
        raise GraderError("This student has no graded work. Set the final score instead.")
    # Lateness is about attempts already made, and a later one is judged by its own time.
    version = "" if problem == DAYS_LATE else answer_version(result, problem)
    return Mark(problem, () if points is None else (points,), why, version)


def notebook(request: Visit, receipt: int) -> HttpResponse:
    attempt = get_object_or_404(Attempt, pk=receipt)
    offering = offering_for(request, attempt.offering.name)
    submission = upload_of(attempt).read(list(outline_of(offering).spec.problems))
    return page(request, "notebook.html", offering, attempt=attempt, submission=submission)


def _pile(offering: Offering, problem: str) -> Pile:
    if (pile := piles(offering).get(problem)) is None:
        raise Http404
    return pile


def mark_next(request: Visit, name: str, problem: str, after: int | None = None) -> HttpResponse:
    if pk := _pile(offering_for(request, name), problem).next_unmarked(after):
        return redirect("mark", name, problem, pk)
    messages.success(request, f"Every answer to {problem} is marked.")
    return redirect("class", name)


def mark(request: Visit, name: str, problem: str, pk: int) -> HttpResponse:
    offering, member = offering_for(request, name), get_object_or_404(Member, pk=pk)
    view = View(offering, member, by_staff=True)
    answer = view.grade.result.problems.get(problem) if view.grade else None
    if not (view.grade and view.counted and answer and answer.rubric):
        raise GraderError(f"{member} has nothing to mark in {problem}. A regrade may be running.")
    given, version = view.grade.marks.get(problem), answer_version(view.grade.result, problem)
    form = forms.Marking(request.POST or None, list(answer.rubric.values()), given, version)
    if form.is_valid():
        entered = form.mark(problem, request.POST.getlist("line"))
        set_mark(offering, member, entered, request.user, view.grade.result)
        return mark_next(request, name, problem, after=pk)
    return page(
        request,
        "mark.html",
        offering,
        view=view,
        problem=problem,
        form=form,
        is_stale=given and given.version != version,
        files=File.objects.filter(attempt=view.counted.pk).values_list("pk", "name"),
        pile=_pile(offering, problem),
    )
