import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django_tasks import task

from pipeline.errors import InputError
from pipeline.progress import Progress
from pipeline.segments.settings import SegmentSettings
from studyapp.core import jobs
from studyapp.core.models import Job
from studyapp.runs.access import may_work_on
from studyapp.runs.models import Patient, SegmentImport, SegmentSet


def start_import(
    user: User, upload: UploadedFile | None, patients: Sequence[Patient], path: str = "", **options: Any
) -> SegmentImport:
    from studyapp.runs import uploads

    if sum(map(bool, (upload, patients, path))) != 1:
        raise InputError("Choose one of a file, a path or some patients.")
    if upload:
        (received,) = uploads.receive([upload]).iterdir()
        path = str(received)
    options |= {"patients": [patient.pk for patient in patients]}
    with transaction.atomic():
        row = SegmentImport.objects.create(user=user, path=path.strip('"'), uploaded=bool(upload), options=options)
        row.job = jobs.enqueue(import_task, "Reading segments", row.pk, user=user)
        row.save()
    return row


@task(queue_name="slow")
def import_task(job_id: int, import_id: int) -> None:
    from studyapp.runs import uploads
    from studyapp.segments import actions

    row = SegmentImport.objects.get(pk=import_id)
    path, patients = Path(row.path).expanduser(), Patient.objects.filter(pk__in=row.options.pop("patients"))

    def work(progress: Progress) -> None:
        try:
            row.segments = (
                actions.cut_segments(row.user, list(patients), row.options["name"], progress)
                if patients
                else actions.import_segments(row.user, path, **row.options)
            )
        except InputError as error:
            raise (uploads.without_folder(error, path.parent) if row.uploaded else error) from None
        row.save(update_fields=["segments"])

    jobs.perform(job_id, work)
    if row.uploaded:
        shutil.rmtree(path.parent)


def start_classifying(user: User, segments: SegmentSet, wanted: Sequence[SegmentSettings]) -> Job:
    from pipeline.segments.fitting import Problem

    if not may_work_on(user, segments):
        raise PermissionDenied
    for settings in wanted:
        Problem(segments.open(), settings)  # What cannot be done is refused on the form.
    title = wanted[0].classifier.title + f" and {len(wanted) - 1} more" * (len(wanted) > 1)
    with transaction.atomic():
        job = jobs.enqueue(classify_task, title, segments.pk, list(map(asdict, wanted)), user=user)
        segments.jobs.add(job)
    return job


@task(queue_name="slow")
def classify_task(job_id: int, segments_id: int, wanted: list[dict[str, Any]]) -> None:
    from studyapp.segments.actions import classify_each

    jobs.perform(
        job_id,
        lambda progress: classify_each(
            SegmentSet.objects.get(pk=segments_id), list(map(SegmentSettings.from_json, wanted)), progress
        ),
    )
