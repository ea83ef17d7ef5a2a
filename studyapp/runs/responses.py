"""Responses that are not pages: data for a chart, and files to download."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from explanations.data import to_json


def as_data(explanation: object) -> HttpResponse:
    """Answer with an explanation's data as JSON."""
    return HttpResponse(to_json(explanation), "application/json")


def attachment(content: bytes, content_type: str, name: str) -> HttpResponse:
    """Answer with a file that the browser saves under this name."""
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})
