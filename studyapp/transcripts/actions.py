"""Every write to a transcript."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, count

from django.contrib.auth.models import User
from django.dispatch import Signal

from analysis.qualitative import transcripts
from analysis.qualitative.anchoring import Edit, applied, edits_between, moved
from analysis.qualitative.transcripts.files import plain_text
from pipeline.errors import InputError
from pipeline.storage import checksum
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.core.names import clean_name
from studyapp.interviews.actions import StaleText, refuse_withdrawn, source_edited
from studyapp.interviews.conducting import event_at
from studyapp.interviews.models import Guide, Interview, Participant, Question, Source
from studyapp.interviews.people import participant_named
from studyapp.transcripts.models import SEPARATOR, Turn, spans

turns_aligned = Signal()
"""Sent with the `source` whose turns may now belong to other steps."""


def interview_for(user: User, study: Study, pseudonym: str, file_name: str = "") -> Interview:
    """For a transcript that belongs to no interview yet. A file's name is used only if it looks like a pseudonym."""
    with change(user, study, Action.ADD_INTERVIEW, Right.INTERVIEW) as entry:
        taken = {name.casefold() for name in Participant.objects.of(study).values_list("pseudonym", flat=True)}
        stem = re.fullmatch(r"([A-Za-z]{1,2}[-_]?\d{1,4})(\.\w+)?", file_name)
        pseudonym = pseudonym or (stem[1] if stem else next(f"P{n}" for n in count(1) if f"p{n}" not in taken))
        participant = participant_named(user, study, pseudonym)
        if waiting := participant.interviews.exclude(sources__kind=Source.Kind.TRANSCRIPT).last():
            return entry.about(waiting)
        guide = Guide.objects.of(study).last()
        order = [step.pk for step in guide.steps.all() if step.is_for(participant.group)] if guide else []
        interview = Interview(study=study, guide=guide, participant=participant, interviewer=user, order=order)
        interview.save()
        return entry.about(interview)


def fingerprint_of(text: str) -> str:
    """A checksum that is equal for the same words, whichever program saved them."""
    return checksum(text.split())


def text_of(turns: Sequence[transcripts.Turn]) -> str:
    return SEPARATOR.join(turn.text for turn in turns)


