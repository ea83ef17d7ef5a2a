import html
import re

import pytest
from django.urls import reverse
from django_tasks_db.models import DBTaskResult

from pipeline.errors import InputError
from studyapp.conjectures import actions
from studyapp.core import jobs
from studyapp.core.models import Job
from studyapp.runs.models import Run
from tests.builders import output_patient

ADMIN = "/admin/conjectures/conjecture/"


def start(client, conjecture):
    form = {"action": "test", "test": "muscle", "margin": 0.1, "_selected_action": conjecture.pk}
    return client.post(ADMIN, form, follow=True).text


def test_the_admin_action_retrains_in_the_background_and_overlays_the_result(world, client, work, command):
    assert "is being tested" in start(client, world.conjecture)
    assert "under way already" in start(client, world.conjecture)
    assert (Run.objects.count(), Job.objects.get().queue) == (1, "quick")
    work()
    page = client.get(world.conjecture.get_absolute_url()).text
    assert "The model is above chance with only gamma power." in page
    lines = client.get(html.unescape(re.search(r'chart tall"\s+data-chart="(.*?)"', page)[1])).json()["lines"]
    assert [line["label"].removesuffix(" only") for line in lines][:9] == [
        *("Delta power", "Theta power", "Alpha power", "Beta power", "Gamma power"),
        *("Total power", "Variance", "Slow bands", "This model"),
    ]
    assert [run["run"] for run in command("scores")["runs"]] == [world.run.pk]


@pytest.mark.usefixtures("admins_world")
def test_imported_output_cannot_be_retrained(world, client, command, tmp_path):
    command("import_output", output_patient(tmp_path / "other"), "--sop", 30)
    conjecture = actions.raise_conjecture(world.owner, world.study, "Sleep.", Run.objects.get(model="imported"))
    assert "no model to retrain" in start(client, conjecture)
    assert not Job.objects.exists()


def test_training_from_the_patient_page(world, client, work):
    for _ in range(2):
        client.post(world.patient.get_absolute_url(), {"model": "logistic"})
    assert "Training logistic for planted: waiting" in client.get(world.patient.get_absolute_url()).text
    work()
    assert (Job.objects.get().state, world.patient.runs.count()) == ("done", 2)


def test_a_job_that_is_cancelled_while_waiting_never_runs(world, client, work):
    start(client, world.conjecture)
    client.post(reverse("job", args=[Job.objects.get().pk]))
    work()
    assert (Job.objects.get().state, Run.objects.count()) == ("cancelled", 1)


def test_a_running_job_stops_at_its_next_report():
    job, reached = Job.objects.create(title="T"), []

    def work(progress):
        jobs.cancel(job)
        progress(0.5)
        reached.append("the end")

    jobs.perform(job.pk, work)
    assert (Job.objects.get().state, reached) == ("cancelled", [])


@pytest.mark.parametrize(
    ("error", "shown"), [(InputError("Too few."), "Too few."), (KeyError(), "unexpected KeyError")]
)
def test_a_failure_is_readable(error, shown):
    def work(progress):
        raise error

    jobs.perform(Job.objects.create(title="T").pk, work)
    assert Job.objects.get().state == "failed"
    assert shown in Job.objects.get().error


def test_a_job_whose_worker_died_fails_clearly_and_can_start_again(world, client, work):
    start(client, world.conjecture)
    DBTaskResult.objects.get().claim("gone")
    Job.objects.update(state="running")
    jobs.recover("slow")
    assert Job.objects.get().active
    jobs.recover("quick")
    assert "The worker stopped" in client.get(world.conjecture.get_absolute_url()).text
    start(client, world.conjecture)
    work()
    assert world.run.retrains.count() == 8
