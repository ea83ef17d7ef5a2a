"""These views take in an interview's audio, play it, delete it and start its transcription."""

import re

from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from studyapp.core.access import Request, Right, requires
from studyapp.core.models import Study
from studyapp.interviews.models import Interview
from studyapp.transcripts import audio
from studyapp.transcripts.forms import LanguageForm, PieceForm, UploadForm
from studyapp.transcripts.models import Recording

RANGE_BYTES = 2**22
"""How far one answer to a player reaches past the first byte that it asked for."""
_RANGE_HEADER = re.compile(r"bytes=(?P<first>\d{1,12})-(?P<last>\d{0,12})")


@require_POST
@requires(Right.INTERVIEW)
def add_piece(request: Request, study: Study, interview_id: int) -> HttpResponse:
    """Store the next piece of the audio that the console is recording."""
    interview = get_object_or_404(Interview.objects.of(study).exclude(guide=None), pk=interview_id)
    piece = PieceForm(request, files=request.FILES).require()
    audio.add_piece(request.user, interview, piece["key"], piece["number"], piece["age"], piece["file"].read())
    return HttpResponse(status=204)


@require_POST
@requires(Right.INTERVIEW)
def upload(request: Request, study: Study, interview_id: int) -> HttpResponse:
    """Store an audio file that was recorded elsewhere."""
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    values = UploadForm(request, files=request.FILES).require()
    audio.upload(request.user, interview, values["file"], values["offset"])
    return redirect(interview)


@requires(Right.CODE)
def recording(request: Request, study: Study, recording_id: int) -> HttpResponseBase:
    """Play a recording. A POST deletes it or starts to transcribe it."""
    recording = get_object_or_404(Recording.objects.of(study), pk=recording_id, deleted=None)
    if request.method != "POST":
        return _play(request, recording)
    if "delete" in request.POST:
        audio.delete(request.user, recording)
    else:
        language = LanguageForm(request).require()["language"]
        audio.start_transcribing(request.user, recording, language.lower())
    return redirect(recording.interview)


def _play(request: Request, recording: Recording) -> HttpResponseBase:
    """Return the range of bytes that a player asks for, or the whole file if it names none."""
    if not recording.interview.participant.may_record:
        raise Http404
    asked = _RANGE_HEADER.fullmatch(request.headers.get("Range", ""))
    if not asked:
        return FileResponse(recording.path.open("rb"), content_type=recording.content_type)

    size = recording.size
    first = int(asked["first"])
    last = min(int(asked["last"] or size), first + RANGE_BYTES, size - 1)
    if first > last:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    with recording.path.open("rb") as file:
        file.seek(first)
        content = file.read(last + 1 - first)
    headers = {"Content-Range": f"bytes {first}-{last}/{size}", "Accept-Ranges": "bytes"}
    return HttpResponse(content, recording.content_type, status=206, headers=headers)
