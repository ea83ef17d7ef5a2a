import pytest
from django.urls import reverse

from analysis.conjectures import Plan
from analysis.qualitative.transcripts import Turn
from pipeline.errors import InputError
from studyapp.coding import actions as coding
from studyapp.conjectures import actions as conjectures
from studyapp.core.actions import undo
from studyapp.interviews import conducting, guides
from studyapp.interviews.actions import start_interview
from studyapp.interviews.models import Participant
from studyapp.privacy.anonymising import approve
from studyapp.privacy.consent import Use
from studyapp.privacy.gate import release
from studyapp.transcripts import actions as transcripts
from tests.pages import press, text_of_file
from tests.studyapp.privacy.steps import address_of, coded, files_of, interviewed, withdraw

SAID = "my hands shake whenever that horrid buzzer goes off at night"


def in_files(client, world, words):
    return sorted(name for name, text in files_of(client, world.study).items() if words in text)


def test_a_claim_from_the_console_is_withheld_before_and_after_its_speaker_withdraws(world, client):
    interview = start_interview(world.owner, world.guide, "P2")
    conducting.record_event(world.owner, interview, "step", 1)
    client.post(address_of("quick_conjecture", interview), {"claim": "Zorbs do it"})
    assert in_files(client, world, "Zorbs") == []
    assert "without consent to quote: P2" in client.get(reverse("conjectures", args=[world.study.pk])).text
    withdraw(client, interview.participant, erase=[])
    assert "Zorbs" in client.get(reverse("conjectures", args=[world.study.pk])).text
    assert in_files(client, world, "Zorbs") == []
    assert "having withdrawn: P2" in client.get(reverse("exchange", args=[world.study.pk])).text


def test_a_claim_from_a_quotation_stays_withheld_when_the_quotation_is_gone(world, client):
    approve(world.owner, world.interview)
    assert in_files(client, world, "It is muscle.") == ["report.docx", "report.html"]
    withdraw(client, world.participant, erase=[])
    assert in_files(client, world, "It is muscle.") == []


def test_a_follow_up_step_is_withheld_from_every_version_of_the_slides(world, client):
    attempt = conjectures.perform(world.owner, conjectures.new_attempt(world.owner, world.conjecture, Plan("drift")))
    guide = guides.next_version(world.owner, conjectures.make_step(world.owner, attempt, world.guide).guide)
    slides = reverse("export_guide", args=[world.study.pk, guide.pk, "pptx"])
    assert "We tested" not in text_of_file(client.get(slides).content)
    assert "not yet anonymised and approved: P1" in client.get(guide.get_absolute_url()).text
    approve(world.owner, world.interview)
    assert "We tested" in text_of_file(client.get(slides).content)


def test_words_pasted_into_a_memo_and_a_participants_name_do_not_leave(world, client):
    interviewed(world, "P2", SAID, name="Zelda Qorvath", contact="zq@ward.example")
    pasted = f"Qorvath (zq@ward.example) says “{SAID[3:].upper()}”. Worth a look."
    coding.add_memo(world.owner, world.study, world.study, pasted)
    assert "[name] ([name]) says “[withheld]”. Worth a look." in files_of(client, world.study)["qdpx"]


def test_an_owner_can_release_a_text_that_holds_nobodys_words_and_undo_that(world, client):
    press(client, reverse("withheld", args=[world.study.pk]), "These are the researchers' own words")
    assert "report.html" in in_files(client, world, "It is muscle.")
    undo(world.owner, world.study)
    assert in_files(client, world, "It is muscle.") == []


CHANGES = {
    "corrected": lambda w, s: transcripts.correct(w.owner, s, 0, len(SAID), s.revision, f"{SAID} Ann", "Guest"),
    "one turn's speaker": lambda w, s: transcripts.correct(w.owner, s, 0, len(SAID), s.revision, SAID, "Ann"),
    "speaker renamed": lambda w, s: transcripts.rename_speakers(w.owner, s, {"Guest": "Ann"}),
    "transcript added": lambda w, s: transcripts.add_transcript(w.owner, s.interview, [Turn("", None, "Ann")]),
    "earlier change undone": lambda w, s: undo(w.owner, w.study),
}


@pytest.mark.parametrize("how", CHANGES)
def test_any_change_after_the_review_ends_the_approval(world, client, how):
    source = interviewed(world, "P2", ("Ann", SAID))
    coded(world.owner, source, "horrid buzzer", "fear")
    transcripts.rename_speakers(world.owner, source, {"Ann": "Guest"})
    source.refresh_from_db()
    approve(world.owner, source.interview)
    assert "csv" in in_files(client, world, "horrid")
    CHANGES[how](world, source)
    assert in_files(client, world, "horrid") == []
    assert "needs another review" in client.get(source.interview.get_absolute_url()).text


def test_a_file_is_not_handed_over_if_consent_ends_while_it_is_written(world):
    def write(gate):
        Participant.objects.of(world.study).update(may_quote=False)
        return b""

    approve(world.owner, world.interview)
    with pytest.raises(InputError, match="while the file was being written"):
        release(world.owner, world.study, Use.QUOTE, "csv", write)


def test_quoting_someone_in_a_guide_does_not_publish_their_words(world, client):
    source = interviewed(world, "P2", SAID)
    step = guides.StepContent("Later", [guides.Item(f"A colleague said: “{SAID}”. Do you agree?")])
    guide = guides.create_guide(world.owner, world.study, "Second", [step])
    slides = reverse("export_guide", args=[world.study.pk, guide.pk, "pptx"])
    coding.add_memo(world.owner, world.study, world.study, SAID)
    assert in_files(client, world, "horrid") == []
    assert "A colleague said: “[withheld]”" in text_of_file(client.get(slides).content)
    withdraw(client, source.interview.participant, erase=[])
    assert in_files(client, world, "horrid") == []
    assert "horrid" not in text_of_file(client.get(slides).content)


def test_a_participant_who_repeats_a_question_does_not_hide_it(world, client):
    question = "What would you need to see before you trust such a model?"
    guide = guides.create_guide(world.owner, world.study, "Second", [guides.StepContent("S", [guides.Item(question)])])
    interviewed(world, "P2", f"{question} Well, a trial.")
    slides = reverse("export_guide", args=[world.study.pk, guide.pk, "pptx"])
    assert question in text_of_file(client.get(slides).content)


def test_a_sentence_that_becomes_a_code_in_the_console_is_marked(world, client):
    for name in ("I hate my boss", "hesitant"):
        client.post(address_of("quick_code", world.interview), {"code": name})
    assert in_files(client, world, "my boss") == []
    assert "qdc" in in_files(client, world, "hesitant")
