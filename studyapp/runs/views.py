"""Pages that read runs. NumPy and matplotlib are imported when first needed."""

from collections.abc import Sequence
from importlib import metadata
from typing import TYPE_CHECKING

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from explanations.kinds import KINDS
from pipeline.errors import InputError
from pipeline.storage import atomic, checksum
from studyapp.core.access import Request
from studyapp.core.names import natural_order
from studyapp.runs import cohorts
from studyapp.runs.forms import wall_clock
from studyapp.runs.models import Patient, Run

if TYPE_CHECKING:
    from pipeline.clock import Time


def _run(run_id: int) -> Run:
    return get_object_or_404(Run.objects.select_related("patient"), pk=run_id)


def _time(request: Request, name: str) -> "Time | None":
    from pipeline.clock import to_time

    try:
        return to_time(wall_clock(request.GET[name])) if request.GET.get(name) else None
    except ValueError:
        raise InputError("Give a date and time, such as 2024-01-31 14:05:00.") from None


def as_data(explanation: object) -> HttpResponse:
    from explanations.figures import to_json

    return HttpResponse(to_json(explanation), "application/json")


def cohort(request: Request) -> HttpResponse:
    untrained = sorted(Patient.objects.filter(runs=None), key=lambda patient: natural_order(patient.name))
    return render(request, "runs/cohort.html", {"groups": cohorts.groups(), "untrained": untrained})


def run(request: Request, run_id: int) -> HttpResponse:
    from explanations import coefficients, moments
    from pipeline.clock import iso, plain

    run = _run(run_id)
    result = run.open()
    context = {"run": run, "result": result}
    if run.has_model:
        context["weights"] = coefficients.explain(result).weights
        context["moments"] = [(iso(m.time)[:19], f"{m.label}, {plain(m.time)}") for m in moments.propose(result)]
    return render(request, "runs/run.html", context)


def time_plot(request: Request, run_id: int) -> HttpResponse:
    return time_plot_data(request, _run(run_id))


def time_plot_data(request: Request, run: Run, retrains: Sequence[Run] = ()) -> HttpResponse:
    """The plot's data, in most detail between the request's `start` and `end`."""
    from explanations.palette import FAMILIES
    from explanations.time_plot import Overlay, explain
    from pipeline.timeline import Span

    start, end = _time(request, "start"), _time(request, "end")
    view = Span(start, end) if start is not None and end is not None and start < end else None
    overlays = [Overlay(r.variant_label.capitalize(), FAMILIES[r.variant], r.open()) for r in retrains]
    return as_data(explain(run.open(), overlays, view))


def counterfactual(request: Request, run_id: int) -> HttpResponse:
    from explanations.counterfactual import CHANGES_DRAWN, explain

    try:
        found = explain(_run(run_id).open(), _time(request, "at"))
    except InputError as error:
        return render(request, "runs/counterfactual.html", {"problem": error})
    context = {"kind": KINDS["counterfactual"], "found": found, "changes": found.changes[:CHANGES_DRAWN]}
    return render(request, "runs/counterfactual.html", context)


def figure(request: Request, run_id: int, kind: str) -> HttpResponse:
    """An explanation as SVG. A run never changes, so each is drawn once."""
    run = _run(run_id)
    if kind not in KINDS:
        raise Http404
    path = run.folder.parent / "figures" / f"{checksum(run.key.hex, kind, metadata.version('ictalens'))}.svg"
    if not path.exists():
        from explanations import figures

        with atomic(path) as draft:
            draft.write_bytes(figures.render(KINDS[kind].explain(run.open()), "svg", str(run)))
    return HttpResponse(path.read_bytes(), "image/svg+xml")
