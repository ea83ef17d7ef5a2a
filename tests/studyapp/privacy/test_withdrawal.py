import pytest
from django.urls import reverse

from studyapp.coding import actions as coding
from studyapp.coding import codebook
from studyapp.coding.models import Memo
from studyapp.conjectures.actions import raise_conjecture
from studyapp.core.accounts import first_account
from studyapp.core.actions import set_role
from studyapp.core.models import Study
from studyapp.interviews.models import Participant, Source
from studyapp.privacy.anonymising import approve
from tests.pages import form_with, press
from tests.studyapp.privacy.steps import address_of, coded, files_of, interviewed, withdraw

QUESTION = "What would you need to see before you trust it?"
SAID = "I do not know what to say. My hands shake whenever that horrid buzzer goes off at night."
OTHER = "Zelda told me, and Ana Qorvath agrees. I do not know what to add. Ring 912 345 678. Will will know."


@pytest.fixture
def source(world):
    contact = "zq@ward.example, +351 912345678"
    return interviewed(world, "P2", ("Interviewer", QUESTION), SAID, name="Zelda Will Qorvath", contact=contact)


def test_the_name_the_contact_details_and_the_words_go_and_nothing_else_does(world, client, source):
    other = interviewed(world, "P3", ("Interviewer", QUESTION), OTHER, name="Ana Qorvath")
    approve(world.owner, other.interview)
    memo = coding.add_memo(
        world.owner, world.study, world.study, "Mail ZQ@ward.example: “hands shake, whenever that horrid buzzer”!"
    )
    claim = raise_conjecture(world.owner, world.study, "Qorvath thinks it is sleep.", world.run)
    withdraw(client, source.interview.participant)
    for row in (other, memo, claim):
        row.refresh_from_db()
    assert other.text == (
        f"{QUESTION}\n\n[withdrawn] told me, and Ana Qorvath agrees. I do not know what to add. Ring [withdrawn]. "
        "[withdrawn] will know."
    )
    assert memo.text == "Mail [withdrawn]: “[withdrawn]”!"
    assert claim.claim == "[withdrawn] thinks it is sleep."
    assert "[withdrawn] told me" in files_of(client, world.study)["qdpx"]


def test_doubtful_traces_are_shown_though_not_ticked(world, client, source):
    interviewed(world, "P3", OTHER, name="Ana Qorvath")
    review = client.get(address_of("withdraw", source.interview.participant)).context["review"]
    assert [each.words for each in review if not each.is_proposed] == ["Qorvath", "will", "I do not know what to"]


def test_an_interviewers_quotation_goes_and_another_participants_own_words_stay(world, client, source):
    words = SAID.partition(". ")[2]
    other = interviewed(world, "P3", ("Interviewer", f"Someone said: {words}"), "The same. " + SAID[:36])
    withdraw(client, source.interview.participant)
    other.refresh_from_db()
    assert other.text == "Someone said: [withdrawn].\n\nThe same. " + SAID[:36]


def test_words_that_the_owner_keeps_stay_in_the_study_and_out_of_its_files(world, client, source):
    memo = coding.add_memo(world.owner, world.study, world.study, f"They said: {SAID}")
    withdraw(client, source.interview.participant, erase=[])
    assert Memo.unscoped.get(pk=memo.pk).text == memo.text
    assert not any("horrid" in text for text in files_of(client, world.study).values())


@pytest.mark.parametrize("fate", ["deleted", "renamed", "merged"])
def test_history_never_copies_an_in_vivo_name_and_loses_a_reason_about_it(world, client, source, fate):
    code = coded(world.owner, source, "horrid buzzer", None).code
    {
        "deleted": lambda: codebook.delete(world.owner, code, "hands shake"),
        "renamed": lambda: codebook.describe(world.owner, code, "Fear", "hands shake"),
        "merged": lambda: codebook.merge(world.owner, code, world.code, "hands shake"),
    }[fate]()
    history = reverse("history", args=[world.study.pk])
    assert "horrid" not in client.get(history).text
    assert "hands shake" in client.get(history).text
    withdraw(client, source.interview.participant)
    assert "hands shake" not in client.get(history).text


