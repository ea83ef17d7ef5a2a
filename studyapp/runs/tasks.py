import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django_tasks import task

from explanations.kinds import KINDS, Kind
from pipeline.errors import InputError
from pipeline.progress import Progress
from pipeline.settings import Settings
from studyapp.core import jobs
from studyapp.core.models import Job
from studyapp.core.names import clean_name, natural_order
from studyapp.runs import stored
from studyapp.runs.access import may_work_on
from studyapp.runs.models import ExplanationJob, Import, Patient, Run, Training


@transaction.atomic
def start_training(user: User, patients: Iterable[Patient], model: str) -> Training:
    """Queue one job for each patient, so that nothing that happens to one stops the others."""
    training = Training.objects.create(model=model)
    for patient in sorted(patients, key=lambda patient: natural_order(patient.name)):
        if not may_work_on(user, patient):
            raise PermissionDenied
        title = f"Training {model} for {patient}"
        job = Job.objects.filter(title=title, user=user, state__in=(Job.State.WAITING, Job.State.RUNNING)).first()
        patient.job = job or jobs.enqueue(train_task, title, patient.pk, model, user=user)
        patient.save(update_fields=["job"])
        training.jobs.add(patient.job)
    return training


@task(queue_name="slow")
def train_task(job_id: int, patient_id: int, model: str) -> None:
    from studyapp.runs.training import train

    jobs.perform(job_id, lambda progress: train(Patient.objects.get(pk=patient_id), model, Settings(), progress))


@transaction.atomic
def explanation_job(run: Run, kind: Kind, at: str, *, start: bool) -> Job | None:
    key = stored.key_of(run, kind, at)
    known = ExplanationJob.objects.filter(key=key).first()
    if start and not (known and known.job.active):
        job = jobs.enqueue(explain_task, kind.title, run.pk, kind.key, at)
        known, _ = ExplanationJob.objects.update_or_create({"job": job}, key=key)
    return known.job if known else None


@task(queue_name="quick")
def explain_task(job_id: int, run_id: int, kind: str, at: str) -> None:
    jobs.perform(
        job_id, lambda _: stored.make(Run.objects.get(pk=run_id), KINDS[kind], at, *stored.TYPES, stored.SECTIONS)
    )


def start_import(user: User, upload: Sequence[UploadedFile] | None, folder: str = "", **options: Any) -> Import:
    from studyapp.runs import uploads

    if bool(upload) == bool(folder):
        raise InputError("Choose files or a folder, but not both." if upload else "Choose the files to import.")
    if upload or options["name"]:
        options["name"] = clean_name(options["name"], "a patient")
    path = uploads.receive(upload) if upload else Path(folder.strip('"')).expanduser().absolute()
    with transaction.atomic():
        row = Import.objects.create(user=user, path=str(path), uploaded=bool(upload), options=options)
        row.job = jobs.enqueue(import_task, str(row)[:200], row.pk, user=user)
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
            datasets = import_path(row.user, path, row.options, progress)
        except InputError as error:
            raise (uploads.without_folder(error, path) if row.uploaded else error) from None
        row.patients.set(dataset.patient for dataset in datasets)

    jobs.perform(job_id, work)
    if row.uploaded and row.patients.exists():
        uploads.keep_only_eeg(path)
    elif row.uploaded:
        shutil.rmtree(path)
