import re

from django import forms
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from studyapp.core.access import Request, Right, requires
from studyapp.core.forms import Form
from studyapp.core.models import Study
from studyapp.interviews.models import Interview
from studyapp.transcripts import audio
from studyapp.transcripts.models import Recording
from studyapp.transcripts.views import OffsetForm

RANGE_BYTES = 2**22


class PieceForm(Form):
    key = forms.UUIDField()
    number = forms.IntegerField(min_value=0, max_value=10**6)
    age = forms.FloatField(min_value=0, max_value=1e8)
    file = forms.FileField()


class UploadForm(OffsetForm):
    file = forms.FileField()


class LanguageForm(Form):
    language = forms.RegexField(r"^[A-Za-z ]{2,20}$", required=False, strip=True)


@require_POST
@requires(Right.INTERVIEW)
def piece(request: Request, study: Study, interview_id: int) -> HttpResponse:
    interview = get_object_or_404(Interview.objects.of(study).exclude(guide=None), pk=interview_id)
    values = PieceForm(request, files=request.FILES).require()
    audio.add_piece(request.user, interview, content=values.pop("file").read(), **values)
    return HttpResponse(status=204)


@require_POST
@requires(Right.INTERVIEW)
def upload(request: Request, study: Study, interview_id: int) -> HttpResponse:
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    audio.upload(request.user, interview, **UploadForm(request, files=request.FILES).require())
    return redirect(interview)


@requires(Right.CODE)
def recording(request: Request, study: Study, recording_id: int) -> HttpResponseBase:
    """The audio, in the ranges that a player asks for. A POST deletes or transcribes it."""
    recording = get_object_or_404(Recording.objects.of(study), pk=recording_id, deleted=None)
    if request.method == "POST":
        if "delete" in request.POST:
            audio.delete(request.user, recording)
        else:
            audio.start_transcribing(request.user, recording, LanguageForm(request).require()["language"].lower())
        return redirect(recording.interview)
    if not recording.interview.participant.may_record:
        raise Http404
    asked = re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", request.headers.get("Range", ""))
    if not asked:
        return FileResponse(recording.path.open("rb"), content_type=recording.content_type)
    first, size = int(asked[1]), recording.size
    last = min(int(asked[2] or size), first + RANGE_BYTES, size - 1)
    if first > last:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    with recording.path.open("rb") as file:
        file.seek(first)
        headers = {"Content-Range": f"bytes {first}-{last}/{size}", "Accept-Ranges": "bytes"}
        return HttpResponse(file.read(last + 1 - first), recording.content_type, 206, headers=headers)
