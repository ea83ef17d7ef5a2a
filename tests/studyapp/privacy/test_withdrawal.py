import pytest
from django.urls import reverse

from studyapp.coding import actions as coding
from studyapp.coding import codebook
from studyapp.coding.models import Memo
from studyapp.conjectures.actions import raise_conjecture
from studyapp.interviews.models import Source
from studyapp.privacy.anonymising import approve
from tests.pages import form_with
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
