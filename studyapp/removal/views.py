"""One page for renaming or removing anything, which shows what depends on it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from pipeline.errors import InputError
from studyapp.conjectures.models import Conjecture
from studyapp.core.access import Request, Right, requires
from studyapp.core.forms import Form
from studyapp.core.models import Study
from studyapp.core.names import MAX_NAME_LENGTH
from studyapp.core.submissions import StalePage
from studyapp.interviews.models import Guide, Interview, Source
from studyapp.removal import data, research
from studyapp.removal.things import Thing
from studyapp.runs.access import may_manage
from studyapp.runs.models import Patient
from studyapp.runs.views.runs import find_run
from studyapp.runs.views.sharing import find_subject
from studyapp.transcripts.models import Recording


class RenameForm(Form):
    def __init__(self, request: Request, thing: Thing[Any]) -> None:
        super().__init__(request, initial={"name": thing.name})
        self.is_bound = request.POST.get("do") == "rename"
        self.fields["name"] = forms.CharField(
            label=thing.name_field.capitalize(),
            max_length=thing.name_length,
            required=not thing.may_be_unnamed,
            widget=forms.Textarea({"rows": 3}) if thing.name_length > MAX_NAME_LENGTH else None,
        )


def _page(request: Request, thing: Thing[Any], template: str = "removal/change.html", **context: Any) -> HttpResponse:
    problem = None
    if request.POST.get("do") == "remove":
        afterwards = thing.page_afterwards
        try:
            _check_confirmation(request, thing)
            thing.remove(request.POST.get("reviewed", ""))
        except InputError as error:
            problem = error
        else:
            messages.info(request, "It has been removed.")
            return redirect(afterwards)
    context |= {"thing": thing, "consequences": thing.consequences(), "problem": problem}
    return render(request, template, context, status=409 if isinstance(problem, StalePage) else 200)


def _check_confirmation(request: Request, thing: Thing[Any]) -> None:
    typed = " ".join(request.POST.get("confirmation", "").split())
    if thing.must_type_name and typed.casefold() != thing.name.casefold():
        raise InputError(f"Type “{thing.name}” to confirm the removal.")


def _rename_or_remove(request: Request, thing: Thing[Any], study: Study | None = None) -> HttpResponse:
    form = RenameForm(request, thing)
    if form.submit(thing.rename):
        return redirect(thing.page)
    return _page(request, thing, form=form, study=study)


def subject(request: Request, **ids: int) -> HttpResponse:
    row = find_subject(request, **ids)
    if isinstance(row, Patient):
        return _rename_or_remove(request, data.PatientThing(request.user, row))
    return _rename_or_remove(request, data.SegmentSetThing(request.user, row))


def take_out(request: Request, from_study_id: int, **ids: int) -> HttpResponse:
    """Take a patient or a set of segments out of a study, which its owner need not be a member of."""
    row = find_subject(request, **ids)
    share = data.Share(request.user, row, get_object_or_404(row.studies, pk=from_study_id))
    return _page(request, share, "removal/take_out.html")


def run(request: Request, run_id: int) -> HttpResponse:
    row = find_run(request, run_id)
    if not may_manage(request.user, row.subject):
        raise PermissionDenied
    return _rename_or_remove(request, data.RunThing(request.user, row))


@requires(Right.MANAGE)
def study(request: Request, study: Study) -> HttpResponse:
    return _rename_or_remove(request, research.WholeStudy(request.user, study), study)


@requires(Right.INTERVIEW)
def guide(request: Request, study: Study, guide_id: int) -> HttpResponse:
    row = get_object_or_404(Guide.objects.of(study), pk=guide_id)
    return _rename_or_remove(request, research.GuideThing(request.user, row), study)


@requires(Right.INTERVIEW)
def interview(request: Request, study: Study, interview_id: int) -> HttpResponse:
    row = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    return _rename_or_remove(request, research.InterviewThing(request.user, row), study)


@requires(Right.INTERVIEW)
def transcript(request: Request, study: Study, source_id: int) -> HttpResponse:
    row = get_object_or_404(Source.objects.of(study), pk=source_id, kind=Source.Kind.TRANSCRIPT)
    return _rename_or_remove(request, research.TranscriptThing(request.user, row), study)


@requires(Right.INTERVIEW)
def recording(request: Request, study: Study, recording_id: int) -> HttpResponse:
    row = get_object_or_404(Recording.objects.of(study), pk=recording_id)
    return _rename_or_remove(request, research.RecordingThing(request.user, row), study)


@requires(Right.CODE)
def conjecture(request: Request, study: Study, conjecture_id: int) -> HttpResponse:
    row = get_object_or_404(Conjecture.objects.of(study), pk=conjecture_id)
    thing = research.ConjectureThing(request.user, row)
    thing.check_right()
    return _rename_or_remove(request, thing, study)
