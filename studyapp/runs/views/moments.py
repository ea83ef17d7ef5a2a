"""A moment's page, and users' own labels and notes on it."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from studyapp.core.access import Request, Right, studies_of
from studyapp.core.forms import Form, paragraph
from studyapp.core.names import MAX_NAME_LENGTH
from studyapp.runs.models import MarkedMoment
from studyapp.runs.responses import attachment
from studyapp.runs.views.runs import find_run

LABELS = (
    "Missed, but the Firing Power can be trusted",
    "False alarm, but the Firing Power can be trusted",
    "Looks like an artefact",
    "Follows sleep or waking",
)


class MomentForm(Form):
    label = forms.CharField(max_length=MAX_NAME_LENGTH, widget=forms.TextInput({"list": "labels"}))
    note = paragraph(2, required=False, help_text="Every account can read this.")


def moment(request: Request, run_id: int) -> HttpResponse:
    from explanations.methods import circumstances
    from pipeline.clock import iso

    run = find_run(run_id)
    predictor = run.kind.with_timeline()
    result = predictor.open()
    found = predictor.moment(request.GET.get("at", ""))
    place: dict = {"run": run, "start": iso(found.start), "end": iso(found.end)}
    marked = MarkedMoment.objects.filter(**place).first()
    if marked and "remove" in request.POST:
        marked.delete()
        return redirect(run)
    form = MomentForm(request, initial={"label": marked.label, "note": marked.note} if marked else {})
    if form.is_valid():
        marked, _ = MarkedMoment.objects.update_or_create(form.cleaned_data | {"author": request.user}, **place)
        return redirect(marked)
    context = {
        "run": run,
        "moment": found,
        "marked": marked,
        "form": form,
        "labels": LABELS,
        "studies": studies_of(request.user, Right.CODE),
        "peak": result.firing_power[found.peak(result)],
        "around": circumstances.describe(result, found, predictor.patient_data()),
    }
    return render(request, "runs/moment.html", context)


def edf(request: Request, run_id: int) -> HttpResponse:
    from explanations.methods import moments
    from pipeline.recordings.export import excerpt_as_edf

    predictor = find_run(run_id).kind.with_timeline()
    found = moments.parse(predictor.open(), request.GET.get("at", ""))
    content = excerpt_as_edf(predictor.with_eeg(), found.start, found.end)
    return attachment(content, "application/octet-stream", "moment.edf")
