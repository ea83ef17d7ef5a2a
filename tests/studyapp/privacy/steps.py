"""What a researcher does on the privacy pages."""

from django.urls import reverse

from analysis.qualitative.transcripts import Turn
from studyapp.coding.actions import apply_code
from studyapp.interviews.people import save_participant
from studyapp.privacy.people import save_identity
from studyapp.reports import exports
from studyapp.transcripts.actions import add_transcript, interview_for
from tests.pages import form_with, press, text_of_file


def interviewed(world, pseudonym, *turns, name="", contact=""):
    """A consenting participant's transcript. A turn is its words, or a speaker and their words."""
    interview = interview_for(world.owner, world.study, pseudonym)
    save_participant(world.owner, interview.participant, pseudonym, may_quote=True, may_share=True)
    if name:
        save_identity(world.owner, interview.participant, name, contact)
    turns = [("Guest", turn) if isinstance(turn, str) else turn for turn in turns]
    return add_transcript(world.owner, interview, [Turn(speaker, None, words) for speaker, words in turns])


def coded(user, source, words, name):
    start = source.text.index(words)
    return apply_code(user, source, start, start + len(words), words, name)


def address_of(name, row):
    return reverse(name, args=[row.study_id, row.pk])


def before_and_after(client, interview, also=()):
    """The second step of anonymising, with what is ticked at first and the offered rows that begin with `also`."""
    form = form_with(client.get(address_of("anonymise", interview)), "Show before and after")
    more = [str(n) for n, words in enumerate(form.values["words"]) if words.startswith(tuple(also))]
    return form.send(client, chosen=form.values["chosen"] + more)


def anonymise(client, interview, also=()):
    page = before_and_after(client, interview, also)
    button = "Replace and approve" if "Replace and approve" in page.text else "Approve"
    assert form_with(page, button).send(client, button).status_code == 302


def withdraw(client, participant, **values):
    answer = press(client, address_of("withdraw", participant), "Withdraw", pseudonym=participant.pseudonym, **values)
    assert answer.status_code == 302


def files_of(client, study):
    """The text of every export and report, by its format."""
    addresses = {name: reverse("export", args=[study.pk, name]) for name in exports.FORMATS}
    addresses |= {f"report.{name}": reverse("export_report", args=[study.pk, name]) for name in ("html", "docx")}
    answers = {name: client.get(address) for name, address in addresses.items()}
    assert {answer.status_code for answer in answers.values()} == {200}
    return {name: text_of_file(answer.content) for name, answer in answers.items()}
