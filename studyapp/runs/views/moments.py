"""A moment's page, and users' own labels and notes on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from studyapp.core.access import Request, Right, studies_of
from studyapp.core.forms import Form, paragraph
from studyapp.core.names import MAX_NAME_LENGTH
from studyapp.core.submissions import Basis, guarded_write
from studyapp.runs.access import may_work_on
from studyapp.runs.models import MarkedMoment, Run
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
    note = paragraph(2, required=False, help_text="Everyone who sees this patient can read this.")


@contextmanager
def _changing_moment(request: Request, run: Run) -> Iterator[None]:
    with transaction.atomic():
        list(Run.objects.filter(pk=run.pk).select_for_update(no_key=True).values_list("pk"))  # One note at a time.
        if not may_work_on(request.user, run.subject):
            raise PermissionDenied
        with guarded_write():
            yield


def moment(request: Request, run_id: int) -> HttpResponse:
    from explanations.methods import circumstances
    from pipeline.clock import iso

    run = find_run(request, run_id)
    predictor = run.kind.with_timeline()
    result = predictor.open()
    found = predictor.moment(request.GET.get("at", ""))
    place = {"run": run.pk, "start": iso(found.start), "end": iso(found.end)}
    marked = MarkedMoment.objects.filter(**place).first()
    if "remove" in request.POST:
        with _changing_moment(request, run):
            MarkedMoment.objects.filter(**place).delete()
        return redirect(run)

    def save(label: str, note: str) -> MarkedMoment:
        with _changing_moment(request, run):
            values = {"label": label, "note": note, "author": request.user}
            return MarkedMoment.objects.update_or_create(values, run=run, start=place["start"], end=place["end"])[0]

    form = MomentForm(request, initial={"label": marked.label, "note": marked.note} if marked else {})
    if saved := form.submit(save):
        return redirect(saved)
    context = {
        "run": run,
        "moment": found,
        "marked": marked,
        "form": form,
        "labels": LABELS,
        "basis": Basis.of("runs.markedmoment", place, ["label", "note"], [marked] if marked else []),
        "may_mark": may_work_on(request.user, run.subject),
        "studies": studies_of(request.user, Right.CODE),
        "peak": result.firing_power[found.peak(result)],
        "around": circumstances.describe(result, found, predictor.patient_data()),
    }
    return render(request, "runs/moment.html", context)


def edf(request: Request, run_id: int) -> HttpResponse:
    from explanations.methods import moments
    from pipeline.recordings.export import excerpt_as_edf

    predictor = find_run(request, run_id).kind.with_timeline()
    found = moments.parse(predictor.open(), request.GET.get("at", ""))
    content = excerpt_as_edf(predictor.with_eeg(), found.start, found.end)
    return attachment(content, "application/octet-stream", "moment.edf")
