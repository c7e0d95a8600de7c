"""Staff keep the roster, and hand out sign-in links."""

from django.contrib import auth, messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from graders.service import forms
from graders.service.links import link_for
from graders.service.models import Change, Member
from graders.service.pages import Visit, download, listing
from graders.service.people import import_roster, searched, students
from graders.sheets import write_csv


def people(request: Visit) -> HttpResponse:
    form = forms.RosterFile(request.POST or None, request.FILES or None)
    if form.is_valid():
        outcome = import_roster(form.roster(), request.user, form.cleaned_data["drop_others"])
        messages.success(request, f"Roster imported: {outcome}.")
        return redirect("people")
    members = Member.objects.order_by("-is_staff", "-is_active", "name", "pk")
    listed = listing(request, searched(members, request.GET.get("q", "")))
    return render(request, "people.html", {"form": form, "listed": listed})


def person(request: Visit, pk: int | None = None) -> HttpResponse:
    member = get_object_or_404(Member, pk=pk) if pk is not None else Member()
    form = forms.Person(request.POST or None, instance=member)
    for field in ("is_staff", "is_active") if member == request.user else ():
        form.fields[field].disabled = True  # So that the site always has staff.
    if not form.is_valid():
        link = link_for(member) if pk and member.is_active else ""
        return render(request, "person.html", {"form": form, "member": member, "link": link})
    if "is_staff" in form.changed_data or ("email" in form.changed_data and form.initial["email"]):
        member.shut_out()
    with transaction.atomic():
        member.save()
        changed = ", ".join(f"{field} {form.cleaned_data[field]}" for field in form.changed_data)
        what = f"{'Edited' if pk else 'Added'}: {changed}"
        Change.objects.create(who=request.user, member=member, what=what)
    if member == request.user:
        auth.update_session_auth_hash(request, member)
    messages.success(request, "Saved.")
    return redirect("person", member.pk)


@require_POST
def links(request: Visit) -> HttpResponse:
    rows = ([m.name, m.email, m.student_id, link_for(m)] for m in students())
    return download(
        "sign-in-links.csv", write_csv([["name", "email", "student_id", "link"], *rows])
    )
