"""Every write to an interview and to what was answered in it."""

import uuid
from datetime import timedelta
from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F
from django.dispatch import Signal
from django.utils import timezone

from analysis.qualitative.anchoring import edits_between
from analysis.qualitative.counterbalancing import counterbalanced
from analysis.qualitative.transcripts.files import plain_text
from pipeline.errors import InputError
from studyapp.core.access import Guest, Right, change
from studyapp.core.models import Action
from studyapp.interviews.guides import prepare_figures
from studyapp.interviews.models import Guide, Interview, Question, Response, Source, Step
from studyapp.interviews.people import participant_named

MAX_ANSWER_LENGTH = 100_000

source_edited = Signal()
"""Sent inside the saving transaction, with the `source`, the `edits` to its text, and whether it is `anonymising`."""


class StaleText(Exception):
    """Another page has saved this text since the caller read it."""

    def __init__(self, source: Source) -> None:
        self.source = source


def start_interview(
    user: User, guide: Guide, pseudonym: str, group: str = "", invented: bool = False, **consents: bool
) -> Interview:
    """Each group goes through the Latin square on its own, and takes the first slot that is free."""
    study = guide.study
    with change(user, study, Action.START_INTERVIEW, Right.INTERVIEW) as entry:
        guide = Guide.objects.of(study).select_for_update().get(pk=guide.pk)
        participant = participant_named(user, study, pseudonym, group, **consents)
        steps = [step for step in guide.steps.all() if step.is_for(participant.group)]
        if not steps:
            raise InputError("This guide has no step for this participant. Add one first.")
        taken = set(guide.interviews.filter(participant__group=participant.group).values_list("slot", flat=True))
        slot = next(slot for slot in count() if slot not in taken)
        interview = Interview(study=study, guide=guide, participant=participant, interviewer=user, invented=invented)
        interview.slot, interview.order = slot, counterbalanced([(step.pk, step.block) for step in steps], slot)
        interview.save()
        prepare_figures(steps)
        return entry.about(interview)


def _update(user: User, interview: Interview, action: Action, **values: Any) -> None:
    with change(user, interview.study, action, Right.INTERVIEW) as entry:
        Interview.objects.of(interview.study).filter(pk=interview.pk).update(version=F("version") + 1, **values)
        entry.about(interview).refresh_from_db()


def drop_out(user: User, interview: Interview) -> None:
    """What was said stays. The next participant of the group gets this one's order."""
    _update(user, interview, Action.DROP_OUT, slot=None, link_key=None, finished=interview.finished or timezone.now())


def reopen(user: User, interview: Interview) -> None:
    _update(user, interview, Action.REOPEN_INTERVIEW, finished=None)


def issue_link(user: User, interview: Interview, hours: int) -> None:
    """It replaces any earlier link."""
    refuse_withdrawn(interview)
    _update(
        user, interview, Action.ISSUE_LINK, link_key=uuid.uuid4(), link_expires=timezone.now() + timedelta(hours=hours)
    )


def revoke_link(user: User, interview: Interview) -> None:
    _update(user, interview, Action.REVOKE_LINK, link_key=None)


def set_pace(user: User, interview: Interview, self_paced: bool) -> None:
    _update(user, interview, Action.SET_PACE, self_paced=self_paced)


def refuse_withdrawn(interview: Interview) -> None:
    """Reads afresh, since a page may have been open since before the withdrawal."""
    if Interview.objects.of(interview.study).filter(pk=interview.pk, participant__withdrawn__isnull=False).exists():
        raise InputError("This participant has withdrawn, so nothing more is stored.")


def save_text(
    user: User | Guest,
    interview: Interview,
    place: Question | Step,
    text: str,
    *,
    base: int = 0,
    revision: int = 1,
    editor: str = "",
) -> Source:
    """Store the answer to a question, or the notes on a step, for a page that last saw the revision `base`.

    A page's own saves may be repeated or arrive out of order; its highest revision wins. A save
    that would overwrite what another page wrote raises `StaleText`.
    """
    text, study = plain_text(text), interview.study
    if len(text) > MAX_ANSWER_LENGTH:
        raise InputError(f"An answer holds at most {MAX_ANSWER_LENGTH:,} characters. Shorten it.")
    question, step = (place, place.step) if isinstance(place, Question) else (None, place)
    with change(user, study, Action.SAVE_TEXT, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        source, _ = (
            Source.objects.of(study)
            .select_for_update()
            .get_or_create(
                study=study, interview=interview, step=step, question=question, kind="answer" if question else "notes"
            )
        )
        own = bool(editor) and editor == source.editor
        if not own and base != source.revision and text != source.text:
            raise StaleText(source)
        if not own or revision > source.revision:
            edits = edits_between(source.text, text)
            source.text, source.revision, source.editor = text, max(revision, source.revision + 1), editor
            source.save()
            source_edited.send(Source, source=source, edits=edits, anonymising=False)
        return entry.about(source, revision=source.revision)


def save_response(user: User | Guest, interview: Interview, question: Question, value: Any) -> None:
    options, study = range(len(question.labels)), interview.study
    length = len(options) if question.kind == Question.Kind.RANKING else 1
    if not (
        isinstance(value, list)
        and len(value) == length
        and all(v is None or (type(v) is int and v in options) for v in value)
    ):
        raise InputError("That is not one of this question's options.")
    with change(user, study, Action.SAVE_RESPONSE, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        responses = Response.objects.of(study)
        entry.about(
            responses.update_or_create({"value": value}, study=study, interview=interview, question=question)[0]
        )
        Interview.objects.of(study).filter(pk=interview.pk).update(version=F("version") + 1)
