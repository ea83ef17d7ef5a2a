"""Every write of audio. Nothing is taken or played without the participant's consent to recording."""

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
_SIGNATURES = {
    b"\x1aE\xdf\xa3": "audio/webm",
    b"OggS": "audio/ogg",
    b"RIFF": "audio/wav",
    b"fLaC": "audio/flac",
    b"ID3": "audio/mpeg",
    b"\xff": "audio/mpeg",
}


def _content_type(start: bytes) -> str:
    """From the bytes, so that nothing else is ever served as audio."""
    found = (
        "audio/mp4" if start[4:8] == b"ftyp" else next((t for s, t in _SIGNATURES.items() if start.startswith(s)), "")
    )
    if not found or start[:2] == b"\xff\xfe":
        raise InputError("That is not audio. Choose a WAV, MP3, M4A, MP4, OGG, FLAC or WebM file.")
    return found


@transaction.atomic
def _consenting(interview: Interview) -> Interview:
    interview = Interview.objects.of(interview.study).select_for_update().get(pk=interview.pk)
    if not interview.participant.may_record:
        raise InputError(f"{interview.participant} has not consented to being recorded.")
    return interview


def _write(recording: Recording, path: Path, chunks: Iterable[bytes]) -> None:
    """After the acknowledged part, over whatever a crash left there."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(recording.size)
        for chunk in chunks:
            recording.size += file.write(chunk)
            if recording.size > MAX_BYTES:
                raise InputError("A recording holds at most 4 GB.")
        file.flush()
        os.fsync(file.fileno())
    recording.pieces += 1


def add_piece(user: User, interview: Interview, key: uuid.UUID, number: int, age: float, content: bytes) -> Recording:
    """The browser sends numbered pieces in order, and may repeat one. `age` is how long ago it began to record."""
    study = interview.study
    with change(user, study, Action.RECORD_AUDIO, Right.INTERVIEW) as entry:
        interview = _consenting(interview)
        recording = interview.recordings.filter(key=key).first()
        if recording is None and number == 0 and not Recording.unscoped.filter(key=key).exists():
            if not interview.begun:
                conducting.add_to_event_log(interview, Event.Kind.STEP)
            offset = (timezone.now() - (interview.begun or timezone.now())).total_seconds() - age
            recording = Recording(
                study=study, interview=interview, key=key, content_type=_content_type(content), offset=offset
            )
        if recording is None or number > recording.pieces or recording.deleted:
            raise InputError("The start of this recording is not on the server.")
        if number == recording.pieces:
            _write(recording, recording.path, [content])
            recording.save()
        return entry.about(recording, piece=number)


def upload(user: User, interview: Interview, file: UploadedFile, offset: float) -> Recording:
    _consenting(interview)
    if (file.size or 0) > MAX_BYTES:
        raise InputError("A recording holds at most 4 GB.")
    recording = Recording(study=interview.study, interview=interview, key=uuid.uuid4(), offset=offset)
    recording.content_type = _content_type(file.read(12))
    draft = recording.path.with_name(f".{recording.path.name}.partial")
    try:
        _write(recording, draft, file.chunks())  # Outside the transaction, which would hold up everyone else.
        with change(user, interview.study, Action.UPLOAD_AUDIO, Right.INTERVIEW) as entry:
            _consenting(interview)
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
        entry.about(recording).save(update_fields=["deleted"])
    recording.path.unlink(missing_ok=True)


def discard(recordings: Iterable[Recording]) -> None:
    """Inside a change: delete these recordings, and their audio once that change is stored."""
    for recording in recordings:
        if recording.job:
            jobs.cancel(recording.job)
        transaction.on_commit(partial(recording.path.unlink, missing_ok=True))
        recording.delete()


def start_transcribing(user: User, recording: Recording, language: str = "") -> None:
    with change(user, recording.study, Action.START_TRANSCRIBING, Right.INTERVIEW) as entry:
        _consenting(recording.interview)
        recording.refresh_from_db()
        if recording.deleted or recording.transcript or (recording.job and recording.job.active):
            raise InputError("This recording is deleted, transcribed, or being transcribed.")
        recording.job = jobs.enqueue(
            transcribe_task, "Transcribing", recording.pk, user.pk, language, study=recording.study
        )
        entry.about(recording).save()


@task(queue_name="slow")
def transcribe_task(job_id: int, recording_id: int, user_id: int, language: str) -> None:
    from analysis.qualitative.speech import transcribe

    def work(progress: Progress) -> None:
        row = Recording.unscoped.filter(pk=recording_id)
        recording = row.get()
        turns = transcribe(recording.path, settings.WHISPER_MODEL, language, progress)
        if not turns:
            raise InputError("No speech was heard in this recording.")
        with transaction.atomic():
            row.update(
                transcript=add_transcript(User.objects.get(pk=user_id), recording.interview, turns, recording.offset)
            )

    jobs.perform(job_id, work)
