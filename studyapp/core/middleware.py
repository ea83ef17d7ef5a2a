"""What happens around every view: the login check, headers for privacy, and readable errors."""

import logging
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.db import DataError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from pipeline.errors import InputError
from studyapp.core.accounts import must_set_password

logger = logging.getLogger(__name__)
_OPEN_WITH_A_GENERATED_PASSWORD = ("password", "logout")


def _from_script(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers or request.headers.get("Accept") == "application/json"


def _plain_text(problem: str, status: int) -> HttpResponse:
    return HttpResponse(problem, "text/plain; charset=utf-8", status=status)


class LoginRequired(LoginRequiredMiddleware):
    """Let through only those who are logged in and have a password of their own.

    A script is told so in words, since it would follow a redirect and take the page that it finds for its answer.
    """

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], view_args: Any, view_kwargs: Any
    ) -> Any:
        if not getattr(view_func, "login_required", True):
            return None
        if not request.user.is_authenticated:
            return self.handle_no_permission(request, view_func)
        assert request.resolver_match
        if request.resolver_match.view_name in _OPEN_WITH_A_GENERATED_PASSWORD:
            return None
        if not must_set_password(request.user):
            return None
        if _from_script(request):
            return _plain_text("Set a password of your own first, at /password/.", 403)
        return redirect("password")

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if _from_script(request):
            return _plain_text("You are logged out. Log in again in another tab.", 401)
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
            return _refusal(request, str(exception))
        if isinstance(exception, DataError):
            return _refusal(request, "Something in that is too long, or has a character that cannot be stored.")
        if isinstance(exception, OperationalError | OSError):
            logger.error("Storage failed", exc_info=exception)
            return _storage_failure(request)
        return None


def _refusal(request: HttpRequest, problem: str) -> HttpResponse:
    if _from_script(request):
        return _plain_text(problem, 400)
    return render(request, "400.html", {"problem": problem}, status=400)


def _storage_failure(request: HttpRequest) -> HttpResponse:
    problem = "The server cannot use its disk or database; the disk may be full. This was not saved."
    if _from_script(request):
        return _plain_text(problem, 503)
    # The page is drawn without the request, since its header would ask the database who is logged in.
    return HttpResponse(render_to_string("500.html", {"problem": problem}), status=503)
