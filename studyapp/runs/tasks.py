import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django_tasks import task

from pipeline.errors import InputError
from pipeline.progress import Progress
from pipeline.settings import Settings
from studyapp.core import jobs
from studyapp.core.names import clean_name
from studyapp.runs.models import Dataset, Import, Patient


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


def start_import(user: User, upload: Sequence[UploadedFile] | None, folder: str = "", **options: Any) -> Import:
    from studyapp.runs import uploads

    if bool(upload) == bool(folder):
        raise InputError("Choose files or a folder, but not both." if upload else "Choose the files to import.")
    if upload or options["name"]:
        options["name"] = clean_name(options["name"], "a patient")
    path = uploads.receive(upload) if upload else Path(folder.strip('"')).expanduser().absolute()
    with transaction.atomic():
        row = Import.objects.create(user=user, path=str(path), uploaded=bool(upload), options=options)
        row.job = jobs.enqueue(import_task, str(row)[:200], row.pk)
        row.save()
    return row


@task(queue_name="slow")
def import_task(job_id: int, import_id: int) -> None:
    from studyapp.runs import uploads
    from studyapp.runs.importing import import_path

    row = Import.objects.get(pk=import_id)
    path = Path(row.path)

    def work(progress: Progress) -> None:
        try:
            datasets = import_path(path, row.options, progress)
        except InputError as error:
            raise (uploads.without_folder(error, path) if row.uploaded else error) from None
        row.patients.set(dataset.patient for dataset in datasets)

    jobs.perform(job_id, work)
    if row.uploaded and row.patients.exists():
        uploads.keep_only_eeg(path)
    elif row.uploaded:
        shutil.rmtree(path)
