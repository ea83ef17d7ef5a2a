"""Who sees a patient or a set of segments, from its side and from a study's."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studyapp.core.access import Request, in_study, studies_of
from studyapp.core.forms import Form, numbers
from studyapp.core.models import Study
from studyapp.core.names import natural_order
from studyapp.runs import sharing
from studyapp.runs.access import AnySubject, managed_by, may_manage, patients_of, segment_sets_of
from studyapp.runs.models import DataChange, Patient, SegmentSet

_LOGGED_SHOWN = 100


class HandOverForm(Form):
    username = forms.CharField(label="Give it to the account", max_length=150)


def find_subject(request: Request, patient_id: int | None = None, segments_id: int | None = None) -> AnySubject:
    """The patient or the segments in an address, for their owner or an administrator."""
    subject: AnySubject
    if patient_id is not None:
        subject = get_object_or_404(patients_of(request.user), pk=patient_id)
    else:
        subject = get_object_or_404(segment_sets_of(request.user), pk=segments_id)
    if not may_manage(request.user, subject):
        raise PermissionDenied
    return subject


def access(request: Request, **ids: int) -> HttpResponse:
    """The studies that have it, its owner, and its log. A POST adds it to a study or gives it away."""
    user = request.user
    subject = find_subject(request, **ids)
    if "study" in request.POST:
        study = get_object_or_404(studies_of(user), pk__in=numbers([request.POST["study"]]))
        sharing.share(user, study, [subject])
        return redirect(request.path)
    form = HandOverForm(request)
    if form.submit(lambda username: sharing.hand_over(user, subject, username)):
        return redirect(request.path if may_manage(user, subject) else "cohort")
    log = DataChange.objects.filter(subject=subject._meta.label_lower, subject_id=subject.pk)
    context = {
        "subject": subject,
        "form": form,
        "other_studies": studies_of(user).exclude(pk__in=subject.studies.all()),
        "log": log.select_related("user", "study")[:_LOGGED_SHOWN],
    }
    return render(request, "runs/access.html", context)


@in_study
def study_patients(request: Request, study: Study) -> HttpResponse:
    """The patients and segments that a study has. A POST adds some of the user's own."""
    own = managed_by(request.user)
    patients = Patient.objects.filter(own).exclude(studies=study)
    sets = SegmentSet.objects.filter(own).exclude(studies=study)
    if request.method == "POST":
        chosen: list[AnySubject] = [
            *patients.filter(pk__in=numbers(request.POST.getlist("patient"))),
            *sets.filter(pk__in=numbers(request.POST.getlist("segments"))),
        ]
        sharing.share(request.user, study, chosen)
        return redirect("study_patients", study.pk)
    context = {
        "study": study,
        "tab": "patients",
        "subjects": _by_name(study.patients.select_related("owner")) + _by_name(study.segmentsets.all()),
        "own_patients": _by_name(patients),
        "own_sets": _by_name(sets),
    }
    return render(request, "runs/study_patients.html", context)


def _by_name(subjects: Iterable[AnySubject]) -> list[Any]:
    return sorted(subjects, key=lambda subject: natural_order(subject.name))
