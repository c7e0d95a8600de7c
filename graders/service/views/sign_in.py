"""Ask for a link, and sign in by it."""

from pathlib import Path

from django.conf import settings
from django.contrib import auth
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from graders.grading.result import fingerprint
from graders.service import forms
from graders.service.links import holder_of, mail_link, use_up
from graders.service.pages import notice

_SCRIPT = Path(__file__).parents[1] / "static" / "site.js"
_ASKS, _ASKS_SECONDS = 500, 300  # A whole lecture hall may share one IP address.


def sign_in(request: HttpRequest) -> HttpResponse:
    if not settings.EMAIL_HOST:
        return notice(
            request, "Sign in", "Open the link that staff gave you, or ask for a new one."
        )
    form = forms.SignIn(request.POST or None)
    if not form.is_valid():
        return render(request, "sign_in.html", {"form": form})
    if _count_ask(request) > _ASKS or not mail_link(form.cleaned_data["email"]):
        return notice(request, "Too many links were asked for", "Try again in 5 minutes.", 429)
    text = "If that address is on the roster, a link is on its way. At most one goes in 5 minutes."
    return notice(request, "Check your email", text)


def _count_ask(request: HttpRequest) -> int:
    """How many links this client has lately asked this process for."""
    client = request.META["REMOTE_ADDR"]
    if settings.SECURE_PROXY_SSL_HEADER:
        # The proxy adds the last address. A client can make up any before it.
        client = request.headers.get("X-Forwarded-For", client).split(",")[-1].strip()
    key = fingerprint(client)
    cache.add(key, 0, _ASKS_SECONDS)
    return cache.incr(key)


def enter(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST uses the link up, because mail scanners open every link that they see."""
    member = holder_of(token)
    if member and request.method != "POST":
        return render(request, "enter.html", {"member": member})
    if not (member and use_up(member)):
        return notice(request, "This link has been used or has expired", "Ask for a new one.", 410)
    auth.login(request, member)
    return redirect("home")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")


def script(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_SCRIPT.read_bytes(), "text/javascript")
