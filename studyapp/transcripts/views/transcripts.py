"""These views import a transcript, show it, and tie its turns to the interview's questions."""

from collections import Counter
from functools import partial

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis.qualitative.transcripts import MAX_BYTES, read_transcript
from pipeline.errors import InputError
from studyapp.core.access import Request, Right, in_study, requires
from studyapp.core.forms import numbers
from studyapp.core.models import Study
from studyapp.interviews.models import Interview, Question, Source
from studyapp.transcripts import actions, importing
from studyapp.transcripts.forms import OffsetForm, TranscriptForm
from studyapp.transcripts.models import Turn, spans

_MOST_SPEAKERS_LISTED = 50


@requires(Right.INTERVIEW)
def add_transcript(request: Request, study: Study, interview_id: int | None = None) -> HttpResponse:
    """Import a transcript for the interview in the address, or else for the participant that the form names."""
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id) if interview_id else None
    form = TranscriptForm(request, files=request.FILES or None)
    if interview:
        del form.fields["pseudonym"]

    def save(file: UploadedFile, offset: float, pseudonym: str = "") -> Source:
        file_name = str(file.name)
        transcript = read_transcript(file_name, file.read(MAX_BYTES + 1))  # One byte more shows that it is too long.
        source, is_new = importing.import_transcript(
            request.user, study, transcript.turns, interview or pseudonym, file_name, offset
        )
        if not is_new:
            messages.info(request, "This transcript was imported before, so nothing was added. Here it is.")
        if transcript.warnings:
            # A warning names the speaker, and a message waits in the session, where no name may be.
            messages.info(request, "A speaker's name that was misspelt once has been corrected.")
        return source

    if source := form.submit(save):
        return redirect("transcript", study.pk, source.pk)
    context = {"study": study, "tab": "interviews", "interview": interview, "form": form}
    return render(request, "transcripts/add.html", context)


@in_study
def transcript(request: Request, study: Study, source_id: int) -> HttpResponse:
    """Show a transcript turn by turn. A POST renames its speakers, or moves it on the interview's clock."""
    source = get_object_or_404(Source.objects.of(study), pk=source_id, kind=Source.Kind.TRANSCRIPT)
    if "speaker" in request.POST:
        new_names = dict(zip(request.POST.getlist("was"), request.POST.getlist("speaker"), strict=False))
        actions.rename_speakers(request.user, source, new_names)
        return redirect("transcript", study.pk, source.pk)

    form = OffsetForm(request, initial={"offset": source.offset})
    if form.submit(partial(actions.set_offset, request.user, source)):
        return redirect("transcript", study.pk, source.pk)

    questions = _questions_in_order(source.interview)
    question_by_id: dict[int | None, Question] = {question.pk: question for question in questions}
    turns = [(turn, source.text[turn.start : end], question_by_id.get(turn.question_id)) for turn, end in spans(source)]
    turns_by_speaker = Counter(turn.speaker for turn, _, _ in turns)
    context = {
        "study": study,
        "tab": "interviews",
        "source": source,
        "interview": source.interview,
        "form": form,
        "turns": turns,
        "speakers": turns_by_speaker.most_common(_MOST_SPEAKERS_LISTED),
        "questions": questions,
    }
    return render(request, "transcripts/transcript.html", context)


@require_POST
@in_study
def assign_turn(request: Request, study: Study, source_id: int) -> HttpResponse:
    """Tie the chosen turn to the chosen question, or let it go by its time again if no question is chosen."""
    source = get_object_or_404(Source.objects.of(study), pk=source_id)
    turn_ids = numbers([request.POST.get("turn", "")])
    turn = Turn.objects.of(study).filter(source=source, pk__in=turn_ids).first()
    if turn is None:
        raise InputError("Choose a turn first.")
    offered = {str(question.pk): question for question in _questions_in_order(source.interview)}
    actions.assign(request.user, turn, offered.get(request.POST.get("question", "")))
    return redirect(reverse("transcript", args=[study.pk, source.pk]) + f"#turn-{turn.pk}")


def _questions_in_order(interview: Interview) -> list[Question]:
    """Return the interview's questions, in the order in which this participant saw the steps."""
    questions = Question.objects.of(interview.study).filter(step__in=interview.order).select_related("step")
    return sorted(questions, key=lambda question: interview.order.index(question.step_id))
