"""A run's page and its explanations."""

import json
from collections.abc import Sequence
from http import HTTPStatus

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.html import format_html

from explanations.kinds import KINDS, Kind
from explanations.overview.time_plot import Overlay
from explanations.overview.time_plot import explain as explain_time_plot
from pipeline.errors import InputError
from pipeline.timeline import Span
from studyapp.core.access import Request, Right, studies_of
from studyapp.runs import stored, tasks
from studyapp.runs.access import runs_of
from studyapp.runs.models import Run
from studyapp.runs.responses import as_data
from studyapp.runs.times import time_in

_MESSAGE_AS_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="80" viewBox="0 0 900 80">'
    '<foreignObject width="900" height="80">'
    '<p xmlns="http://www.w3.org/1999/xhtml" style="font:18px sans-serif">{}</p>'
    "</foreignObject></svg>"
)


def find_run(request: Request, run_id: int) -> Run:
    """Return the run with this ID. One that the user may not see is not found."""
    return get_object_or_404(runs_of(request.user).select_related("patient", "dataset"), pk=run_id)


def _find_kind(key: str) -> Kind:
    if key not in KINDS:
        raise Http404
    return KINDS[key]


def run(request: Request, run_id: int) -> HttpResponse:
    """Show a run's page, which its kind lays out."""
    run = find_run(request, run_id)
    context = run.kind.page_context(request.GET.get("at", ""))
    context |= {"run": run, "studies": studies_of(request.user, Right.CODE)}
    return render(request, run.kind.page_template, context)


def time_plot(request: Request, run_id: int) -> HttpResponse:
    """Send the time plot as JSON. The query's `with` names other runs of the patient to draw behind this one."""
    run = find_run(request, run_id)
    overlays = stored.overlays(run, request.GET.getlist("with"))
    return time_plot_data(request, run, overlays, request.GET.get("at", ""), request.GET.get("feature", ""))


def time_plot_data(
    request: Request, run: Run, overlays: Sequence[Overlay] = (), at: str = "", feature: str = ""
) -> HttpResponse:
    """Answer with a run's time plot as JSON. The caller has checked that the visitor may see the run.

    Args:
        request: Its `start` and `end` may give a stretch of time to send in most detail.
        run: A run that has a timeline.
        overlays: Other runs to draw behind it.
        at: The key of a moment to mark.
        feature: The column of a feature to plot as well.
    """
    predictor = run.kind.with_timeline()
    detail = _zoomed_span(request)
    chart = explain_time_plot(
        predictor.open(),
        overlays,
        detail,
        patient=predictor.patient_data(),
        feature=feature,
        moment=predictor.moment(at) if at else None,
    )
    return as_data(chart)


def _zoomed_span(request: Request) -> Span | None:
    start = time_in(request, "start")
    end = time_in(request, "end")
    if start is None or end is None or start >= end:
        return None
    return Span(start, end)


def image_of(run: Run, kind: Kind, at: str) -> HttpResponse:
    """Answer with an explanation as SVG. If it cannot be made, the image says why, where a page would show nothing."""
    try:
        content = stored.read(run, kind, at, "svg")
    except InputError as error:
        return _message_as_image(str(error))
    if content is None:
        return _message_as_image("This figure is still being made. Reload in a minute.")
    return HttpResponse(content, stored.TYPES["svg"])


def _message_as_image(message: str) -> HttpResponse:
    return HttpResponse(format_html(_MESSAGE_AS_SVG, message), stored.TYPES["svg"])


def figure(request: Request, run_id: int, kind: str, file_format: str) -> HttpResponse:
    """Send an explanation as an image or as data. The answer is empty while a job has yet to make it."""
    if file_format not in stored.TYPES:
        raise Http404
    run = find_run(request, run_id)
    explanation_kind = _find_kind(kind)
    at = request.GET.get("at", "")
    if file_format == "svg":
        return image_of(run, explanation_kind, at)
    content = stored.read(run, explanation_kind, at, file_format)
    if content is None:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return HttpResponse(content, stored.TYPES[file_format])


def panel(request: Request, run_id: int, kind: str) -> HttpResponse:
    """Show an explanation that is text, or that a job makes. A POST starts the job, which the panel then polls."""
    run = find_run(request, run_id)
    explanation_kind = _find_kind(kind)
    at = request.GET.get("at", "")
    context: dict[str, object] = {"run": run, "kind": explanation_kind, "moment": at, "formats": list(stored.TYPES)}
    try:
        context |= _panel_contents(run, explanation_kind, at, start_job=request.method == "POST")
    except InputError as error:
        context["problem"] = error
    return render(request, "runs/panel.html", context)


def _panel_contents(run: Run, kind: Kind, at: str, *, start_job: bool) -> dict[str, object]:
    """Return the explanation's sections if they are ready, and else the job that makes them, if there is one."""
    obstacle = kind.why_not(run.traits)
    if obstacle:
        raise InputError(obstacle)
    sections = stored.read(run, kind, at, stored.SECTIONS)
    if sections is None:
        return {"job": tasks.explanation_job(run, kind, at, start=start_job)}
    return {"ready": True, "sections": json.loads(sections)}
