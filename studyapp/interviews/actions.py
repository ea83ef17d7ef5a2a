"""Every write to an interview."""

from django.contrib.auth.models import User
from django.dispatch import Signal
from django.utils import timezone

from pipeline.errors import InputError
from studyapp.core.access import change
from studyapp.core.names import clean_name, find_named
from studyapp.interviews.models import Answer, Guide, Interview, Participant, Question

MAX_ANSWER_LENGTH = 100_000

answer_edited = Signal()
"""Sent inside the saving transaction, with `answer` and its `old_text`."""


class StaleAnswer(Exception):
    """Another page has saved this answer since the caller read it."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def start_interview(user: User, guide: Guide, pseudonym: str, group: str = "", invented: bool = False) -> Interview:
    study = guide.study
    with change(user, study, "start_interview") as entry:
        if not Guide.objects.of(study).select_for_update().get(pk=guide.pk).steps.exists():
            raise InputError("This guide has no steps yet. Add one first.")
        pseudonym, participants = clean_name(pseudonym, "a participant"), Participant.objects.of(study)
        participant = find_named(participants, pseudonym)
        if participant and group and group.casefold() != participant.group.casefold():
            raise InputError(
                f"{participant} is already in another group. Leave the group empty, or use a new pseudonym."
            )
        participant = participant or participants.create(study=study, pseudonym=pseudonym, group=group)
        interview = Interview(study=study, guide=guide, participant=participant, interviewer=user, invented=invented)
        interview.save()
        return entry.about(interview)


def save_answer(
    user: User,
    interview: Interview,
    question: Question,
    text: str,
    *,
    base: int = 0,
    revision: int = 1,
    editor: str = "",
) -> Answer:
    """Store `text` as `revision`, for a page that last saw the revision `base`.

    A page's own saves may be repeated or arrive out of order; its highest revision wins. A save
    that would overwrite what another page wrote raises `StaleAnswer`.
    """
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if len(text) > MAX_ANSWER_LENGTH:
        raise InputError(f"An answer holds at most {MAX_ANSWER_LENGTH:,} characters. Shorten it.")
    study = interview.study
    with change(user, study, "save_answer") as entry:
        answers = Answer.objects.of(study).select_for_update()
        answer, _ = answers.get_or_create(study=study, interview=interview, question=question)
        own = bool(editor) and editor == answer.editor
        if not own and base != answer.revision and text != answer.text:
            raise StaleAnswer(answer)
        if not own or revision > answer.revision:
            old_text = answer.text
            answer.text, answer.revision, answer.editor = text, max(revision, answer.revision + 1), editor
            answer.save()
            answer_edited.send(Answer, answer=answer, old_text=old_text)
        return entry.about(answer, revision=answer.revision)


def finish_interview(user: User, interview: Interview) -> None:
    with change(user, interview.study, "finish_interview") as entry:
        interview.finished = interview.finished or timezone.now()
        entry.about(interview).save(update_fields=["finished"])
