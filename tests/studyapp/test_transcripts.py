import shutil
import subprocess
import uuid

import pytest
from django.urls import reverse

from analysis.qualitative.transcripts import Turn
from pipeline.errors import InputError
from studyapp.coding import actions as coding
from studyapp.core.models import Change
from studyapp.interviews.models import Source
from studyapp.transcripts import actions, audio
from tests.conftest import unavailable
from tests.studyapp.test_access import read


def test_each_turn_is_tied_to_what_was_on_screen_and_quotations_follow(world):
    opening, plot, weights = world.interview.steps()
    zoom = {"range": ["2020-03-29T14:00:00", "2020-03-29T15:00:00"]}
    world.interview.events.all().delete()
    for seconds, step, view in (
        (0, opening, {}),
        (60, plot, {}),
        (90, plot, zoom | {"question": world.rating.pk}),
        (200, None, {}),
    ):
        world.interview.events.create(study=world.study, seconds=seconds, kind="step", step=step, view=view)
    source = actions.add_transcript(
        world.owner, world.interview, [Turn("A", time, "Some words") for time in (5, 75, 110, None, 300)]
    )
    quotation = coding.apply_code(world.owner, source, 24, 28, "Some", "x").quotation

    def places():
        quotation.refresh_from_db()
        return [(turn.step, turn.question) for turn in source.turns.all()]

    assert places()[1:] == [(plot, world.question), (plot, world.rating), (plot, world.rating), (None, None)]
    assert (quotation.step, quotation.view) == (plot, zoom)
    actions.set_offset(world.owner, source, -60)
    assert [step for step, _ in places()] == [None, opening, opening, opening, None]
    actions.assign(world.owner, source.turns.all()[2], weights.questions.get())
    assert ([step for step, _ in places()], quotation.step) == ([None, opening, weights, weights, None], weights)


def test_the_command_imports_once_and_speakers_can_be_merged(command, tmp_path, admin_client):
    (tmp_path / "Surname.txt").write_text("Interviewer: Why?\n\nGuest: Because.\n\nVisitor: Yes.")
    for _ in range(2):
        imported = command("import_transcript", tmp_path / "Surname.txt", "--study", "New")
    assert (imported["participant"], imported["turns"][1]) == (
        "P1",
        {"speaker": "Guest", "start": None, "text": "Because."},
    )
    source = Source.unscoped.get()
    names = {"was": ["Interviewer", "Guest", "Visitor"], "speaker": ["Guest", "P1", "P1"]}
    admin_client.post(reverse("transcript", args=[source.study_id, source.pk]), names)
    assert [turn.speaker for turn in source.turns.all()] == ["Guest", "P1", "P1"]


def test_audio_needs_consent_takes_repeated_pieces_and_is_deleted_without_a_transcripts_approval(world, client):
    key, add = (
        uuid.uuid4(),
        lambda number, content: audio.add_piece(world.owner, world.interview, key, number, 1, content),
    )
    recording = add(0, b"OggS01")
    recording.path.write_bytes(b"OggS01 left by a crash")
    add(1, b"23"), add(1, b"23"), add(0, b"OggS01")
    with pytest.raises(InputError, match="not on the server"):
        add(3, b"67")
    url = reverse("recording", args=[world.study.pk, recording.pk])
    assert (read(client.get(url)), client.get(url, headers={"Range": "bytes=5-"}).content) == ("OggS0123", b"123")
    assert client.post(url, {"delete": ""}).status_code == 302
    assert (recording.path.exists(), Change.objects.of(world.study).latest("pk").action) == (False, "delete_audio")
    world.participant.may_record = False
    world.participant.save()
    with pytest.raises(InputError, match="not consented"):
        audio.add_piece(world.owner, world.interview, uuid.uuid4(), 0, 0, b"OggS")
    assert client.get(reverse("recording", args=[world.study.pk, world.recording.pk])).status_code == 404


def test_whisper_transcribes_synthesised_speech_with_timestamps(world, client, work, command, settings, tmp_path):
    if not shutil.which("espeak-ng"):
        unavailable("no espeak-ng on PATH")
    settings.WHISPER_MODEL = "openai/whisper-tiny"
    command("download_whisper")
    speech = '<speak>I think the alarm is wrong. <break time="32s"/> The patient was sleeping all night.</speak>'
    subprocess.run(["espeak-ng", "-m", "-v", "en-us", "-s", "130", "-w", tmp_path / "a.wav", speech], check=True)
    with (tmp_path / "a.wav").open("rb") as file:
        client.post(
            reverse("upload_audio", args=[world.study.pk, world.interview.pk]), {"file": file, "offset": "1:00"}
        )
    recording = world.interview.recordings.latest("pk")
    client.post(reverse("recording", args=[world.study.pk, recording.pk]), {"language": "English"})
    work()
    recording.refresh_from_db()
    assert recording.job.error == ""
    source, times = recording.transcript, [turn.seconds for turn in recording.transcript.turns.all()]
    assert all(word in source.text.lower() for word in ("think", "wrong", "patient", "night")), source.text
    assert (source.offset, times[0] < 2, 25 <= times[-1] < 38) == (60, True, True)
