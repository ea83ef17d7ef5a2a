import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse

from analysis.conjectures import Plan
from studyapp.coding import actions as coding
from studyapp.conjectures import actions as conjectures
from studyapp.conjectures.models import Attempt, Conjecture
from studyapp.core.actions import create_study
from studyapp.core.backups.saving import stored_files
from studyapp.core.models import Study, StudyData
from studyapp.interviews import drafting, guides
from studyapp.interviews.models import Interview, Source
from studyapp.privacy import erasing
from studyapp.runs.models import DataChange, Patient, Run
from studyapp.runs.sealing import seal
from studyapp.runs.sharing import share
from studyapp.segments.actions import cut_segments
from tests.builders import feature_frame, noise, table_patient, write_edf
from tests.pages import crawl, form_with, press
from tests.studyapp.privacy.steps import files_of
from tests.world import planted_run


@pytest.fixture(autouse=True)
def committed(monkeypatch):
    """A test's transaction never commits, so what waits for that is done at once, apart from the vacuum."""
    monkeypatch.setattr("django.db.transaction.on_commit", lambda work: work())
    monkeypatch.setattr(erasing, "_purge", lambda backups: None)


def pages_of(world):
    study = world.study.pk
    return {
        "patient": reverse("change_patient", args=[world.patient.pk]),
        "run": reverse("change_run", args=[world.run.pk]),
        "segments": reverse("change_segment_set", args=[world.segments.pk]),
        "study": reverse("change_study", args=[study]),
        "guide": reverse("change_guide", args=[study, world.guide.pk]),
        "interview": reverse("change_interview", args=[study, world.interview.pk]),
        "source": reverse("change_transcript", args=[study, world.source.pk]),
        "recording": reverse("change_recording", args=[study, world.recording.pk]),
        "conjecture": reverse("change_conjecture", args=[study, world.conjecture.pk]),
    }


def remove(client, address):
    page = client.get(address)
    assert form_with(page, "Remove for good").send(client, confirmation=page.context["thing"].name).status_code == 302
    return page


def attempt(world, conjecture, plan):
    return conjectures.perform(world.owner, conjectures.new_attempt(world.owner, conjecture, plan))


def assert_the_study_still_works(client, world):
    pages = crawl(client, world.study.get_absolute_url(), within=world.study.get_absolute_url())
    assert {address: page.status_code for address, page in pages.items() if page.status_code != 200} == {}


def test_each_is_renamed_from_its_own_page(world, client):
    for what, address in pages_of(world).items():
        own_page = client.get(address).context["thing"].page
        assert address in client.get(own_page).text, what
        assert f"New {what}" in press(client, address, "Rename", follow=True, name=f" New  {what}").text


@pytest.mark.parametrize("what", ["patient", "run", "segments", "interview", "source", "recording", "conjecture"])
def test_each_is_removed_and_the_study_goes_on(world, client, what):
    conjectures.make_step(world.owner, attempt(world, world.conjecture, Plan("muscle")), world.guide)
    row = getattr(world, what)
    remove(client, pages_of(world)[what])
    assert not type(row)._base_manager.filter(pk=row.pk).exists()
    assert world.recording.path.exists() == (what not in ("interview", "recording"))
    assert_the_study_still_works(client, world)


def test_a_patient_goes_with_every_file_and_interviews_keep_their_words(world, client, home, table_folder):
    attempt(world, world.conjecture, Plan("muscle"))
    client.get(reverse("figure", args=[world.run.pk, "shap", "svg"]))
    cut_segments(world.owner, [world.patient])
    seal(world.owner, world.study, world.patient, 1)
    page = remove(client, pages_of(world)["patient"])
    assert "1 conjecture with their attempts, in “Study”" in page.text
    assert "The figure goes from 2 steps" in page.text
    kept = {path.relative_to(home).parts[:2] for path in stored_files()}
    assert kept == {("audio", world.recording.key.hex), ("segments", world.segments.key.hex)}
    assert (table_folder / "seizures.csv").exists()
    assert "Time plot" in client.get(reverse("ratings", args=[world.study.pk])).text
    assert Source.unscoped.get(pk=world.answer.pk).text == world.answer.text
    assert guides.next_version(world.owner, world.guide).steps.count() == 3
    assert DataChange.objects.first().action == "remove"


