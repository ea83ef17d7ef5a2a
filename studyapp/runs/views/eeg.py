"""The EEG viewer: of a patient, or of a run at one of its moments."""

from typing import TYPE_CHECKING

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from pipeline.errors import InputError
from studyapp.core.access import Request
from studyapp.runs.access import patients_of
from studyapp.runs.forms import time_in
from studyapp.runs.models import Patient, Run
from studyapp.runs.responses import as_data
from studyapp.runs.views.runs import find_run

if TYPE_CHECKING:
    import pipeline.patient


def _subject(
    request: Request, patient_id: int | None, run_id: int | None
) -> tuple[Patient, Run | None, "pipeline.patient.Patient"]:
    if run_id:
        run = find_run(request, run_id)
        predictor = run.kind.with_timeline()
        return predictor.patient, run, predictor.with_eeg()
    patient = get_object_or_404(patients_of(request.user), pk=patient_id)
    return patient, None, patient.training_data().open()


def viewer(request: Request, patient_id: int | None = None, run_id: int | None = None) -> HttpResponse:
    from explanations.moments import eeg
    from pipeline.clock import iso

    patient, run, data = _subject(request, patient_id, run_id)
    data.eeg()
    start, moment = time_in(request, "start"), None
    if run:
        predictor = run.kind.with_timeline()
        moment = predictor.moment(request.GET.get("at", ""))
        start = eeg.start_for(predictor.open(), moment) if start is None else start
    context = {
        "patient": patient,
        "run": run,
        "moment": moment,
        "start": iso(data.timeline.start if start is None else start)[:19],
        "montages": eeg.MONTAGES,
        "sensitivities": (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100),
        "lengths": (5, 10, 15, 20, 30, 60),
    }
    return render(request, "runs/eeg.html", context)


def page(request: Request, patient_id: int | None = None, run_id: int | None = None) -> HttpResponse:
    from explanations.moments import eeg

    _, run, data = _subject(request, patient_id, run_id)
    start, length = time_in(request, "start"), request.GET.get("seconds", "10")
    if start is None or not (length.isascii() and length.isdigit() and len(length) < 4):
        raise InputError("A page needs a start and a whole number of seconds.")
    result = run.kind.with_timeline().open() if run else None
    return as_data(eeg.page(data, start, int(length), request.GET.get("montage", "recorded"), result))
