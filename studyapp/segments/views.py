"""The list of the sets of segments, and the page of one set."""

from functools import partial
from typing import Any

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studyapp.core.access import Request
from studyapp.core.models import Job
from studyapp.runs.access import may_work_on, segment_sets_of
from studyapp.runs.models import SegmentImport, SegmentSet
from studyapp.segments import actions, tasks
from studyapp.segments.forms import ClassifyForm, SegmentsForm

_RECENT_JOBS = 10


def segment_sets(request: Request) -> HttpResponse:
    """List the sets that the user may see, with their latest import. A POST starts another import."""
    form = SegmentsForm(request)
    if form.submit(partial(tasks.start_import, request.user)):
        return redirect("segment_sets")
    imports = SegmentImport.objects.filter(user=request.user).select_related("job", "segments")
    context = {
        "form": form,
        "sets": segment_sets_of(request.user).order_by("name"),
        "imports": imports.order_by("-pk")[:1],
    }
    return render(request, "segments/list.html", context)


def segment_set(request: Request, segments_id: int) -> HttpResponse:
    """Show a set's classes and runs. A POST starts the classifiers that the form asks for."""
    segments = get_object_or_404(segment_sets_of(request.user), pk=segments_id)
    if segments.sealed_after:
        return render(request, "segments/set.html", {"segments": segments})

    form = ClassifyForm(request)

    def start(ablate: bool, **_: Any) -> Job:
        wanted = form.wanted()
        if ablate:
            wanted = actions.ablations(segments, wanted)
        return tasks.start_classifying(request.user, segments, wanted)

    if form.submit(start):
        return redirect(segments)

    data = segments.open()
    class_sizes = np.bincount(data.labels).tolist()
    context = {
        "segments": segments,
        "data": data,
        "form": form,
        "may_classify": may_work_on(request.user, segments),
        "classes": list(zip(data.classes, class_sizes, strict=True)),
        "groups": 0 if data.groups is None else len(np.unique(data.groups)),
        "runs": segments.runs.filter(parent=None).order_by("-pk"),
        "jobs": _jobs_to_show(segments),
    }
    return render(request, "segments/set.html", context)


def _jobs_to_show(segments: SegmentSet) -> list[Job]:
    """Return the newest job, however it ended, and the earlier ones that are still active."""
    recent = list(segments.jobs.order_by("-pk")[:_RECENT_JOBS])
    return recent[:1] + [job for job in recent[1:] if job.active]
