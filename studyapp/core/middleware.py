import logging
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.db import DataError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from pipeline.errors import InputError

logger = logging.getLogger(__name__)


def _from_script(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers or request.headers.get("Accept") == "application/json"


class LoginRequired(LoginRequiredMiddleware):
    """A script would follow a redirect to the login page and take that page for its answer."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if _from_script(request):
            return HttpResponse("You are logged out. Log in again in another tab.", "text/plain", status=401)
        return super().handle_no_permission(request, view_func)


class PrivatePages(MiddlewareMixin):
    """Keep study data out of the browser's disk cache, and let no page load from another host."""

    POLICY = (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.setdefault("Cache-Control", "no-store")
        response.setdefault("Content-Security-Policy", self.POLICY)
        return response


class ExplainErrors(MiddlewareMixin):
    """Show the message of an `InputError` that no form took, or say that the disk or the database failed."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, InputError):
            status, problem = 400, str(exception)
        elif isinstance(exception, DataError):
            status, problem = 400, "Something in that is too long, or has a character that cannot be stored."
        elif isinstance(exception, OperationalError | OSError):
            logger.error("Storage failed", exc_info=exception)
            status, problem = (
                503,
                "The server cannot use its disk or database; the disk may be full. This was not saved.",
            )
        else:
            return None
        if _from_script(request):
            return HttpResponse(problem, "text/plain; charset=utf-8", status=status)
        if status == 503:  # Without the request, since the page's header would ask the database who is logged in.
            return HttpResponse(render_to_string("500.html", {"problem": problem}), status=status)
        return render(request, "400.html", {"problem": problem}, status=status)
