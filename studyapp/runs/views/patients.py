"""A patient's recordings, seizures and signal quality, and the features that are computed of them."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from pipeline.errors import InputError
from pipeline.features.catalogue import BANDS, FOR_SEGMENTS, catalogue
from pipeline.predictors import PREDICTORS
from pipeline.settings import Settings
from studyapp.core.access import Request
from studyapp.runs import tasks
from studyapp.runs.access import may_work_on, patients_of
from studyapp.runs.models import SEALED, Seal
from studyapp.runs.responses import as_data


def patient(request: Request, patient_id: int) -> HttpResponse:
    from explanations.overview.patient_timeline import overview, quality_by_channel
    from pipeline.clock import iso, plain, seconds, seconds_between

    patient = get_object_or_404(patients_of(request.user), pk=patient_id)
    if patient.sealed_after == Seal.EVERYTHING:
        return render(request, "runs/patient.html", {"patient": patient, "sealed": SEALED})
    if request.method == "POST":
        if request.POST.get("model") not in PREDICTORS:
            raise InputError("Choose a model.")
        tasks.start_training(request.user, [patient], request.POST["model"])
        return redirect(patient)
    runs = [run for run in patient.runs.filter(parent=None).order_by("-pk") if run.score]
    context: dict[str, object] = {"patient": patient, "runs": runs, "models": PREDICTORS}
    context["may_train"] = may_work_on(request.user, patient)
    if dataset := patient.dataset:
        data = dataset.open()
        history, summary = data.timeline.history, overview(data.timeline, Settings())
        seizures = [
            {
                "onset": plain(seizure.onset),
                "page": iso(seizure.onset - seconds(3))[:19],
                "seconds": None if seizure.end is None else seconds_between(seizure.onset, seizure.end),
                "type": seizure.type,
                "vigilance": history.vigilance_at(seizure),
                "role": role,
            }
            for seizure, role in summary.seizures
        ]
        context |= {"dataset": dataset, "data": data, "seizures": seizures, "obstacle": summary.obstacle}
        context |= {
            "facts": history.facts.labelled(),
            "quality": quality_by_channel(data),
            "gaps": len(data.timeline.gaps()),
        }
    elif runs:
        context["facts"] = runs[0].kind.with_timeline().open().timeline.history.facts.labelled()
    return render(request, "runs/patient.html", context)


def timeline(request: Request, patient_id: int) -> HttpResponse:
    from explanations.overview.patient_timeline import explain

    dataset = get_object_or_404(patients_of(request.user), pk=patient_id).dataset
    if dataset is None:
        raise Http404
    data = dataset.open()
    return as_data(explain(data.timeline, Settings(), data.flags()))


def features(request: Request) -> HttpResponse:
    rows = [
        (f, ", ".join("{:g}–{:g} Hz".format(*BANDS[band]) for band in f.bands)) for f in (*catalogue(), *FOR_SEGMENTS)
    ]
    return render(request, "runs/features.html", {"features": rows, "for_segments": FOR_SEGMENTS})
