from django.http import HttpResponse
from django.utils.http import content_disposition_header


def as_data(explanation: object) -> HttpResponse:
    from explanations.data import to_json

    return HttpResponse(to_json(explanation), "application/json")


def attachment(content: bytes, content_type: str, name: str) -> HttpResponse:
    return HttpResponse(content, content_type, headers={"Content-Disposition": content_disposition_header(True, name)})
