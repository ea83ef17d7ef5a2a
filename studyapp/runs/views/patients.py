"""A patient's recordings, seizures and signal quality, and the features that are computed of them."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from explanations.overview import patient_timeline
from pipeline.clock import plain, seconds, seconds_between
from pipeline.errors import InputError
from pipeline.features.catalogue import BANDS, FOR_SEGMENTS, catalogue
from pipeline.predictors import PREDICTORS
from pipeline.settings import Settings
from studyapp.core.access import Request
from studyapp.runs import tasks
from studyapp.runs.access import may_work_on, patients_of
from studyapp.runs.models import SEALED, Dataset, Seal
from studyapp.runs.responses import as_data
from studyapp.runs.times import to_the_second

_SHOWN_BEFORE_ONSET = seconds(3)
"""A seizure's link opens the EEG viewer this long before its onset."""


def patient(request: Request, patient_id: int) -> HttpResponse:
    """Show a patient's data and runs. A POST trains the chosen model for them."""
    patient = get_object_or_404(patients_of(request.user), pk=patient_id)
    if patient.sealed_after == Seal.EVERYTHING:
        return render(request, "runs/patient.html", {"patient": patient, "sealed": SEALED})

    if request.method == "POST":
        model = request.POST.get("model", "")
        if model not in PREDICTORS:
            raise InputError("Choose a model.")
        tasks.start_training(request.user, [patient], model)
        return redirect(patient)

    runs = [run for run in patient.runs.filter(parent=None).order_by("-pk") if run.score]
    context: dict[str, Any] = {
        "patient": patient,
        "runs": runs,
        "models": PREDICTORS,
        "may_train": may_work_on(request.user, patient),
    }
    dataset = patient.dataset
    if dataset:
        context |= _describe_dataset(dataset)
    elif runs:
        # A patient who came only with a model's output has their clinical facts in that run.
        result = runs[0].kind.with_timeline().open()
        context["facts"] = result.timeline.history.facts.labelled()
    return render(request, "runs/patient.html", context)


def _describe_dataset(dataset: Dataset) -> dict[str, Any]:
    """Return what the patient's page says of their imported data: the seizures, clinical facts and signal quality."""
    data = dataset.open()
    history = data.timeline.history
    overview = patient_timeline.overview(data.timeline, Settings())
    seizures = [
        {
            "onset": plain(seizure.onset),
            "page": to_the_second(seizure.onset - _SHOWN_BEFORE_ONSET),
            "seconds": None if seizure.end is None else seconds_between(seizure.onset, seizure.end),
            "type": seizure.type,
            "vigilance": history.vigilance_at(seizure),
            "role": role,
        }
        for seizure, role in overview.seizures
    ]
    return {
        "dataset": dataset,
        "data": data,
        "seizures": seizures,
        "obstacle": overview.obstacle,
        "facts": history.facts.labelled(),
        "quality": patient_timeline.quality_by_channel(data),
        "gaps": len(data.timeline.gaps()),
    }


def timeline(request: Request, patient_id: int) -> HttpResponse:
    """Send the chart of a patient's recordings and seizures as JSON."""
    patient = get_object_or_404(patients_of(request.user), pk=patient_id)
    dataset = patient.dataset
    if dataset is None:
        raise Http404
    data = dataset.open()
    return as_data(patient_timeline.explain(data.timeline, Settings(), data.flags()))


def features(request: Request) -> HttpResponse:
    """List every feature that can be computed, with the frequencies that it covers."""
    rows = []
    for feature in (*catalogue(), *FOR_SEGMENTS):
        edges = [BANDS[band] for band in feature.bands]
        rows.append((feature, ", ".join(f"{low:g}–{high:g} Hz" for low, high in edges)))
    return render(request, "runs/features.html", {"features": rows, "for_segments": FOR_SEGMENTS})
