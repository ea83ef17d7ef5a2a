"""This module makes every write to a transcript: adding it, placing its turns, and correcting its words."""

import re
from collections.abc import Mapping, Sequence
from itertools import count

from django.contrib.auth.models import User

from analysis.qualitative import transcripts
from analysis.qualitative.anchoring import Edit, applied, edits_between, moved
from analysis.qualitative.transcripts.files import plain_text
from pipeline.errors import InputError
from pipeline.storage import checksum
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.core.names import clean_name
from studyapp.interviews.actions import StaleText, refuse_withdrawn, source_edited
from studyapp.interviews.models import Guide, Interview, Participant, Question, Source
from studyapp.interviews.people import participant_named
from studyapp.transcripts.alignment import align_turns
from studyapp.transcripts.models import SEPARATOR, Turn, spans, update_turns

_FILE_NAMED_BY_PSEUDONYM = re.compile(r"(?P<pseudonym>[A-Za-z]{1,2}[-_]?\d{1,4})(\.\w+)?")
"""This matches names such as `P7.txt` or `DS-02.docx`, which cannot be a person's real name."""


def interview_for(user: User, study: Study, pseudonym: str, file_name: str = "") -> Interview:
    """Return the interview for a transcript that came without one.

    That is the participant's latest interview that has no transcript, or else a new one with the study's latest guide.
    Without a `pseudonym`, the participant is named after the file if that is safe, and is otherwise a new one.
    """
    with change(user, study, Action.ADD_INTERVIEW, Right.INTERVIEW) as entry:
        participant = participant_named(user, study, pseudonym or _default_pseudonym(study, file_name))
        if untranscribed := participant.interviews.exclude(sources__kind=Source.Kind.TRANSCRIPT).last():
            return entry.about(untranscribed)
        guide = Guide.objects.of(study).last()
        order = [step.pk for step in guide.steps_for(participant.group)] if guide else []
        interview = Interview(study=study, guide=guide, participant=participant, interviewer=user, order=order)
        interview.save()
        return entry.about(interview)


def _default_pseudonym(study: Study, file_name: str) -> str:
    """Return the file's name if it looks like a pseudonym, and otherwise the first of P1, P2, … that is free."""
    if match := _FILE_NAMED_BY_PSEUDONYM.fullmatch(file_name):
        return match["pseudonym"]
    taken = {name.casefold() for name in Participant.objects.of(study).values_list("pseudonym", flat=True)}
    return next(f"P{number}" for number in count(1) if f"p{number}" not in taken)


def fingerprint_of(text: str) -> str:
    """Return a checksum that is equal for the same words, whichever program saved them."""
    return checksum(text.split())


def text_of(turns: Sequence[transcripts.Turn]) -> str:
    """Return the text that is stored for these turns: their words alone, with an empty line between turns."""
    return SEPARATOR.join(turn.text for turn in turns)


