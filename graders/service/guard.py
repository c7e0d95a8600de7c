"""Who may ask for what. Every route is closed unless it is named here, and /staff/ is for staff."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from graders.errors import GraderError
from graders.intake.limits import MB, SUBMISSION_BYTES
from graders.service.pages import not_found, notice

_PUBLIC = ("/sign-in/", "/site.js")
_BATCH_BYTES = 2_000 * MB
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
    "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Guard:
    def __init__(self, view: Callable[[HttpRequest], HttpResponse]) -> None:
        self._view = view

    def __call__(self, request: HttpRequest) -> HttpResponse:
        timezone.deactivate()
        response = _refusal(request) or self._view(request)
        response["Content-Security-Policy"] = _POLICY
        add_never_cache_headers(response)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """Staff get the cause. It may quote a solution, so students do not."""
        if isinstance(error, GraderError) and getattr(request.user, "is_staff", False):
            return notice(request, "That could not be done", str(error), status=400)
        return None


def _refusal(request: HttpRequest) -> HttpResponse | None:
    """Runs before the body is read, so that a stranger cannot fill the disk."""
    path, is_staff = request.path_info, getattr(request.user, "is_staff", False)
    is_public = path.startswith(_PUBLIC)
    if not is_public and not request.user.is_authenticated:
        return redirect("sign-in")
    if "\0" in path or (path.startswith("/staff") and not is_staff):
        return not_found(request)
    if "Transfer-Encoding" in request.headers:  # Django would read it as an empty form.
        remedy = "Nothing was saved. Staff must set the site's proxy to buffer requests."
        return notice(request, "That came without its length", remedy, status=411)
    limit = MB if is_public else _BATCH_BYTES if is_staff else SUBMISSION_BYTES
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and float(length) > limit:
        remedy = "Nothing was handed in. Clear the notebook's outputs, and try again."
        return notice(request, f"That is larger than {limit // MB:,} MB", remedy, status=413)
    return None
