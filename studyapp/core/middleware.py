from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from pipeline.errors import InputError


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

    POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:"

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.setdefault("Cache-Control", "no-store")
        response.setdefault("Content-Security-Policy", self.POLICY)
        return response


class ExplainInputErrors(MiddlewareMixin):
    """Show the message of an `InputError` that no form took."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, InputError):
            return None
        if _from_script(request):
            return HttpResponse(str(exception), "text/plain; charset=utf-8", status=400)
        return render(request, "400.html", {"problem": str(exception)}, status=400)
