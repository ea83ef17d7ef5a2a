"""Every form of every page is sent twice, and sent from a stale page. A form without an expectation fails."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import resolve, reverse

from analysis.conjectures import Plan
from analysis.qualitative.transcripts import Turn
from studyapp.coding import actions as coding
from studyapp.coding import codebook
from studyapp.coding.models import Code
from studyapp.conjectures import actions as conjectures
from studyapp.core import invitations
from studyapp.core.actions import create_study, set_role, undo
from studyapp.core.models import HeldMembership
from studyapp.interviews import actions as interviews
from studyapp.interviews import conducting, guides
from studyapp.reports.exports import export
from studyapp.runs import tasks
from studyapp.runs.models import Patient
from studyapp.runs.sealing import seal
from studyapp.transcripts import actions as transcripts
from tests.builders import segment_table
from tests.pages import crawl, form_with, forms_on, press
from tests.studyapp.privacy.steps import address_of, before_and_after, coded


class Stale(Enum):
    """What happens when a second person sends the form after the first, from a page that they opened before."""

    REFUSED = auto()
    """Nothing is stored, and whatever they typed is still on the page."""
    ADDS = auto()
    """They make a second thing of their own, as they meant to."""
    AGREES = auto()
    """They ask for what is so already, and nothing changes."""


REFUSED, ADDS, AGREES = Stale


@dataclass
class Expected:
    when_stale: Stale
    values: Callable = lambda world, typed: {}
    """What is filled in, given a text that differs between the two people."""
    writes: bool = True


def typing(*names, **more):
    return lambda world, typed: dict.fromkeys(names, typed) | more


def file(name, content):
    return SimpleUploadedFile(name, content)


RENAME = Expected(REFUSED, typing("name"))
NOT_SENT = {("logout", "Log out"), ("password", "Change password")}
"""These end the session. test_accounts.py has them."""
FORMS = {
    ("studies", "Create study"): Expected(ADDS, typing("name")),
    ("members", "Set role"): Expected(AGREES, typing(username="out")),
    ("members", "Invite as new"): Expected(ADDS, typing("username")),
    ("members", "Confirm"): Expected(AGREES),
    ("remove_member", "Remove"): Expected(REFUSED),
    ("members", "Reset password"): Expected(ADDS),
    ("imports", "Import"): Expected(ADDS, lambda w, typed: {"name": typed, "upload": file("seizures.csv", b"onset")}),
    ("train", "Start training"): Expected(ADDS),
    ("training", "Cancel the rest"): Expected(AGREES),
    ("patient", "Train"): Expected(ADDS),
    ("moment", "Save this moment"): Expected(REFUSED, typing("label", "note")),
    ("moment", "Remove"): Expected(REFUSED),
    ("segment_sets", "Add segments"): Expected(
        ADDS, lambda w, typed: {"name": typed, "upload": file("a.csv", w.table)}
    ),
    ("segment_set", "Classify"): Expected(ADDS),
    ("study_patients", "Add to this study"): Expected(AGREES, lambda w, typed: {"patient": w.unshared.pk}),
    ("study", "Start interview"): Expected(ADDS, typing("pseudonym")),
    ("draft_guide", "Draft the guide"): Expected(ADDS, typing("title")),
    ("draft_guide_for_run", "Draft the guide"): Expected(ADDS, typing("title")),
    ("next_version", "Start the next version"): Expected(REFUSED),
    ("add_step", "Save step"): Expected(ADDS, typing("title")),
    ("edit_step", "Save step"): Expected(REFUSED, typing("title", "text")),
    **{("arrange_step", button): Expected(REFUSED) for button in ("Up", "Down", "Remove")},
    **{
        ("interview", button): Expected(REFUSED)
        for button in (
            *("Create a link", "Revoke it", "Make it self-paced", "Follow the console instead"),
            *("They dropped out", "Reopen it"),
        )
    },
    ("add_participant", "Save"): Expected(ADDS, typing("pseudonym")),
    ("participant", "Save"): Expected(REFUSED, typing("group", "name")),
    **{
        (name, "Import"): Expected(ADDS, lambda w, typed: {"file": file("t.txt", f"A: {typed}".encode())})
        for name in ("add_transcript", "add_own_transcript")
    },
    ("transcript", "Rename"): Expected(REFUSED, typing("speaker")),
    ("transcript", "Tie the turns to the screen"): Expected(REFUSED, typing(offset="1:00")),
    ("assign_turn", "Assign"): Expected(AGREES, lambda w, typed: {"turn": w.source.turns.get().pk}),
    ("upload_audio", "Upload"): Expected(ADDS, lambda w, typed: {"file": file("a.wav", b"RIFF" + typed.encode())}),
    ("recording", "Transcribe on this machine"): Expected(REFUSED),
    ("recording", "Delete the audio"): Expected(REFUSED),
    ("anonymise", "Show before and after"): Expected(AGREES, writes=False),
    ("withdraw", "Look again"): Expected(AGREES, writes=False),
    ("withdraw", "Withdraw"): Expected(AGREES, typing(pseudonym="P1")),
    ("withheld", "These are the researchers' own words"): Expected(REFUSED),
    ("coding", "I have finished this transcript"): Expected(AGREES),
    ("coding", "Go on coding"): Expected(AGREES),
    ("add_memo", "Save the memo"): Expected(ADDS, typing("text")),
    ("memo", "Save"): Expected(REFUSED, typing("text")),
    ("undo", "Undo"): Expected(REFUSED),
    ("codebook", "Create"): Expected(ADDS, typing("name")),
    ("codebook", "Move"): Expected(AGREES, lambda w, typed: {"code": w.code.pk}),
    ("code", "Save"): Expected(REFUSED, typing("description")),
    ("code", "Move"): Expected(REFUSED, typing("reason")),
    ("code", "Merge"): Expected(REFUSED, lambda w, typed: {"into": w.theme.pk, "reason": typed}),
    ("code", "Split"): Expected(REFUSED, lambda w, typed: {"name": typed, "quotation": w.quotation.pk}),
    ("code", "Delete"): Expected(REFUSED, typing("reason")),
    ("theory", "Link"): Expected(AGREES, lambda w, typed: {"kind": "explains", "target": w.code.pk}),
    ("theory", "Remove"): Expected(REFUSED),
    ("quotation", "The codes still fit"): Expected(AGREES),
    ("change_coding", "Mark as a negative case"): Expected(AGREES),
    ("agreement", "Make coding blind"): Expected(AGREES),
    ("disagreements", "Keep the code"): Expected(REFUSED, typing("reason")),
    ("disagreements", "Drop it"): Expected(REFUSED, typing("reason")),
    ("exchange", "Import into this study"): Expected(AGREES, lambda w, typed: {"file": file("b.qdc", w.codebook)}),
    ("raise_conjecture", "Raise conjecture"): Expected(ADDS, lambda w, typed: {"claim": typed, "run": w.run.pk}),
    ("conjecture", "Start the test"): Expected(REFUSED),
    ("conjecture", "Register"): Expected(REFUSED),
    ("open_seal", "Open"): Expected(REFUSED),
    ("follow_up", "Show it next to P1"): Expected(REFUSED),
    ("follow_up", "Add it to the next interview"): Expected(REFUSED),
    ("seals", "Seal"): Expected(REFUSED, lambda w, typed: {"patient": w.patient.pk}),
    ("take_out_patient", "Take it out"): Expected(REFUSED),
    ("take_out_segments", "Take it out"): Expected(REFUSED),
}
for _page in ("patient_access", "segment_set_access"):
    FORMS[_page, "Add it to this study"] = Expected(AGREES)
    FORMS[_page, "Give it away"] = Expected(REFUSED, typing(username="mate"))
for _what in ("patient", "segment_set", "run", "study", "guide", "interview", "transcript", "recording", "conjecture"):
    FORMS[f"change_{_what}", "Rename"] = RENAME
    FORMS[f"change_{_what}", "Remove for good"] = Expected(REFUSED)

_BOOKKEEPING = ("sessions.session", "core.change", "core.snapshot", "runs.datachange")


def stored(without=("sessions.session",)):
    models = [model for model in apps.get_models(include_auto_created=True) if model._meta.label_lower not in without]
    return {model._meta.label: list(model._base_manager.order_by("pk").values_list()) for model in models}


@pytest.fixture
def busy(world, client, tmp_path):
    """The world with enough more in it that every form shows somewhere."""
    w, owner, study = world, world.owner, world.study
    User.objects.filter(pk=owner.pk).update(is_superuser=True)
    owner.refresh_from_db()
    w.table = segment_table(tmp_path / "t.csv").read_bytes()
    set_role(owner, study, "mate", "owner")
    other = create_study(owner, "Without a world")
    codebook.create(owner, other, "Theirs")
    w.codebook = export(owner, other, "qdc").content
    w.unshared = Patient.objects.create(name="unshared", owner=owner)
    invitations.invite(owner, study, "invited", "viewer")
    HeldMembership.unscoped.create(study=study, user=User.objects.create_user("held"), role="viewer")
    seal(owner, study, Patient.objects.create(name="sealed", owner=owner))
    conjectures.perform(owner, conjectures.new_attempt(owner, w.conjecture, Plan("drift")))
    conjectures.register(owner, conjectures.raise_conjecture(owner, study, "Registered.", w.run), Plan("sleep"))
    conducting.record_event(owner, interviews.start_interview(owner, w.guide, "P2"), "finish")
    interviews.set_pace(owner, interviews.start_interview(owner, w.guide, "P3"), True)
    twice = transcripts.add_transcript(owner, transcripts.interview_for(owner, study, "P4"), [Turn("A", 0, "One two")])
    coded(owner, twice, "One two", "only mine")
    transcripts.correct(owner, twice, 0, 7, 0, "One more two", "A")
    for user in (owner, w.teammate):
        coding.set_finished(user, twice.interview, True)
    guides.next_version(owner, w.guide)
    press(client, reverse("moment", args=[w.run.pk]), "Save this moment", label="Odd")
    w.training = tasks.start_training(owner, [w.unshared], "svm")
    return w


def forms_by_button(client, world):
    """Each button's first page. The world's own rows come first, since the expectations name them."""
    rows = (world.code, world.interview, world.participant, world.conjecture, world.patient, world.run)
    first = [row.get_absolute_url() for row in rows] + [reverse("moment", args=[world.run.pk])]
    first += [address_of("withdraw", world.participant), address_of("transcript", world.source)]
    pages = {address: client.get(address) for address in first}
    pages |= crawl(client, "/", skip=r"^/admin/|\.(svg|png|pdf|json|csv|xlsx|tex|html|docx|pptx)\b|/export/|/search/\?")
    found = {}
    for address, page in pages.items():
        if page.status_code == 200 and page["Content-Type"].startswith("text/html"):
            for form in forms_on(page):
                for button in form.buttons:
                    name = resolve((form.buttons[button][-1] or form.action).partition("?")[0]).url_name
                    found.setdefault((name, button.partition(":")[0]), (address, form.action, button))
    return found


def open_form(client, address, action, button):
    page = client.get(address)
    form = next(form for form in forms_on(page) if form.action == action and button in form.buttons)
    if "confirmation" in page.text and button.startswith("Remove"):
        form.values["confirmation"] = page.context["thing"].name
    return form


def check(client, world, place, expected):
    """What is wrong with one form, if anything."""
    mine, theirs = open_form(client, *place), open_form(client, *place)
    button, before = place[-1], stored()
    first = mine.send(client, button, **expected.values(world, "First"))
    after_one = stored()
    if first.status_code not in (200, 302) or (after_one != before) != expected.writes:
        return f"the first click gave {first.status_code}: {first.context and first.context.get('problem')}"
    second = mine.send(client, button, **expected.values(world, "First"))
    if stored() != after_one or (second.status_code, second.get("Location")) != (
        first.status_code,
        first.get("Location"),
    ):
        return f"the second click gave {second.status_code}, or stored something"
    data = stored(_BOOKKEEPING)
    values = expected.values(world, "Second")
    stale = theirs.send(client, button, **values)
    is_refusal = stale.status_code in (400, 404, 409) or 'role="alert">' in stale.text
    happened = ADDS if stored(_BOOKKEEPING) != data else REFUSED if is_refusal else AGREES
    if happened is not expected.when_stale or stale.status_code >= 500:
        return f"the stale page gave {stale.status_code}: {happened}"
    if happened is REFUSED and "Second" in values.values() and "Second" not in stale.text:
        return "what was typed is lost"
    return None


def test_every_form_twice_and_from_a_stale_page(busy, client):
    places = forms_by_button(client, busy)
    assert sorted(set(places) - NOT_SENT - set(FORMS)) == [], "These forms need an expectation."
    assert sorted(set(FORMS) - set(places)) == []
    wrong = {}
    for key, expected in FORMS.items():
        with transaction.atomic():
            wrong[key] = check(client, busy, places[key], expected)
            transaction.set_rollback(True)
    assert {key: problem for key, problem in wrong.items() if problem} == {}


def test_the_last_step_of_anonymising_twice(world, client):
    interviews.save_text(world.owner, world.interview, world.step, "Ring 555-1234.")
    form = form_with(before_and_after(client, world.interview), "Replace and approve")
    assert [form.send(client).status_code for _ in range(2)] == [302, 302]


@pytest.mark.parametrize(("name", "values"), [("quick_code", {"code": "x"}), ("quick_conjecture", {"claim": "X."})])
def test_the_consoles_dialogs_twice(world, client, name, values):
    def send():
        return client.post(address_of(name, world.interview), values, headers={"Idempotency-Key": "1"}).text

    first = send()
    after_one = stored()
    assert send() == first
    assert stored() == after_one


def test_a_refused_text_is_shown_beside_the_newer_one_and_can_be_sent_again(world, client):
    stale = form_with(client.get(world.memo.get_absolute_url()), "Save")
    coding.edit_memo(world.owner, world.memo, "The newer text")
    refusal = stale.send(client, text="Mine")
    assert "is now “The newer text”" in refusal.text
    form_with(refusal, "Save").send(client)
    world.memo.refresh_from_db()
    assert world.memo.text == "Mine"


def test_a_mistake_in_a_stale_form_does_not_make_it_fresh(world, client):
    stale = form_with(client.get(world.code.get_absolute_url()), "Save")
    codebook.describe(world.teammate, world.code, "artefact", description="Newer")
    corrected = form_with(stale.send(client, colour="red"), "Save")
    assert corrected.send(client, colour="#ff0000").status_code == 409


def test_remove_on_a_removed_moment_does_not_make_it_again(world, client):
    address = reverse("moment", args=[world.run.pk])
    press(client, address, "Save this moment", label="Odd")
    stale = form_with(client.get(address), "Remove")
    press(client, address, "Remove")
    stale.send(client, "Remove")
    assert not world.run.moments.exists()


def test_a_bulk_move_is_all_or_nothing_and_one_undo(world, client):
    one, two, last = (codebook.create(world.owner, world.study, name) for name in "abc")
    address = reverse("codebook", args=[world.study.pk])
    assert press(client, address, "Move", code=[one.pk, two.pk, last.pk], parent=last.pk).status_code == 400
    assert not last.children.exists()
    press(client, address, "Move", code=[one.pk, two.pk], parent=last.pk)
    assert last.children.count() == 2
    undo(world.owner, world.study)
    assert not Code.unscoped.filter(parent=last).exists()


def test_sending_a_stale_form_again_does_not_restore_a_consent_that_was_taken_away(world, client):
    address = world.participant.get_absolute_url()
    stale = form_with(client.get(address), "Save")
    press(client, address, "Save", may_quote=[], name="Newer Name")
    refusal = stale.send(client, group="Nurse")
    assert "“May quote” is now not ticked" in refusal.text
    form_with(refusal, "Save").send(client)
    world.participant.refresh_from_db()
    assert world.participant.group == "Nurse"
    assert world.participant.consents == ["record", "share"]
    assert "Newer Name" in client.get(address).text
