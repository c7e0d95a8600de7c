"""Rendering. The site's page.html replaces that of `publish`, whose pages so gain its frame."""

from datetime import datetime
from datetime import timezone as fixed_zone
from typing import Any

from django.conf import settings
from django.contrib.messages import get_messages
from django.core.exceptions import TooManyFilesSent
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from jinja2 import ChoiceLoader, Environment, PackageLoader

from graders.course.outline import Outline
from graders.intake.limits import FILES
from graders.publish.markup import templates
from graders.service.models import Member, Offering
from graders.service.snapshots import outline_of


class Visit(HttpRequest):
    """A request that the guard let through."""

    user: Member


def environment(**_: object) -> Environment:
    loaders = [PackageLoader("graders.service"), PackageLoader("graders.publish")]
    site = templates().overlay(loader=ChoiceLoader(loaders))
    site.filters = {**site.filters, "when": when}
    site.globals = {
        **site.globals,
        "url": lambda name, *arguments: reverse(name, args=arguments),
        "get_messages": get_messages,
        "course_title": settings.TITLE,
    }
    return site


def when(moment: datetime) -> str:
    year = "" if moment.year == timezone.now().year else " %Y"
    return timezone.localtime(moment).strftime(f"%a %-d %b{year}, %H:%M %Z")


def keep_time_of(outline: Outline) -> None:
    """Show and read times in the assignment's zone."""
    zone = outline.late.placed(datetime.min, like=outline.due).tzinfo
    timezone.activate(zone or fixed_zone.utc)


def offering_for(request: Visit, name: str) -> Offering:
    """To a student, what is not open looks the same as what does not exist."""
    offering = get_object_or_404(Offering, name=name)
    if not (offering.is_open or request.user.is_staff):
        raise Http404
    keep_time_of(outline_of(offering))
    return offering


def page(request: HttpRequest, template: str, offering: Offering, **context: Any) -> HttpResponse:
    return render(
        request, template, {"offering": offering, "outline": outline_of(offering), **context}
    )


def listing(request: HttpRequest, rows: QuerySet[Any]) -> "Page[Any]":
    return Paginator(rows, 100).get_page(request.GET.get("page"))


def download(name: str, data: bytes) -> HttpResponse:
    """Never shown as a page, whatever it holds."""
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(data, "application/octet-stream", headers=headers)


def notice(request: HttpRequest, title: str, text: str, status: int = 200) -> HttpResponse:
    return render(request, "notice.html", {"title": title, "text": text}, status=status)


def not_found(request: HttpRequest, exception: object = None) -> HttpResponse:
    return notice(request, "Nothing here", "This page does not exist, or is not open to you.", 404)


def bad_request(request: HttpRequest, exception: object) -> HttpResponse:
    text = f"Nothing was saved. Send at most {FILES:,} files, or else one zip."
    if not isinstance(exception, TooManyFilesSent):
        text = f"Nothing was saved. Try again from {settings.URL}."
    return _bare_notice("That request could not be read", text, 400)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = "Nothing was saved. Allow cookies, go back, reload the page and send it again."
    return notice(request, "That form has expired, or was cut off", text, 403)


def broken(request: HttpRequest) -> HttpResponse:
    text = "Go back and try again. Work is handed in only once you have its receipt."
    return _bare_notice("Something went wrong on our side", text, 500)


def _bare_notice(title: str, text: str, status: int) -> HttpResponse:
    """Rendered without the request, which may have no user yet, or no database."""
    context = {"title": title, "text": text, "request": None}
    return HttpResponse(render_to_string("notice.html", context), status=status)
