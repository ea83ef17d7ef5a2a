"""A patient is their owner's, and is seen through the studies that the owner added them to."""

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from analysis.conjectures import Plan
from pipeline.errors import InputError
from studyapp.conjectures import actions as conjectures
from studyapp.core import invitations
from studyapp.core.actions import create_study, set_role
from studyapp.core.models import Inviter
from studyapp.interviews import guides
from studyapp.runs.models import DataChange, Import, Patient, Seal
from studyapp.runs.sealing import seal
from studyapp.runs.sharing import hand_over
from tests.builders import feature_frame, table_patient
from tests.pages import press
from tests.world import planted_run


def upload(client, folder, **values):
    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in folder.iterdir()]
    client.post(reverse("imports"), {"upload": files, **values})


def logged(patient):
    entries = DataChange.objects.filter(subject="runs.patient", subject_id=patient.pk).order_by("pk")
    return [(entry.user.username, entry.action) for entry in entries]


@pytest.fixture
def other_data(tmp_path):
    return table_patient(tmp_path / "other" / "planted", feature_frame(seed=9))


@pytest.fixture
def viewers_study(world):
    """A viewer of the world's study has made one of their own, with a stranger in it."""
    set_role(world.owner, world.study, "mate", "viewer")
    study = create_study(world.teammate, "Mine")
    set_role(world.teammate, study, "out", "interviewer")
    return study


def test_a_viewers_own_study_gives_a_stranger_nothing(world, client, viewers_study):
    step = guides.StepContent("Plot", [], run=world.run, kind="time_plot")
    with pytest.raises(InputError, match="only its owner"):
        guides.create_guide(world.teammate, viewers_study, "Guide", [step])
    with pytest.raises(InputError, match="only its owner"):
        conjectures.raise_conjecture(world.teammate, viewers_study, "Mine.", world.run)
    client.force_login(world.teammate)
    client.post(reverse("study_patients", args=[viewers_study.pk]), {"patient": world.patient.pk})
    client.force_login(world.outsider)
    assert client.get(world.patient.get_absolute_url()).status_code == 404
    assert "planted" not in client.get(reverse("add_memo", args=[viewers_study.pk])).text


def test_a_member_neither_seals_nor_replaces_someone_elses_patient(world, client, viewers_study, work, other_data):
    with pytest.raises(PermissionDenied):
        seal(world.teammate, viewers_study, world.patient)
    client.force_login(world.teammate)
    upload(client, other_data, name="PLANTED", replace="on")
    work()
    assert "only its owner" in Import.objects.get().job.error
    assert world.patient.datasets.count() == 1
    assert not Seal.unscoped.exists()


def test_a_viewer_neither_trains_nor_marks_moments(world, client, viewers_study):
    client.force_login(world.teammate)
    assert client.post(world.patient.get_absolute_url(), {"model": "svm"}).status_code == 403
    assert client.post(reverse("moment", args=[world.run.pk]), {"label": "Mine"}).status_code == 403


def test_whoever_imports_owns_and_shares_and_each_step_is_logged(world, client, work, other_data, table_folder):
    client.force_login(world.teammate)
    upload(client, table_folder, name="theirs")
    work()
    patient = Patient.objects.get(name="theirs")
    client.force_login(world.owner)
    assert "theirs" not in client.get("/").text
    assert client.get(reverse("job", args=[Import.objects.get().job_id])).status_code == 404
    client.force_login(world.teammate)
    press(client, reverse("patient_access", args=[patient.pk]), "Add it to this study")
    upload(client, other_data, name="theirs", replace="on")
    work()
    press(client, reverse("patient_access", args=[patient.pk]), "Give it away", username="own")
    seal(world.owner, world.study, Patient.objects.get(name="theirs"), 1)
    assert logged(patient) == [*(("mate", a) for a in ("import", "share", "replace", "hand_over")), ("own", "seal")]


def test_a_cohort_conjecture_and_the_report_use_only_the_studys_patients(world, client, other_data):
    planted_run(world.outsider, other_data, "stranger")
    conjecture = conjectures.raise_conjecture(world.owner, world.study, "All.", world.run, cohort=True)
    attempt = conjectures.perform(world.owner, conjectures.new_attempt(world.owner, conjecture, Plan("drift")))
    assert [row.name for row in attempt.tested] == ["planted"]
    assert "stranger" not in client.get(reverse("export_report", args=[world.study.pk, "html"])).text


def test_a_password_reset_is_no_way_to_someones_patients(world):
    Inviter.objects.create(user=world.owner)
    invited = invitations.invite(world.owner, world.study, "new", "coder")
    assert invitations.may_reset(world.owner, world.study, invited)
    hand_over(world.owner, world.patient, "new")
    assert not invitations.may_reset(world.owner, world.study, invited)


def test_runs_on_replaced_data_leave_the_cohort_and_say_so(world, client, command, other_data, table_folder):
    command("import_patient", other_data, "--replace")
    assert command("scores")["runs"] == []
    assert "No scores yet" in client.get("/").text
    assert "data was replaced" in client.get(world.run.get_absolute_url()).text
    (new,) = command("train", "planted", "--sop", 40, "--k", 3)["runs"]
    assert [run["run"] for run in command("scores")["runs"]] == [new["run"]]
    command("import_patient", table_folder, "--replace")
    assert [run["run"] for run in command("scores")["runs"]] == [world.run.pk]


def test_a_corrected_seizure_list_leaves_no_current_score(command, real_data):
    case = real_data / "cases" / "tables" / "replace-stale"
    command("import_patient", case / "first", "--name", "P")
    assert command("train", "P")["runs"][0]["predicted"] == 5
    command("import_patient", case / "corrected", "--name", "P", "--replace")
    assert command("scores")["runs"] == []


def test_importing_by_command_makes_no_account(command, table_folder):
    command("import_patient", table_folder)
    assert not User.objects.exists()
    assert Patient.objects.get().owner is None
