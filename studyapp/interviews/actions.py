"""This module makes every write to an interview and to what was answered in it."""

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
"""This signal is sent while a text is saved, with the `source`, its `edits` and whether they are `anonymising`."""


class StaleText(Exception):
    """Another page has saved this text since the caller read it."""

    def __init__(self, source: Source) -> None:
        self.source = source


def start_interview(
    user: User, guide: Guide, pseudonym: str, group: str = "", invented: bool = False, **consents: bool
) -> Interview:
    """Create an interview, with the guide's steps in a counterbalanced order.

    Args:
        user: The interviewer.
        guide: The guide to follow, which can no longer be edited afterwards.
        pseudonym: A new or a known participant.
        group: The participant's group, which decides the steps that they see.
        invented: Whether the interview is a made-up example.
        consents: The participant's `may_record`, `may_quote` and `may_share`.
    """
    study = guide.study
    with change(user, study, Action.START_INTERVIEW, Right.INTERVIEW) as entry:
        guide = Guide.objects.of(study).select_for_update().get(pk=guide.pk)
        participant = participant_named(user, study, pseudonym, group, **consents)
        steps = guide.steps_for(participant.group)
        if not steps:
            raise InputError("This guide has no step for this participant. Add one first.")
        slot = _first_free_slot(guide, participant.group)
        interview = Interview.objects.of(study).create(
            study=study,
            guide=guide,
            participant=participant,
            interviewer=user,
            invented=invented,
            slot=slot,
            order=counterbalanced([(step.pk, step.block) for step in steps], slot),
        )
        prepare_figures(steps)
        return entry.about(interview)


def _first_free_slot(guide: Guide, group: str) -> int:
    """Return the first row of the Latin square that nobody of this group has. Each group goes through it alone."""
    taken = set(guide.interviews.filter(participant__group=group).values_list("slot", flat=True))
    return next(slot for slot in count() if slot not in taken)


def drop_out(user: User, interview: Interview) -> None:
    """End an interview early. What was said stays, and the group's next participant gets its order of steps."""
    finished = interview.finished or timezone.now()
    _update(user, interview, Action.DROP_OUT, slot=None, link_key=None, finished=finished)


def reopen(user: User, interview: Interview) -> None:
    """Let a finished interview go on."""
    _update(user, interview, Action.REOPEN_INTERVIEW, finished=None)


def issue_link(user: User, interview: Interview, hours: int) -> None:
    """Give the participant's screen a link that is valid for that many hours. Any earlier link stops working."""
    refuse_withdrawn(interview)
    expires = timezone.now() + timedelta(hours=hours)
    _update(user, interview, Action.ISSUE_LINK, link_key=uuid.uuid4(), link_expires=expires)


def revoke_link(user: User, interview: Interview) -> None:
    _update(user, interview, Action.REVOKE_LINK, link_key=None)


def set_pace(user: User, interview: Interview, self_paced: bool) -> None:
    """Set whether the participant turns the steps and types the answers, or follows the console."""
    _update(user, interview, Action.SET_PACE, self_paced=self_paced)


def _update(user: User, interview: Interview, action: Action, **values: Any) -> None:
    """Store these fields of an interview as one logged change, and refresh the caller's copy."""
    with change(user, interview.study, action, Right.INTERVIEW) as entry:
        _advance_version(interview, **values)
        interview.refresh_from_db()
        entry.about(interview)


def _advance_version(interview: Interview, **values: Any) -> None:
    """Make the open screens fetch the interview's state again, and store any other fields with that."""
    Interview.objects.of(interview.study).filter(pk=interview.pk).update(version=F("version") + 1, **values)


def refuse_withdrawn(interview: Interview) -> None:
    """Raise an `InputError` if the participant has withdrawn. This reads afresh, since a page may be older."""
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
    """Store the typed answer to a question, or the interviewer's notes on a step.

    One page's saves may be repeated or arrive out of order, and its highest revision wins.

    Args:
        user: Who typed it.
        interview: The interview that it belongs to.
        place: The question that is answered, or the step that the notes are on.
        text: The whole text.
        base: The revision that the page last had from the server.
        revision: The page's number for this save, which rises as the user types.
        editor: The page's name for itself.

    Raises:
        StaleText: The save would overwrite what another page has written since `base`.
    """
    text = plain_text(text)
    if len(text) > MAX_ANSWER_LENGTH:
        raise InputError(f"An answer holds at most {MAX_ANSWER_LENGTH:,} characters. Shorten it.")
    with change(user, interview.study, Action.SAVE_TEXT, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        source = _locked_source(interview, place)
        is_same_page = bool(editor) and editor == source.editor
        if not is_same_page and base != source.revision and text != source.text:
            raise StaleText(source)
        is_overtaken = is_same_page and revision <= source.revision
        if not is_overtaken:
            edits = edits_between(source.text, text)
            source.text = text
            source.revision = max(revision, source.revision + 1)
            source.editor = editor
            source.save()
            source_edited.send(Source, source=source, edits=edits, anonymising=False)
        return entry.about(source, revision=source.revision)


def _locked_source(interview: Interview, place: Question | Step) -> Source:
    """Return the answer to a question or the notes on a step, locked. An empty text is created if there is none."""
    study = interview.study
    sources = Source.objects.of(study).select_for_update()
    if isinstance(place, Question):
        source, _ = sources.get_or_create(
            study=study, interview=interview, step=place.step, question=place, kind=Source.Kind.ANSWER
        )
    else:
        source, _ = sources.get_or_create(
            study=study, interview=interview, step=place, question=None, kind=Source.Kind.NOTES
        )
    return source


def save_response(user: User | Guest, interview: Interview, question: Question, value: Any) -> None:
    """Store or replace the response to a rating, a choice or a ranking.

    For a rating or a choice, `value` is a list that holds the option's index. For a ranking it lists each option's
    rank from 0. None stands for what has been left open.
    """
    if not _is_valid_response(question, value):
        raise InputError("That is not one of this question's options.")
    study = interview.study
    with change(user, study, Action.SAVE_RESPONSE, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        response, _ = Response.objects.of(study).update_or_create(
            study=study, interview=interview, question=question, defaults={"value": value}
        )
        _advance_version(interview)
        entry.about(response)


def _is_valid_response(question: Question, value: Any) -> bool:
    option_count = len(question.labels)
    expected_length = option_count if question.kind == Question.Kind.RANKING else 1
    if not isinstance(value, list) or len(value) != expected_length:
        return False
    given = [index for index in value if index is not None]
    return all(type(index) is int and 0 <= index < option_count for index in given)