def add_transcript(user: User, interview: Interview, turns: Sequence[transcripts.Turn], offset: float = 0) -> Source:
    """The file's name is not kept, since it is often the participant's."""
    study = interview.study
    with change(user, study, Action.ADD_TRANSCRIPT, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        earlier = interview.sources.filter(kind=Source.Kind.TRANSCRIPT)
        if earlier.filter(text=text_of(turns)).exists():
            raise InputError("This interview has that transcript already.")
        title = f"Transcript {earlier.count() + 1}".removesuffix(" 1")
        source = Source(study=study, interview=interview, kind=Source.Kind.TRANSCRIPT, title=title, offset=offset)
        source.text = text_of(turns)
        source.save()
        starts = accumulate((len(turn.text) + len(SEPARATOR) for turn in turns), initial=0)
        Turn.objects.of(study).bulk_create(
            Turn(study=study, source=source, start=start, speaker=turn.speaker, seconds=turn.start)
            for turn, start in zip(turns, starts, strict=False)
        )
        source.arrivals.create(study=study, fingerprint=fingerprint_of(source.text))
        _align(source)
        return entry.about(source)


def _align(source: Source) -> None:
    """A timed turn gets what was on screen as it began. Any other goes with the turn before it."""
    events, changed = list(source.interview.events.all()), []
    firsts = dict(
        Question.objects.of(source.study)
        .filter(step__in=source.interview.order)
        .order_by("-pk")
        .values_list("step", "pk")
    )
    place: tuple[int | None, int | None, dict] = (None, None, {})
    for turn in source.turns.all():
        if turn.by_hand:
            place = turn.step_id, turn.question_id, {}
        elif events and turn.seconds is not None:
            event = event_at(events, turn.seconds + source.offset)
            step, view = (event.step_id, event.view) if event else (None, {})
            seen = {key: view[key] for key in ("range", "zoom", "moment") if view.get(key) and step}
            place = step, step and (view.get("question") or firsts.get(step)), seen
        if place != (turn.step_id, turn.question_id, turn.view):
            turn.step_id, turn.question_id, turn.view = place
            changed.append(turn)
    Turn.objects.of(source.study).bulk_create(
        changed, update_conflicts=True, unique_fields=["id"], update_fields=["step", "question", "view"]
    )
    turns_aligned.send(Source, source=source)


def set_offset(user: User, source: Source, offset: float) -> Source:
    with change(user, source.study, Action.SET_OFFSET, Right.INTERVIEW) as entry:
        source.offset = offset
        source.save(update_fields=["offset"])
        _align(source)
        return entry.about(source, offset=offset)


def assign(user: User, turn: Turn, question: Question | None) -> None:
    """Without a question, the turn goes by its time or its neighbour again."""
    with change(user, turn.study, Action.ASSIGN_TURN) as entry:
        turn.question, turn.step, turn.by_hand = question, question.step if question else None, bool(question)
        entry.about(turn).save()
        _align(turn.source)


def rename_speakers(user: User, source: Source, names: dict[str, str]) -> None:
    """Two speakers who get the same name are merged."""
    with change(user, source.study, Action.RENAME_SPEAKERS) as entry:
        source = Source.objects.of(source.study).get(pk=source.pk)
        renamed = {old: new and clean_name(new, "a speaker") for old, new in names.items() if old != new}
        entry.remember(source, *source.turns.filter(speaker__in=renamed))
        relabel(source, renamed)
        entry.about(source)


def relabel(source: Source, speakers: Mapping[str, str]) -> None:
    """Inside a change: give each of these speakers their new name. Two may swap names."""
    turns = {old: list(source.turns.filter(speaker=old).values_list("pk", flat=True)) for old in speakers}
    for old, new in speakers.items():
        source.turns.filter(pk__in=turns[old]).update(speaker=new)
    if speakers:
        source.revision += 1
        source.save(update_fields=["revision"])


def correct(user: User, source: Source, start: int, end: int, revision: int, words: str, speaker: str = "") -> None:
    """Replace the passage [start, end) of that revision, and its speaker if it is a turn."""
    with change(user, source.study, Action.CORRECT_TEXT) as entry:
        source = Source.objects.of(source.study).select_for_update().get(pk=source.pk)
        if source.revision != revision or not start <= end <= len(source.text):
            raise StaleText(source)
        turns = spans(source)
        turn = next((turn for turn, last in turns if (turn.start, last) == (start, end)), None)
        if turns and not turn:
            raise StaleText(source)
        entry.remember(source, *source.turns.filter(start__gte=start), *source.quotations.filter(end__gte=start))
        edit(
            source,
            [(start + a, start + b, new) for a, b, new in edits_between(source.text[start:end], plain_text(words))],
        )
        if turn and speaker != turn.speaker:
            source.turns.filter(pk=turn.pk).update(speaker=speaker and clean_name(speaker, "a speaker"))
            source.revision += 1
            source.save(update_fields=["revision"])
        entry.about(source, start=start)


def edit(source: Source, edits: Sequence[Edit], anonymising: bool = False) -> None:
    """Inside a change. Turns and quotations move with their words."""
    if not edits:
        return
    turns = list(source.turns.filter(start__gt=edits[0][0]))
    for turn in turns:
        turn.start = moved(turn.start - 1, edits, is_end=True) + 1  # By the line end before it.
    Turn.objects.of(source.study).bulk_create(
        turns, update_conflicts=True, unique_fields=["id"], update_fields=["start"]
    )
    source.text, source.revision, source.editor = applied(source.text, edits), source.revision + 1, ""
    source.save()
    source_edited.send(Source, source=source, edits=edits, anonymising=anonymising)
