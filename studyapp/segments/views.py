from functools import partial
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studyapp.core.access import Request
from studyapp.core.models import Job
from studyapp.runs.access import may_work_on, segment_sets_of
from studyapp.runs.models import SegmentImport
from studyapp.segments import tasks
from studyapp.segments.forms import ClassifyForm, SegmentsForm


def segment_sets(request: Request) -> HttpResponse:
    form = SegmentsForm(request)
    if form.submit(partial(tasks.start_import, request.user)):
        return redirect("segment_sets")
    recent = SegmentImport.objects.filter(user=request.user).select_related("job", "segments").order_by("-pk")[:1]
    return render(
        request,
        "segments/list.html",
        {"form": form, "sets": segment_sets_of(request.user).order_by("name"), "imports": recent},
    )


def segment_set(request: Request, segments_id: int) -> HttpResponse:
    import numpy as np

    segments, form = get_object_or_404(segment_sets_of(request.user), pk=segments_id), ClassifyForm(request)
    if segments.sealed_after:
        return render(request, "segments/set.html", {"segments": segments})

    def start(ablate: bool, **_: Any) -> Job:
        from studyapp.segments.actions import ablations

        wanted = form.wanted()
        return tasks.start_classifying(
            request.user, segments, [a for each in wanted for a in ablations(segments, each)] if ablate else wanted
        )

    if form.submit(start):
        return redirect(segments)
    data, jobs = segments.open(), segments.jobs.order_by("-pk")[:10]
    context = {
        "segments": segments,
        "data": data,
        "form": form,
        "may_classify": may_work_on(request.user, segments),
        "classes": list(zip(data.classes, np.bincount(data.labels).tolist(), strict=True)),
        "groups": 0 if data.groups is None else len(np.unique(data.groups)),
        "runs": segments.runs.filter(parent=None).order_by("-pk"),
        "jobs": [job for number, job in enumerate(jobs) if job.active or number == 0],
    }
    return render(request, "segments/set.html", context)
