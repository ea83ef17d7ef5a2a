"""Bringing in transcripts, tying them to the interview, and anonymising them."""

from collections import Counter
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.qualitative.transcripts import MAX_BYTES, read_transcript
from pipeline.errors import InputError
from studyapp.core.access import Request, Right, in_study, requires
from studyapp.core.forms import ClockField, Form, numbers
from studyapp.core.models import Study
from studyapp.core.names import MAX_NAME_LENGTH
from studyapp.interviews.models import Interview, Question, Source
from studyapp.transcripts import actions, importing
from studyapp.transcripts.models import Turn, spans


class OffsetForm(Form):
    offset = ClockField(
        label="Its 0:00 on the interview's clock",
        help_text="Such as 1:30, or -0:45 if the recording began first. Empty for 0:00.",
    )


class TranscriptForm(Form):
    file = forms.FileField(help_text="TXT, DOCX, PDF, SRT, VTT, Otter text or Whisper JSON.")
    pseudonym = forms.CharField(
        max_length=MAX_NAME_LENGTH, required=False, help_text="Of the participant, new or known."
    )
    offset = OffsetForm.base_fields["offset"]


@requires(Right.INTERVIEW)
def add(request: Request, study: Study, interview_id: int | None = None) -> HttpResponse:
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id) if interview_id else None
    form = TranscriptForm(request, files=request.FILES or None)
    if interview:
        del form.fields["pseudonym"]

    def save(file: UploadedFile, offset: float, pseudonym: str = "") -> Source:
        transcript = read_transcript(str(file.name), file.read(MAX_BYTES + 1))
        source, is_new = importing.import_transcript(
            request.user, study, transcript.turns, interview or pseudonym, str(file.name), offset
        )
        if not is_new:
            messages.info(request, "This transcript was imported before, so nothing was added. Here it is.")
        if transcript.warnings:  # Not their wording: a message waits in the session, where no name may be.
            messages.info(request, "A speaker's name that was misspelt once has been corrected.")
        return source

    if source := form.submit(save):
        return redirect("transcript", study.pk, source.pk)
    return render(
        request, "transcripts/add.html", {"study": study, "tab": "interviews", "interview": interview, "form": form}
    )


def _questions(interview: Interview) -> list[Question]:
    questions = Question.objects.of(interview.study).filter(step__in=interview.order).select_related("step")
    return sorted(questions, key=lambda question: interview.order.index(question.step_id))


@in_study
def transcript(request: Request, study: Study, source_id: int) -> HttpResponse:
    source = get_object_or_404(Source.objects.of(study), pk=source_id, kind=Source.Kind.TRANSCRIPT)
    form = OffsetForm(request, initial={"offset": source.offset})
    if "speaker" in request.POST:
        actions.rename_speakers(
            request.user, source, dict(zip(request.POST.getlist("was"), request.POST.getlist("speaker"), strict=False))
        )
        return redirect("transcript", study.pk, source.pk)
    if form.submit(partial(actions.set_offset, request.user, source)):
        return redirect("transcript", study.pk, source.pk)
    turns, questions = spans(source), _questions(source.interview)
    by_id = {question.pk: question for question in questions}
    context: dict[str, Any] = {
        "study": study,
        "tab": "interviews",
        "source": source,
        "interview": source.interview,
        "form": form,
    }
    context["turns"] = [(turn, source.text[turn.start : end], by_id.get(turn.question_id or 0)) for turn, end in turns]
    context |= {"speakers": Counter(turn.speaker for turn, _ in turns).most_common(50), "questions": questions}
    return render(request, "transcripts/transcript.html", context)


@require_POST
@in_study
def assign(request: Request, study: Study, source_id: int) -> HttpResponse:
    source = get_object_or_404(Source.objects.of(study), pk=source_id)
    chosen = {str(question.pk): question for question in _questions(source.interview)}.get(
        request.POST.get("question", "")
    )
    turn = Turn.objects.of(study).filter(source=source, pk__in=numbers([request.POST.get("turn", "")])).first()
    if turn is None:
        raise InputError("Choose a turn first.")
    actions.assign(request.user, turn, chosen)
    return redirect(redirect("transcript", study.pk, source.pk).url + f"#turn-{turn.pk}")
