import re

import pytest
from django.core.management import CommandError

from studyapp.coding import actions as coding
from studyapp.interviews.models import Interview, Source
from studyapp.interviews.people import save_participant
from studyapp.privacy.approval import standing_approvals
from studyapp.transcripts import actions as transcripts
from studyapp.transcripts.models import Arrival
from tests.pages import form_with
from tests.studyapp.privacy.steps import address_of, anonymise, before_and_after, coded, interviewed, withdraw

SAID = (
    "At Great Ormond Street Hospital the team is great. Great Ormond Street Hospital, or GOSH, gave Keppra. "
    "Great, I said, and Dr Li ran a Random Forest and XGBoost with Zelda. Ask Qorvath at zq@ward.example."
)
ELSEWHERE = "Great plots. I trained at Great Ormond Street Hospital with Zelda Qorvath, which was great."


@pytest.fixture
def sources(world):
    return interviewed(world, "P2", SAID, name="Zelda Qorvath"), interviewed(world, "P3", ELSEWHERE)


def texts(sources):
    return [Source.unscoped.get(pk=source.pk).text for source in sources]


def test_only_known_people_and_addresses_are_ticked_and_the_rest_is_offered(client, sources):
    offers = client.get(address_of("anonymise", sources[0].interview)).context["offers"]
    ticked = [offer.term.typed for offer in offers if offer.is_ticked]
    assert ticked == [
        "Zelda Qorvath; Zelda; Qorvath",
        "zq@ward.example",
    ]
    counts = {offer.term.typed: offer.count for offer in offers if not offer.is_ticked}
    assert counts["Great Ormond Street Hospital; GOSH"] == 3
    assert {"Dr Li", "Keppra", "Random Forest", "XGBoost"} <= set(counts)


def test_a_phrase_is_replaced_whole_and_in_this_interview_alone(world, client, sources):
    quotation = coded(world.owner, sources[0], "GOSH, gave Keppra", "drug").quotation
    page = before_and_after(client, sources[0].interview, also=["Great Ormond"])
    counts = {section.title: len(section.occurrences) for section in page.context["review"].sections}
    assert counts == {"In this interview": 6, "In another interview: P3": 2}
    assert texts(sources) == [SAID, ELSEWHERE]
    form_with(page, "Replace and approve").send(client)
    assert texts(sources) == [
        "At [Name 1] the team is great. [Name 1], or [Name 1], gave Keppra. "
        "Great, I said, and Dr Li ran a Random Forest and XGBoost with [Person 1]. Ask [Person 1] at [Address 1].",
        ELSEWHERE,
    ]
    quotation.refresh_from_db()
    assert quotation.text == "[Name 1], gave Keppra"


def test_the_next_interview_gets_the_same_placeholders(client, sources):
    anonymise(client, sources[0].interview, also=["Great Ormond"])
    anonymise(client, sources[1].interview)
    assert texts(sources)[1] == "Great plots. I trained at [Name 1] with [Person 1], which was great."


def test_each_occurrence_is_chosen_alone_and_the_reviewer_can_add_words(world, client):
    source = interviewed(world, "P2", "The night nurse saw it. Any night nurse would.")
    first_step = form_with(client.get(address_of("anonymise", source.interview)), "Show before and after")
    page = first_step.send(client, chosen=["0"], words=["night nurse"], replacement=["[a colleague]"])
    form = form_with(page, "Replace and approve")
    form.send(client, erase=form.values["erase"][:1])
    assert texts([source]) == ["The [a colleague] saw it. Any night nurse would."]


def test_the_speakers_label_and_the_studys_notes_lose_the_name_too(world, client):
    source = interviewed(world, "P2", ("Zelda Qorvath", "Yes."), ("Interviewer", "Thanks, Zelda."))
    memo = coding.add_memo(world.owner, world.study, world.study, "Qorvath was kind.")
    anonymise(client, source.interview)
    memo.refresh_from_db()
    assert [turn.speaker for turn in source.turns.all()] == ["[Person 1]", "Interviewer"]
    assert memo.text == "[Person 1] was kind."


def test_text_that_came_after_the_reviewer_began_is_not_approved(world, client, sources):
    page = before_and_after(client, sources[0].interview)
    transcripts.correct(world.owner, sources[0], 0, len(SAID), 0, f"{SAID} And Ann.", "Guest")
    answer = form_with(page, "Replace and approve").send(client)
    assert answer.status_code == 409
    assert "Qorvath" in texts(sources)[0]
    assert standing_approvals(world.study) == {}


def test_the_page_does_not_tell_which_name_has_which_pseudonym(world, client, sources):
    client.force_login(world.teammate)
    other = sources[1].interview
    for page in (client.get(address_of("anonymise", other)), before_and_after(client, other)):
        main = page.text.partition("In another interview")[0]
        assert "Zelda Qorvath" in main
        assert not re.search(r"\bP2\b", main)


@pytest.mark.parametrize("by_an_earlier_release", [False, True])
def test_importing_the_file_again_does_not_bring_erased_words_back(
    world, client, command, tmp_path, by_an_earlier_release
):
    path = tmp_path / "t.txt"
    path.write_text("Interviewer: Who else saw that alarm?\n\nGuest: Ask Qorvath about it.")
    line = "import_transcript", path, "--study", "Study"
    interview = Interview.unscoped.get(pk=command(*line, "--participant", "P2")["interview"])
    anonymise(client, interview, also=["Qorvath"])
    if by_an_earlier_release:
        Arrival.unscoped.all().delete()
    assert command(*line)["interview"] == interview.pk
    with pytest.raises(CommandError, match="erased words back"):
        command(*line, "--participant", "P9")
    assert not Source.unscoped.filter(text__contains="Qorvath").exists()


def test_a_withdrawn_participants_transcript_cannot_come_back(world, client, command, tmp_path):
    path = tmp_path / "t.txt"
    path.write_text("Guest: Zorbs frighten me.")
    interview = Interview.unscoped.get(pk=command("import_transcript", path, "--study", "Study")["interview"])
    interview.participant.may_share = True
    interview.participant.save()
    anonymise(client, interview)
    coding.add_memo(world.owner, world.study, interview, "Zorbs again")
    command("export", "Study", "--out", tmp_path / "p.qdpx")
    withdraw(client, interview.participant)
    with pytest.raises(CommandError, match="has withdrawn"):
        command("import_transcript", path, "--study", "Study")
    assert command("import_qdpx", tmp_path / "p.qdpx", "--study", "Study")["sources"] == 0
    assert "Zorbs" not in client.get(f"{world.study.get_absolute_url()}memos/").text


def test_a_participants_group_is_reviewed_too(world, client):
    source = interviewed(world, "P2", "We work at Vinterberg Hospital.")
    save_participant(world.owner, source.interview.participant, "P2", "Vinterberg Hospital nurses")
    anonymise(client, source.interview, also=["Vinterberg"])
    assert Interview.unscoped.get(pk=source.interview_id).participant.group == "[Name 1] nurses"