def add_transcript(user: User, interview: Interview, turns: Sequence[transcripts.Turn], offset: float = 0) -> Source:
    """Store a transcript of an interview, and tie its turns to what was on screen.

    `offset` is where the transcript's 0:00 lies on the interview's clock, in seconds. The transcript is titled by its
    number, since its file's name is often the participant's.
    """
    study = interview.study
    text = text_of(turns)
    with change(user, study, Action.ADD_TRANSCRIPT, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        earlier = interview.sources.filter(kind=Source.Kind.TRANSCRIPT)
        if earlier.filter(text=text).exists():
            raise InputError("This interview has that transcript already.")
        number = earlier.count() + 1
        source = Source.objects.of(study).create(
            study=study,
            interview=interview,
            kind=Source.Kind.TRANSCRIPT,
            title="Transcript" if number == 1 else f"Transcript {number}",
            text=text,
            offset=offset,
        )
        _store_turns(source, turns)
        source.arrivals.create(study=study, fingerprint=fingerprint_of(text))
        align_turns(source)
        return entry.about(source)


def _store_turns(source: Source, turns: Sequence[transcripts.Turn]) -> None:
    rows = []
    start = 0
    for turn in turns:
        rows.append(Turn(study=source.study, source=source, start=start, speaker=turn.speaker, seconds=turn.start))
        start += len(turn.text) + len(SEPARATOR)
    Turn.objects.of(source.study).bulk_create(rows)


def set_offset(user: User, source: Source, offset: float) -> Source:
    """Put a transcript's 0:00 at `offset` seconds on the interview's clock, and tie its turns to the screen anew."""
    with change(user, source.study, Action.SET_OFFSET, Right.INTERVIEW) as entry:
        source.offset = offset
        source.save(update_fields=["offset"])
        align_turns(source)
        return entry.about(source, offset=offset)


def assign(user: User, turn: Turn, question: Question | None) -> None:
    """Tie a turn to a question by hand. With None, the turn goes by its time or by the turn before it again."""
    with change(user, turn.study, Action.ASSIGN_TURN) as entry:
        turn.question = question
        turn.step = question.step if question else None
        turn.by_hand = question is not None
        turn.save()
        align_turns(turn.source)
        entry.about(turn)


def rename_speakers(user: User, source: Source, names: dict[str, str]) -> None:
    """Rename a transcript's speakers, given each new name by the old. Two who get the same name are merged."""
    with change(user, source.study, Action.RENAME_SPEAKERS) as entry:
        source = Source.objects.of(source.study).get(pk=source.pk)
        renamed = {old: _clean_speaker(new) for old, new in names.items() if old != new}
        entry.remember(source, *source.turns.filter(speaker__in=renamed))
        relabel(source, renamed)
        entry.about(source)


def relabel(source: Source, speakers: Mapping[str, str]) -> None:
    """Give each of these speakers their new name. Two may swap names. Call it inside a change."""
    if not speakers:
        return
    turn_ids = {old: list(source.turns.filter(speaker=old).values_list("pk", flat=True)) for old in speakers}
    for old, new in speakers.items():
        source.turns.filter(pk__in=turn_ids[old]).update(speaker=new)
    _advance_revision(source)


def correct(user: User, source: Source, start: int, end: int, revision: int, words: str, speaker: str = "") -> None:
    """Replace one passage of a text: a whole turn of a transcript, or any part of a text that has no turns.

    Args:
        user: Who corrects it.
        source: The text, which is read afresh.
        start: The passage's first code point.
        end: The code point after its last.
        revision: The revision of the text that `start` and `end` refer to.
        words: What the passage should say.
        speaker: Who said it, if the passage is a turn.

    Raises:
        StaleText: The text has changed since that revision, or has no such passage.
    """
    with change(user, source.study, Action.CORRECT_TEXT) as entry:
        source = Source.objects.of(source.study).select_for_update().get(pk=source.pk)
        if source.revision != revision or not start <= end <= len(source.text):
            raise StaleText(source)
        turn = _turn_spanning(source, start, end)
        entry.remember(source, *source.turns.filter(start__gte=start), *source.quotations.filter(end__gte=start))

        edits_in_passage = edits_between(source.text[start:end], plain_text(words))
        edit(source, [(start + edit_start, start + edit_end, new) for edit_start, edit_end, new in edits_in_passage])
        if turn and speaker != turn.speaker:
            source.turns.filter(pk=turn.pk).update(speaker=_clean_speaker(speaker))
            _advance_revision(source)
        entry.about(source, start=start)


def _turn_spanning(source: Source, start: int, end: int) -> Turn | None:
    """Return the turn that is exactly this passage, or None for a text without turns. Otherwise raise `StaleText`."""
    turns = spans(source)
    if not turns:
        return None
    for turn, turn_end in turns:
        if (turn.start, turn_end) == (start, end):
            return turn
    raise StaleText(source)


def edit(source: Source, edits: Sequence[Edit], anonymising: bool = False) -> None:
    """Apply edits, which are in order, to a text. Turns and quotations move with their words. Call it in a change."""
    if not edits:
        return
    first_edit_start, _, _ = edits[0]
    later_turns = list(source.turns.filter(start__gt=first_edit_start))
    for turn in later_turns:
        # A turn follows the line end before it, so that words inserted at its very start become part of it.
        turn.start = moved(turn.start - 1, edits, is_end=True) + 1
    update_turns(source, later_turns, ["start"])

    source.text = applied(source.text, edits)
    source.revision += 1
    source.editor = ""
    source.save()
    source_edited.send(Source, source=source, edits=edits, anonymising=anonymising)


def _clean_speaker(name: str) -> str:
    """Return a speaker's name in its stored form. A speaker may have none."""
    return clean_name(name, "a speaker") if name else ""


def _advance_revision(source: Source) -> None:
    """Make open pages notice a change to a transcript that left its text as it was."""
    source.revision += 1
    source.save(update_fields=["revision"])
