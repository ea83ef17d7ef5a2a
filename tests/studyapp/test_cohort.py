import csv

import openpyxl
import pytest
from django.core.management import CommandError
from django.urls import reverse
from django.utils import timezone

from studyapp.core import jobs
from studyapp.core.models import Job
from studyapp.runs.models import Patient, Run
from tests.builders import feature_frame, table_patient

HOSTILE = "=1+1 & 50%_\\input{x}"


@pytest.fixture
def three(command, table_folder, tmp_path):
    """The second cannot be trained, which shows only once training has begun."""
    constant = table_patient(tmp_path / "constant", feature_frame()[["time"]].assign(a=1.0))
    for name, folder in ((HOSTILE, table_folder), ("b", constant), ("c", table_folder)):
        command("import_patient", folder, "--name", name)


def test_one_failure_stops_no_one_else_and_finished_work_is_kept(three, command):
    for _ in range(2):
        with pytest.raises(CommandError, match=r"^Patient b: Every feature is constant"):
            command("train", "--all", "--k", 3)
        assert [run.patient.name for run in Run.objects.order_by("pk")] == [HOSTILE, "c"]


def test_the_table_has_models_side_by_side_and_names_stay_text(three, command, tmp_path, admin_client):
    (score,) = command("train", HOSTILE, "--k", 3)["runs"]
    command("train", HOSTILE, "c", "--k", 3, "--model", "xgboost")
    for suffix in ("csv", "xlsx", "tex"):
        command("scores", "--out", tmp_path / f"t.{suffix}")
        assert admin_client.get(f"/cohort.{suffix}")["Content-Disposition"].endswith(f'cohort.{suffix}"')
    first, second = csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines())
    assert (first["patient"], float(first["logistic: FPR/h"])) == (f"'{HOSTILE}", score["fpr_per_hour"])
    assert (second["logistic: predicted"], second["xgboost: predicted"]) == ("", "2")
    cell = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == (HOSTILE, "s")
    assert r"=1+1 \& 50\%\_\textbackslash{}input\{x\} & 1.00 (0.16--1.00)" in (tmp_path / "t.tex").read_text()


@pytest.mark.parametrize("place", ["page", "admin"])
def test_a_cohort_trains_in_the_background(three, admin_client, work, place):
    everyone = list(Patient.objects.values_list("pk", flat=True))
    if place == "page":
        response = admin_client.post(reverse("train"), {"model": "logistic", "patients": everyone})
    else:
        response = admin_client.post("/admin/runs/patient/", {"action": "train_logistic", "_selected_action": everyone})
    assert "0 of 3 ended" in admin_client.get(response.url).text
    work()
    page = admin_client.get(response.url).text
    assert ("3 of 3 ended" in page, "Every feature is constant" in page, Run.objects.count()) == (True, True, 2)


def test_cancelling_a_cohort(three, admin_client, work):
    url = admin_client.post(
        reverse("train"), {"model": "svm", "patients": Patient.objects.values_list("pk", flat=True)}
    ).url
    admin_client.post(url)
    work()
    assert ({job.state for job in Job.objects.all()}, Run.objects.count()) == ({"cancelled"}, 0)


def test_time_left_counts_those_that_wait():
    running = Job(state="running", progress=0.25, started=timezone.now() - timezone.timedelta(minutes=1))
    assert (jobs.time_left([running]), jobs.time_left([running, Job()])) == ("about 3 min left", "about 7 min left")
    assert jobs.time_left([Job()]) == ""