def test_the_command_asks_first_and_deletes_uploaded_eeg(admin_client, command, work, home, tmp_path):
    edf = SimpleUploadedFile("a.edf", write_edf(tmp_path / "a.edf", {"C3": noise(30)}).read_bytes())
    admin_client.post("/import/", {"name": "Qorvath", "upload": [edf, SimpleUploadedFile("seizures.csv", b"onset\n")]})
    work()
    with pytest.raises(CommandError, match="Give --yes"):
        command("remove", "qorvath")
    assert list(home.glob("uploads/*/a.edf")) != []
    assert command("remove", "qorvath", "--yes")["removed"] == "Qorvath"
    assert list(stored_files()) == []
    assert "Qorvath" not in admin_client.get("/import/").text


def test_a_patients_old_name_shows_nowhere(world, client):
    attempt(world, world.conjecture, Plan("drift"))
    guides.create_guide(world.owner, world.study, "Drafted", drafting.draft_steps([world.run])[:4])
    figure = reverse("figure", args=[world.run.pk, "shap", "svg"])
    assert "planted" in client.get(figure).text
    press(client, pages_of(world)["patient"], "Rename", name="P07")
    pages = crawl(client, world.study.get_absolute_url(), within=world.study.get_absolute_url())
    assert [address for address, page in pages.items() if b"planted" in b"".join(page)] == []
    assert "planted" not in client.get(figure).text


def test_a_removed_patients_name_leaves_the_titles_of_drafted_steps(world, client):
    guide = guides.create_guide(world.owner, world.study, "Drafted", drafting.draft_steps([world.run])[:4])
    remove(client, pages_of(world)["patient"])
    assert "planted" not in client.get(guide.get_absolute_url()).text


def test_a_cohorts_result_goes_with_one_of_its_patients(world, client, tmp_path):
    second = planted_run(world.owner, table_patient(tmp_path / "p", feature_frame(seed=9)), "second")
    share(world.owner, world.study, [second.patient])
    conjecture = conjectures.raise_conjecture(world.owner, world.study, "All.", world.run, cohort=True)
    attempt(world, conjecture, Plan("drift"))
    remove(client, reverse("change_patient", args=[second.patient_id]))
    assert Conjecture.unscoped.get(pk=conjecture.pk).status == "Removed with its data"
    assert_the_study_still_works(client, world)


def test_removing_a_conjecture_does_not_strengthen_another_verdict(world, client):
    attempt(world, world.conjecture, Plan("channels", only="O1"))
    other = conjectures.raise_conjecture(world.owner, world.study, "T7.", world.run)
    kept = attempt(world, other, Plan("channels", only="T7"))
    remove(client, pages_of(world)["conjecture"])
    assert Attempt.unscoped.get(pk=kept.pk).result.attempts == 2


def test_a_guide_waits_for_its_interviews_and_what_came_of_those_stays_withheld(world, client):
    assert "The interview with P1 uses it" in client.get(pages_of(world)["guide"]).text
    assert client.post(pages_of(world)["guide"], {"do": "remove"}).status_code == 200
    coding.add_memo(world.owner, world.study, world.study, "That looks like muscle to me")
    remove(client, pages_of(world)["interview"])
    remove(client, pages_of(world)["guide"])
    assert not any("muscle" in text for text in files_of(client, world.study).values())


def test_a_study_goes_whole_and_takes_nothing_else(world, client):
    other = create_study(world.owner, "Other")
    seal(world.owner, world.study, world.patient, 1)
    assert press(client, pages_of(world)["study"], "Remove for good", confirmation="wrong").status_code == 200
    remove(client, pages_of(world)["study"])
    assert list(Study.objects.all()) == [other]
    models = [model for model in apps.get_models() if issubclass(model, StudyData)]
    assert [model for model in models if model.unscoped.exclude(study=other).exists()] == []
    assert not world.recording.path.exists()
    assert Run.objects.get().score.test_seizures == 2


def test_nothing_is_removed_that_the_page_did_not_list(world, client):
    form = form_with(client.get(pages_of(world)["interview"]), "Remove for good")
    coding.apply_code(world.teammate, world.source, 0, 5, "Words", "late")
    assert form.send(client).status_code == 409
    assert Interview.unscoped.exists()


def test_a_patient_who_is_taken_out_of_a_study_is_gone_from_its_pages(world, client):
    press(client, reverse("take_out_patient", args=[world.patient.pk, world.study.pk]), "Take it out")
    client.force_login(world.teammate)
    assert client.get(world.run.get_absolute_url()).status_code == 404
    assert (
        client.get(
            reverse("console_shown", args=[world.study.pk, world.interview.pk, world.step.pk, "chart"])
        ).status_code
        == 404
    )
    assert Patient.objects.get().runs.count() == 1
    assert_the_study_still_works(client, world)
