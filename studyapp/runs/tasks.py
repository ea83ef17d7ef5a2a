"""The jobs that train, explain and import, and the functions that queue them.

Every command loads this module for the admin site, so the modules that do the work are imported only by the jobs.
"""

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

_MAX_TITLE_LENGTH = 200


@transaction.atomic
def start_training(user: User, patients: Iterable[Patient], model: str) -> Training:
    """Queue one job for each patient, so that nothing that happens to one stops the others."""
    training = Training.objects.create(model=model)
    for patient in sorted(patients, key=lambda patient: natural_order(patient.name)):
        if not may_work_on(user, patient):
            raise PermissionDenied
        title = f"Training {model} for {patient}"
        # A job that is under way is not queued twice, unless it is being cancelled.
        job = Job.objects.filter(title=title, user=user, state__in=(Job.State.WAITING, Job.State.RUNNING)).first()
        if job is None:
            job = jobs.enqueue(train_task, title, patient.pk, model, user=user)
        patient.job = job
        patient.save(update_fields=["job"])
        training.jobs.add(job)
    return training


@task(queue_name="slow")
def train_task(job_id: int, patient_id: int, model: str) -> None:
    """Train one patient's model with the default settings."""
    from studyapp.runs.training import train

    def work(progress: Progress) -> None:
        train(Patient.objects.get(pk=patient_id), model, Settings(), progress)

    jobs.perform(job_id, work)


@transaction.atomic
def explanation_job(run: Run, kind: Kind, at: str, *, start: bool) -> Job | None:
    """Return the latest job for a slow explanation. With `start`, queue a new one unless that job is still active."""
    key = stored.key_of(run, kind, at)
    link = ExplanationJob.objects.filter(key=key).first()
    job = link.job if link else None
    is_under_way = job is not None and job.active
    if start and not is_under_way:
        job = jobs.enqueue(explain_task, kind.title, run.pk, kind.key, at)
        ExplanationJob.objects.update_or_create({"job": job}, key=key)
    return job


@task(queue_name="quick")
def explain_task(job_id: int, run_id: int, kind: str, at: str) -> None:
    """Make one explanation, and store it in every format."""

    def work(progress: Progress) -> None:
        stored.make(Run.objects.get(pk=run_id), KINDS[kind], at, *stored.TYPES, stored.SECTIONS)

    jobs.perform(job_id, work)


def start_import(user: User, upload: Sequence[UploadedFile] | None, folder: str = "", **options: Any) -> Import:
    """Queue the import of uploaded files, or of a folder on the server. `options` are those of `import_path`."""
    from studyapp.runs import uploads

    if upload and folder:
        raise InputError("Choose files or a folder, but not both.")
    if not upload and not folder:
        raise InputError("Choose the files to import.")
    if upload or options["name"]:  # A folder can lend the patient its name, and an upload cannot.
        options["name"] = clean_name(options["name"], "a patient")
    path = uploads.receive(upload) if upload else Path(folder.strip('"')).expanduser().absolute()
    with transaction.atomic():
        row = Import.objects.create(user=user, path=str(path), uploaded=bool(upload), options=options)
        row.job = jobs.enqueue(import_task, str(row)[:_MAX_TITLE_LENGTH], row.pk, user=user)
        row.save()
    return row


@task(queue_name="slow")
def import_task(job_id: int, import_id: int) -> None:
    """Import a folder. Of an upload, only the EEG is kept afterwards, and nothing if the import failed."""
    from studyapp.runs import uploads
    from studyapp.runs.importing import import_path

    row = Import.objects.get(pk=import_id)
    path = Path(row.path)

    def work(progress: Progress) -> None:
        try:
            datasets = import_path(row.user, path, row.options, progress)
        except InputError as error:
            if row.uploaded:
                raise uploads.hide_folder_in_error(error, path) from None
            raise
        row.patients.set(dataset.patient for dataset in datasets)

    jobs.perform(job_id, work)
    if not row.uploaded:
        return
    if row.patients.exists():
        uploads.keep_only_eeg(path)
    else:
        shutil.rmtree(path)
