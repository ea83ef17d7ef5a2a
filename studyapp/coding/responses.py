"""These functions answer requests that may come from either a page's form or its script."""

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect

from studyapp.core.access import Request
from studyapp.core.models import Study


def wants_json(request: Request) -> bool:
    return request.headers.get("Accept") == "application/json"


def redirect_back(request: Request, study: Study, message: str = "") -> HttpResponse:
    """Return to the page that the form was on if it is one of this study's, and otherwise to the study.

    A script gets the message as JSON instead.
    """
    if wants_json(request):
        return JsonResponse({"message": message})
    if message:
        messages.info(request, message)
    origin = request.build_absolute_uri("/").removesuffix("/")
    path = request.headers.get("Referer", "").removeprefix(origin)
    if path.startswith(study.get_absolute_url()):
        return redirect(path)
    return redirect(study)
