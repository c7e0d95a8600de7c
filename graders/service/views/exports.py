"""The class report and the gradebooks, made by `publish` as on the command line."""

import base64

from django.http import HttpResponse

from graders.publish.grades import grade_row, grades_csv
from graders.publish.lms_gradebook import choose_column, fill_gradebook
from graders.publish.report import Report
from graders.service import forms
from graders.service.pages import Visit, download, offering_for, page
from graders.service.people import match_members, students
from graders.service.snapshots import outline_of
from graders.service.standing import Standings, course_scores
from graders.sheets import write_csv


def report(request: Visit, name: str) -> HttpResponse:
    offering = offering_for(request, name)
    report = Report(outline_of(offering))
    for _, _, grade in Standings(offering, list(students())).grades():
        report.add(grade)
    return page(request, "class_report.html", offering, report=report, warnings=None)


def grades(request: Visit, name: str) -> HttpResponse:
    standings = Standings(offering_for(request, name), list(students()))
    rows = [grade_row(grade) for _, _, grade in standings.grades()]
    return download(f"{name}-grades.csv", grades_csv(standings.outline, rows))


def gradebook(request: Visit) -> HttpResponse:
    """A column for each assignment. A grade that is not settled is blank, never zero."""
    members = list(students())
    scores = course_scores(members)
    people = ([member.name, member.email, member.student_id] for member in members)
    rows = [[*person, *own] for person, *own in zip(people, *scores.values(), strict=True)]
    return download("gradebook.csv", write_csv([["name", "email", "student_id", *scores], *rows]))


def export(request: Visit, name: str) -> HttpResponse:
    """Fill the LMS's own export. Staff see what was left out before they download it."""
    offering = offering_for(request, name)
    form = forms.GradebookFile(request.POST or None, request.FILES or None)
    if not form.is_valid():
        return page(request, "export.html", offering, form=form, book=None)
    roster, members, outline = form.roster(), list(students()), outline_of(offering)
    column = choose_column(roster, form.cleaned_data["column"], (outline.spec.title, name))
    matching = match_members(roster, members)
    found = [(member, grade) for member, _, grade in Standings(offering, members).grades()]
    scores = matching.by_row({str(member.pk): grade.settled for member, grade in found})
    book = fill_gradebook(roster, column, scores, outline.out_of)
    unsettled = (
        m for m, grade in found if grade.settled is None and grade.result.status != "missing"
    )
    notes = [*book.notes, *matching.unmatched.values(), *matching.ambiguous.values()]
    notes += [
        f"{member} was left out: the work is unreadable, unmarked or held." for member in unsettled
    ]
    data = base64.b64encode(book.data).decode()
    context = {"book": book, "notes": notes, "data": data, "size": len(roster.students)}
    return page(request, "export.html", offering, form=form, **context)
