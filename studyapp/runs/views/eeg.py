"""The EEG viewer, which shows a patient's recordings, or a run's at one of its moments."""

import re

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

import pipeline.patient
from explanations.moments import eeg
from pipeline.errors import InputError
from studyapp.core.access import Request
from studyapp.runs.access import patients_of
from studyapp.runs.models import Patient, Run
from studyapp.runs.responses import as_data
from studyapp.runs.times import time_in, to_the_second
from studyapp.runs.views.runs import find_run

_SENSITIVITIES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100)
_PAGE_SECONDS = (5, 10, 15, 20, 30, 60)
_WHOLE_SECONDS = re.compile("[0-9]{1,3}")


def _find_eeg(
    request: Request, patient_id: int | None, run_id: int | None
) -> tuple[Patient, Run | None, pipeline.patient.Patient]:
    """Return the patient that an address names, its run if it names one, and the data to read the EEG from."""
    if run_id:
        run = find_run(request, run_id)
        predictor = run.kind.with_timeline()
        return predictor.patient, run, predictor.with_eeg()
    patient = get_object_or_404(patients_of(request.user), pk=patient_id)
    return patient, None, patient.training_data().open()


def viewer(request: Request, patient_id: int | None = None, run_id: int | None = None) -> HttpResponse:
    """Show the viewer. It opens at the time `start`, or else at the run's moment `at`, or else at the beginning."""
    patient, run, data = _find_eeg(request, patient_id, run_id)
    data.eeg()  # This raises an InputError that says why, if there is no EEG to show.
    start = time_in(request, "start")
    moment = None
    if run:
        predictor = run.kind.with_timeline()
        moment = predictor.moment(request.GET.get("at", ""))
        if start is None:
            start = eeg.start_for(predictor.open(), moment)
    if start is None:
        start = data.timeline.start
    context = {
        "patient": patient,
        "run": run,
        "moment": moment,
        "start": to_the_second(start),
        "montages": eeg.MONTAGES,
        "sensitivities": _SENSITIVITIES,
        "lengths": _PAGE_SECONDS,
    }
    return render(request, "runs/eeg.html", context)


def page(request: Request, patient_id: int | None = None, run_id: int | None = None) -> HttpResponse:
    """Send the viewer one page of EEG as JSON, given its `start`, its length in `seconds` and its `montage`."""
    _, run, data = _find_eeg(request, patient_id, run_id)
    start = time_in(request, "start")
    seconds = request.GET.get("seconds", "10")
    if start is None or not _WHOLE_SECONDS.fullmatch(seconds):
        raise InputError("A page needs a start and a whole number of seconds.")
    montage = request.GET.get("montage", "recorded")
    result = run.kind.with_timeline().open() if run else None
    return as_data(eeg.page(data, start, int(seconds), montage, result))
