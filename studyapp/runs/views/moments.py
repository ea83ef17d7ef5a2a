"""A moment's page, with its counterfactuals, its EEG as a file, and the label and note that a user gives it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from explanations.kinds import KINDS
from explanations.methods import circumstances, moments
from explanations.moments.counterfactual import CHANGES_DRAWN
from pipeline.clock import iso
from pipeline.errors import InputError
from pipeline.recordings.export import excerpt_as_edf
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
"""The labels that the form suggests. A user may type any other."""


class MomentForm(Form):
    label = forms.CharField(max_length=MAX_NAME_LENGTH, widget=forms.TextInput({"list": "labels"}))
    note = paragraph(2, required=False, help_text="Everyone who sees this patient can read this.")


@contextmanager
def _changing_moment(request: Request, run: Run) -> Iterator[None]:
    """Check that the user may mark the run's moments, and write in one transaction."""
    with transaction.atomic():
        # Locking the run lets one note be written at a time.
        list(Run.objects.filter(pk=run.pk).select_for_update(no_key=True).values_list("pk"))
        if not may_work_on(request.user, run.subject):
            raise PermissionDenied
        with guarded_write():
            yield


def moment(request: Request, run_id: int) -> HttpResponse:
    """Show the moment `at` of a run. A POST saves its label and note, or removes them."""
    run = find_run(request, run_id)
    predictor = run.kind.with_timeline()
    result = predictor.open()
    moment = predictor.moment(request.GET.get("at", ""))
    start = iso(moment.start)
    end = iso(moment.end)
    place = {"run": run.pk, "start": start, "end": end}

    if "remove" in request.POST:
        with _changing_moment(request, run):
            MarkedMoment.objects.filter(**place).delete()
        return redirect(run)

    def save(label: str, note: str) -> MarkedMoment:
        values = {"label": label, "note": note, "author": request.user}
        with _changing_moment(request, run):
            row, _ = MarkedMoment.objects.update_or_create(values, run=run, start=start, end=end)
        return row

    marked = MarkedMoment.objects.filter(**place).first()
    initial = {"label": marked.label, "note": marked.note} if marked else {}
    form = MomentForm(request, initial=initial)
    saved = form.submit(save)
    if saved:
        return redirect(saved)

    context = {
        "run": run,
        "moment": moment,
        "marked": marked,
        "form": form,
        "labels": LABELS,
        "basis": Basis.of("runs.markedmoment", place, ["label", "note"], [marked] if marked else []),
        "may_mark": may_work_on(request.user, run.subject),
        "studies": studies_of(request.user, Right.CODE),
        "peak": result.firing_power[moment.peak(result)],
        "around": circumstances.describe(result, moment, predictor.patient_data()),
    }
    return render(request, "runs/moment.html", context)


def counterfactual(request: Request, run_id: int) -> HttpResponse:
    """Show the part of a page that lists what would have changed the model's call at the moment `at`."""
    run = find_run(request, run_id)
    kind = KINDS["counterfactual"]
    try:
        explanation = run.kind.explain(kind, request.GET.get("at", ""))
    except InputError as error:
        return render(request, "runs/counterfactual.html", {"problem": error})
    # The template hands `shown` to its slice filter.
    context = {"kind": kind, "found": explanation, "shown": f":{CHANGES_DRAWN}"}
    return render(request, "runs/counterfactual.html", context)


def edf(request: Request, run_id: int) -> HttpResponse:
    """Send the EEG of the moment `at` as an EDF file."""
    predictor = find_run(request, run_id).kind.with_timeline()
    moment = moments.parse(predictor.open(), request.GET.get("at", ""))
    content = excerpt_as_edf(predictor.with_eeg(), moment.start, moment.end)
    return attachment(content, "application/octet-stream", "moment.edf")
