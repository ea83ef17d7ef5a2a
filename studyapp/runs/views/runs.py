"""A run's page and its explanations. NumPy and matplotlib are imported when first needed."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.html import format_html

from explanations.kinds import KINDS, Kind
from pipeline.errors import InputError
from studyapp.core.access import Request, Right, studies_of
from studyapp.runs import stored, tasks
from studyapp.runs.access import runs_of
from studyapp.runs.forms import time_in
from studyapp.runs.models import Run
from studyapp.runs.responses import as_data

if TYPE_CHECKING:
    from explanations.overview.time_plot import Overlay


def find_run(request: Request, run_id: int) -> Run:
    return get_object_or_404(runs_of(request.user).select_related("patient", "dataset"), pk=run_id)


def _kind(key: str) -> Kind:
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
    """`with` names other runs of the patient to draw too."""
    run = find_run(request, run_id)
    overlays = stored.overlays(run, request.GET.getlist("with"))
    return time_plot_data(request, run, overlays, request.GET.get("at", ""), request.GET.get("feature", ""))


def time_plot_data(
    request: Request, run: Run, overlays: Sequence["Overlay"] = (), at: str = "", feature: str = ""
) -> HttpResponse:
    """In most detail between the request's `start` and `end`."""
    from explanations.overview.time_plot import explain
    from pipeline.timeline import Span

    predictor = run.kind.with_timeline()
    start = time_in(request, "start")
    end = time_in(request, "end")
    chart = explain(
        predictor.open(),
        overlays,
        Span(start, end) if start is not None and end is not None and start < end else None,
        patient=predictor.patient_data(),
        feature=feature,
        moment=predictor.moment(at) if at else None,
    )
    return as_data(chart)


def counterfactual(request: Request, run_id: int) -> HttpResponse:
    from explanations.moments.counterfactual import CHANGES_DRAWN

    run, kind, at = find_run(request, run_id), KINDS["counterfactual"], request.GET.get("at", "")
    try:
        found = run.kind.explain(kind, at)
    except InputError as error:
        return render(request, "runs/counterfactual.html", {"problem": error})
    return render(request, "runs/counterfactual.html", {"kind": kind, "found": found, "shown": f":{CHANGES_DRAWN}"})


def image_of(run: Run, kind: Kind, at: str) -> HttpResponse:
    """An SVG that cannot be made says why, since a page would show nothing."""
    try:
        content, problem = stored.read(run, kind, at, "svg"), "This figure is still being made. Reload in a minute."
    except InputError as error:
        content, problem = None, str(error)
    if content is None:
        image = '<svg xmlns="{0}2000/svg" width="900" height="80" viewBox="0 0 900 80">'
        image += '<foreignObject width="900" height="80">'
        image += '<p xmlns="{0}1999/xhtml" style="font:18px sans-serif">{1}</p></foreignObject></svg>'
        content = format_html(image, "http://www.w3.org/", problem).encode()
    return HttpResponse(content, stored.TYPES["svg"])


def figure(request: Request, run_id: int, kind: str, file_format: str) -> HttpResponse:
    """An explanation's image or data."""
    if file_format not in stored.TYPES:
        raise Http404
    run, at = find_run(request, run_id), request.GET.get("at", "")
    if file_format == "svg":
        return image_of(run, _kind(kind), at)
    content = stored.read(run, _kind(kind), at, file_format)
    return HttpResponse(status=204) if content is None else HttpResponse(content, stored.TYPES[file_format])


def panel(request: Request, run_id: int, kind: str) -> HttpResponse:
    """An explanation that is text or is made by a job. A POST starts that job, and the panel polls until it ends."""
    run, chosen, at = find_run(request, run_id), _kind(kind), request.GET.get("at", "")
    context: dict[str, object] = {"run": run, "kind": chosen, "moment": at, "formats": list(stored.TYPES)}
    try:
        if problem := chosen.why_not(run.traits):
            raise InputError(problem)
        content = stored.read(run, chosen, at, stored.SECTIONS)
        if content is None:
            context["job"] = tasks.explanation_job(run, chosen, at, start=request.method == "POST")
        else:
            context |= {"ready": True, "sections": json.loads(content)}
    except InputError as error:
        context["problem"] = error
    return render(request, "runs/panel.html", context)
