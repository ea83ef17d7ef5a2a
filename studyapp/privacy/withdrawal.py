"""Withdrawing a participant. Only their pseudonym, their group and the log of what was done stay."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from django.contrib.auth.models import User
from django.db.models import F
from django.utils import timezone

from analysis.qualitative.privacy.phrases import PhraseFinder
from analysis.qualitative.privacy.shared_runs import RUN_LENGTH, runs_among, runs_of, spans_of, words_of
from pipeline.errors import InputError
from studyapp.coding.models import Memo
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.interviews.marks import mark_as_from_deleted_words
from studyapp.interviews.models import Identity, Participant, Source
from studyapp.privacy import erasing
from studyapp.privacy.models import Approval, Placeholder
from studyapp.privacy.people import key_of_participant
from studyapp.privacy.review import Occurrence
from studyapp.privacy.speech import SURELY_QUOTED, Speech
from studyapp.privacy.texts import spoken_texts, written_texts
from studyapp.privacy.traces import WITHDRAWN, Traces
from studyapp.transcripts import audio
from studyapp.transcripts.actions import fingerprint_of
from studyapp.transcripts.models import Arrival, Recording


def backups_holding(traces: Traces) -> list[Path]:
    """The automatic backups that have the participant's name, words or audio."""
    recordings = Recording.objects.of(traces.study).filter(interview__in=traces.interview_ids)
    holding = erasing.backups_holding(traces.study, traces.sources, recordings, [traces.identity.name])
    return sorted({*holding, *erasing.backups_mentioning(traces.study, traces.identifiers)})


def withdraw(
    user: User, participant: Participant, reviewed: str, keys: Collection[str], more: Sequence[str] = ()
) -> None:
    """Delete what a participant said and who they are, and erase the chosen traces of both elsewhere.

    `reviewed` is the checksum of the review of their `Traces` that the owner saw, and `keys` are the ticked ones.
    """
    study = participant.study
    with change(user, study, Action.WITHDRAW, Right.IDENTIFY) as entry:
        participant.refresh_from_db()
        if participant.withdrawn:
            raise InputError(f"{participant} has withdrawn already.")
        traces = Traces(participant, more)
        chosen = traces.review().chosen(reviewed, keys)
        backups = backups_holding(traces)
        erasing.replace(study, chosen)
        _delete_emptied_memos(study, chosen)
        _delete_interviews_content(participant)
        withhold_what_remains(participant, traces.speech, traces.identifiers)
        _forget_who_they_are(participant)
        erasing.leave_no_trace(study, backups)
        entry.about(participant, replaced=len(chosen))


def withhold_what_remains(participant: Participant, speech: Speech, identifiers: Sequence[str] = ()) -> None:
    """Inside a change that has deleted some speech: mark the researchers' texts that repeat it, or name its speaker.

    Until now the gate has withheld such words by comparing them with the speech and the name, which are gone.
    """
    study = participant.study
    texts = written_texts(study)
    runs = speech.runs_among({run for text in texts for run in runs_of(text.value)})
    runs -= runs_among(runs, [text.value for text in spoken_texts(study)])
    finder = PhraseFinder([*speech.short_quotations, *identifiers])
    for text in texts:
        repeated = max((len(words_of(text.value[start:end])) for start, end in spans_of(runs, text.value)), default=0)
        is_quoted = repeated >= (SURELY_QUOTED if text.is_of_a_guide else RUN_LENGTH)
        if is_quoted or any(not match.is_doubtful for match in finder.find(text.value)):
            mark_as_from_deleted_words(participant, *text.key[:3])


def _delete_emptied_memos(study: Study, erased: Iterable[Occurrence]) -> None:
    touched = {occurrence.text.pk for occurrence in erased if occurrence.text.model is Memo}
    for memo in Memo.objects.of(study).filter(pk__in=touched, text=WITHDRAWN):
        Arrival.objects.of(study).create(study=study, fingerprint=str(memo.guid))
        memo.delete()


def _delete_interviews_content(participant: Participant) -> None:
    study = participant.study
    sources = Source.objects.of(study).filter(interview__participant=participant)
    Arrival.objects.of(study).filter(source__in=sources).update(source=None)
    for source in sources:
        Arrival.objects.of(study).create(study=study, fingerprint=str(source.guid))
        if source.kind == Source.Kind.TRANSCRIPT:
            Arrival.objects.of(study).create(study=study, fingerprint=fingerprint_of(source.text))
    for interview in participant.interviews.all():
        audio.discard(interview.recordings.all())
        interview.responses.all().delete()
        interview.events.all().delete()
    sources.delete()
    Approval.objects.of(study).filter(interview__participant=participant).delete()
    participant.interviews.update(
        title="", link_key=None, slot=None, view={}, finished=timezone.now(), version=F("version") + 1
    )


def _forget_who_they_are(participant: Participant) -> None:
    study = participant.study
    Identity.objects.of(study).filter(participant=participant).delete()
    Placeholder.objects.of(study).filter(person=key_of_participant(participant.pk)).update(person="")
    participant.withdrawn = timezone.now()
    participant.attributes = {}
    participant.may_record = participant.may_quote = participant.may_share = False
    participant.save()