def test_a_trace_that_appears_after_the_list_was_made_stops_the_withdrawal(world, client, source):
    form = form_with(client.get(address_of("withdraw", source.interview.participant)), "Withdraw")
    coding.add_memo(world.owner, world.study, world.study, "Zelda rang.")
    answer = form.send(client, "Withdraw", pseudonym="P2")
    assert answer.status_code == 409
    assert "<del>Zelda</del>" in answer.text
    assert Source.unscoped.filter(pk=source.pk).exists()


def test_the_owner_can_look_for_other_words(world, client, source):
    memo = coding.add_memo(world.owner, world.study, world.study, "Zizi rang.")
    form = form_with(client.get(address_of("withdraw", source.interview.participant)), "Look again")
    form_with(form.send(client, "Look again", more="Zizi"), "Withdraw").send(client, "Withdraw", pseudonym="p2")
    assert Memo.unscoped.get(pk=memo.pk).text == "[withdrawn] rang."


def test_an_open_console_is_told_and_stores_nothing_more(world, client):
    console = address_of("console", world.interview)
    version = client.get(f"{console}state").json()["version"]
    withdraw(client, world.participant)
    assert client.get(f"{console}state", {"version": version}).status_code == 410
    assert "has withdrawn" in client.get(console).text
    for name, values in (("quick_code", {"code": "late"}), ("quick_conjecture", {"claim": "Late"})):
        assert client.post(address_of(name, world.interview), values).status_code == 400


def test_a_name_that_is_kept_is_not_exported_once_it_is_forgotten(world, client, source):
    coding.add_memo(world.owner, world.study, world.study, "Zelda withdrew by phone.")
    withdraw(client, source.interview.participant, erase=[])
    assert not any("Zelda" in text for text in files_of(client, world.study).values())


def test_a_form_from_before_the_withdrawal_stores_nothing(world, client):
    raising = reverse("raise_conjecture", args=[world.study.pk]) + f"?quotation={world.quotation.pk}"
    claim = form_with(client.get(raising), "Raise conjecture")
    memo = form_with(client.get(world.quotation.get_absolute_url()), "Save the memo")
    withdraw(client, world.participant)
    for answer in (claim.send(client, claim="Their words"), memo.send(client, text="Their words")):
        assert answer.status_code == 404
        assert "Their words" in answer.text
    assert not any("Their words" in text for text in files_of(client, world.study).values())


@pytest.mark.parametrize("page", ["change_interview", "change_transcript"])
def test_what_was_made_from_removed_words_is_withheld_and_found_at_withdrawal(world, client, source, page):
    coded(world.owner, source, "hands shake", None)
    interview = source.interview
    press(client, address_of(page, source if page == "change_transcript" else interview), "Remove for good")
    if page == "change_transcript":
        approve(world.owner, interview)
    assert not any("hands shake" in text for text in files_of(client, world.study).values())
    assert "deleted since" in client.get(reverse("exchange", args=[world.study.pk])).text
    withdraw(client, interview.participant)
    assert "hands shake" not in client.get(reverse("codebook", args=[world.study.pk])).text


def test_withdrawing_from_real_interviews_changes_nobody_elses_words(world, client, command, real_data):
    for path in sorted((real_data / "interviews").glob("*.txt")):
        command("import_transcript", path, "--study", "Real")
    study = Study.objects.get(name="Real")
    set_role(first_account(), study, "own", "owner")
    others = Source.objects.of(study).exclude(interview__participant__pseudonym="P3")
    before = [source.text for source in others]
    withdraw(client, Participant.objects.of(study).get(pseudonym="P3"))
    assert [source.text for source in others.all()] == before
