from django.db import transaction
from django_tasks import task

from pipeline.settings import Settings
from studyapp.core import jobs
from studyapp.runs.models import Dataset, Patient


@task(queue_name="slow")
def train(job_id: int, dataset_id: int) -> None:
    from studyapp.runs import actions

    jobs.perform(
        job_id,
        lambda progress: actions.train(Dataset.objects.get(pk=dataset_id), "logistic", Settings(), progress),
    )


@transaction.atomic
def start_training(patient: Patient) -> None:
    patient.refresh_from_db()
    if not (patient.job and patient.job.active):
        patient.job = jobs.enqueue(train, f"Training {patient}", patient.training_data().pk)
        patient.save()
