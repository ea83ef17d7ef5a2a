"""This module makes every write of audio. None is taken without the participant's consent to being recorded."""

import codecs
import os
import uuid
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django_tasks import task

from pipeline.errors import InputError
from pipeline.progress import Progress
from studyapp.core import jobs
from studyapp.core.access import Right, change
from studyapp.core.models import Action
from studyapp.interviews import conducting
from studyapp.interviews.models import Event, Interview
from studyapp.transcripts.actions import add_transcript
from studyapp.transcripts.models import Recording

MAX_BYTES = 4 * 2**30
_TOO_LARGE = "A recording holds at most 4 GB."
_SIGNATURE_BYTES = 12
_CONTENT_TYPE_BY_SIGNATURE = {
    b"\x1aE\xdf\xa3": "audio/webm",
    b"OggS": "audio/ogg",
    b"RIFF": "audio/wav",
    b"fLaC": "audio/flac",
    b"ID3": "audio/mpeg",
    b"\xff": "audio/mpeg",
}


def add_piece(user: User, interview: Interview, key: uuid.UUID, number: int, age: float, content: bytes) -> Recording:
    """Append a piece to the audio that the console is recording, and return the recording.

    Args:
        user: The interviewer.
        interview: The interview that is being recorded.
        key: The browser's name for this recording.
        number: The piece's number, from 0. Pieces come in order, and one that is repeated is stored once.
        age: How many seconds ago the browser began this recording.
        content: The piece's bytes.
    """
    with change(user, interview.study, Action.RECORD_AUDIO, Right.INTERVIEW) as entry:
        interview = _require_consent(interview)
        recording = interview.recordings.filter(key=key).first()
        if recording is None and number == 0 and not Recording.unscoped.filter(key=key).exists():
            recording = _begin_recording(interview, key, age, content)
        if recording is None or number > recording.pieces or recording.deleted:
            raise InputError("The start of this recording is not on the server.")
        if number == recording.pieces:
            _append(recording, recording.path, [content])
            recording.save()
        return entry.about(recording, piece=number)


def _begin_recording(interview: Interview, key: uuid.UUID, age: float, first_piece: bytes) -> Recording:
    """Return an unsaved recording that began `age` seconds ago. This starts the interview's clock if nothing has."""
    if not interview.begun:
        conducting.add_to_event_log(interview, Event.Kind.STEP)
    assert interview.begun, "The first event starts the clock."
    offset = (timezone.now() - interview.begun).total_seconds() - age
    content_type = _content_type(first_piece)
    return Recording(study=interview.study, interview=interview, key=key, content_type=content_type, offset=offset)


def upload(user: User, interview: Interview, file: UploadedFile, offset: float) -> Recording:
    """Store a whole audio file, which starts at `offset` seconds on the interview's clock."""
    _require_consent(interview)
    if (file.size or 0) > MAX_BYTES:
        raise InputError(_TOO_LARGE)
    recording = Recording(study=interview.study, interview=interview, key=uuid.uuid4(), offset=offset)
    recording.content_type = _content_type(file.read(_SIGNATURE_BYTES))
    draft = recording.path.with_name(f".{recording.path.name}.partial")
    try:
        _append(recording, draft, file.chunks())  # Inside the transaction, this would hold up everyone else.
        with change(user, interview.study, Action.UPLOAD_AUDIO, Right.INTERVIEW) as entry:
            _require_consent(interview)  # It may have been taken back during the copy.
            recording.save()
            draft.replace(recording.path)
            return entry.about(recording)
    except BaseException:
        draft.unlink(missing_ok=True)
        recording.path.unlink(missing_ok=True)
        raise


def delete(user: User, recording: Recording) -> None:
    """Delete the audio for good. Its row stays, so that the interview's page can say that there was some."""
    with change(user, recording.study, Action.DELETE_AUDIO, Right.INTERVIEW) as entry:
        if recording.job:
            jobs.cancel(recording.job)
        recording.deleted = timezone.now()
        recording.save(update_fields=["deleted"])
        entry.about(recording)
    recording.path.unlink(missing_ok=True)


def discard(recordings: Iterable[Recording]) -> None:
    """Delete these recordings inside a change, and their audio once that change is stored."""
    for recording in recordings:
        if recording.job:
            jobs.cancel(recording.job)
        transaction.on_commit(partial(recording.path.unlink, missing_ok=True))
        recording.delete()


def start_transcribing(user: User, recording: Recording, language: str = "") -> None:
    """Queue the job that transcribes a recording. Without a `language`, the speech model detects it."""
    with change(user, recording.study, Action.START_TRANSCRIBING, Right.INTERVIEW) as entry:
        _require_consent(recording.interview)
        recording.refresh_from_db()
        is_being_transcribed = recording.job is not None and recording.job.active
        if recording.deleted or recording.transcript or is_being_transcribed:
            raise InputError("This recording is deleted, transcribed, or being transcribed.")
        recording.job = jobs.enqueue(
            transcribe_task, "Transcribing", recording.pk, user.pk, language, study=recording.study
        )
        recording.save()
        entry.about(recording)


@task(queue_name="slow")
def transcribe_task(job_id: int, recording_id: int, user_id: int, language: str) -> None:
    """Transcribe a recording on this machine, and add the transcript to its interview in the user's name."""
    from analysis.qualitative.speech import transcribe  # It loads NumPy.

    def work(progress: Progress) -> None:
        recording = Recording.unscoped.get(pk=recording_id)
        turns = transcribe(recording.path, settings.WHISPER_MODEL, language, progress)
        if not turns:
            raise InputError("No speech was heard in this recording.")
        with transaction.atomic():
            transcript = add_transcript(User.objects.get(pk=user_id), recording.interview, turns, recording.offset)
            Recording.unscoped.filter(pk=recording_id).update(transcript=transcript)

    jobs.perform(job_id, work)


@transaction.atomic
def _require_consent(interview: Interview) -> Interview:
    """Return the interview as it is stored, or raise an `InputError` if its participant may not be recorded."""
    interview = Interview.objects.of(interview.study).select_for_update().get(pk=interview.pk)
    if not interview.participant.may_record:
        raise InputError(f"{interview.participant} has not consented to being recorded.")
    return interview


def _content_type(start: bytes) -> str:
    """Return a file's type from its first bytes, not its name, so that nothing else is ever served as audio."""
    is_utf16_text = start.startswith(codecs.BOM_UTF16_LE)  # It begins like a frame of MP3.
    if not is_utf16_text:
        if start[4:8] == b"ftyp":
            return "audio/mp4"
        for signature, content_type in _CONTENT_TYPE_BY_SIGNATURE.items():
            if start.startswith(signature):
                return content_type
    raise InputError("That is not audio. Choose a WAV, MP3, M4A, MP4, OGG, FLAC or WebM file.")


def _append(recording: Recording, path: Path, chunks: Iterable[bytes]) -> None:
    """Write one piece to disk, and count it in the unsaved recording.

    The piece goes straight after the bytes that have been acknowledged, over whatever a crash left there.
    """
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(recording.size)
        for chunk in chunks:
            recording.size += file.write(chunk)
            if recording.size > MAX_BYTES:
                raise InputError(_TOO_LARGE)
        file.flush()
        os.fsync(file.fileno())
    recording.pieces += 1
