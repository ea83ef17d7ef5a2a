"""The jobs that read and classify segments, and the functions that queue them."""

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
from studyapp.runs import uploads
from studyapp.runs.access import may_work_on
from studyapp.runs.models import Patient, SegmentImport, SegmentSet
from studyapp.segments import actions


def start_import(
    user: User, upload: UploadedFile | None, patients: Sequence[Patient], path: str = "", **options: Any
) -> SegmentImport:
    """Queue a job that makes a set of segments from exactly one of `upload`, `patients` and `path`.

    Args:
        user: Who imports, and so owns the segments.
        upload: A file of segments that came through the browser.
        patients: Patients whose recordings are to be cut into segments.
        path: A file or folder of segments on the server.
        options: Keyword arguments for `actions.import_segments`, such as `name` and `label`. They are stored as JSON.
            Cutting from patients uses only `name`.
    """
    sources = [source for source in (upload, patients, path) if source]
    if len(sources) != 1:
        raise InputError("Choose one of a file, a path or some patients.")
    if upload:
        folder = uploads.receive([upload])
        (only_file,) = folder.iterdir()
        path = str(only_file)
    path = path.strip('"')  # "Copy as path" in Windows puts quotation marks around a path.
    options |= {"patients": [patient.pk for patient in patients]}
    with transaction.atomic():
        row = SegmentImport.objects.create(user=user, path=path, uploaded=bool(upload), options=options)
        row.job = jobs.enqueue(import_task, "Reading segments", row.pk, user=user)
        row.save()
    return row


@task(queue_name="slow")
def import_task(job_id: int, import_id: int) -> None:
    """Store the segments that an import asks for. An upload is deleted afterwards, even if the import fails."""
    row = SegmentImport.objects.get(pk=import_id)
    path = Path(row.path).expanduser()
    patients = Patient.objects.filter(pk__in=row.options.pop("patients"))

    def work(progress: Progress) -> None:
        try:
            if patients:
                row.segments = actions.cut_segments(row.user, list(patients), row.options["name"], progress)
            else:
                row.segments = actions.import_segments(row.user, path, **row.options)
        except InputError as error:
            if row.uploaded:
                raise uploads.hide_folder_in_error(error, path.parent) from None
            raise
        row.save(update_fields=["segments"])

    # `perform` records a failure or a cancellation instead of raising it, so the upload is deleted then too.
    jobs.perform(job_id, work)
    if row.uploaded:
        shutil.rmtree(path.parent)


def start_classifying(user: User, segments: SegmentSet, wanted: Sequence[SegmentSettings]) -> Job:
    """Queue one job for all of these classifiers. An impossible one is refused now, so that the form can say why."""
    if not may_work_on(user, segments):
        raise PermissionDenied
    actions.check_possible(segments.open(), wanted)
    title = wanted[0].classifier.title
    if len(wanted) > 1:
        title += f" and {len(wanted) - 1} more"
    wanted_as_json = [asdict(settings) for settings in wanted]
    with transaction.atomic():
        job = jobs.enqueue(classify_task, title, segments.pk, wanted_as_json, user=user)
        segments.jobs.add(job)
    return job


@task(queue_name="slow")
def classify_task(job_id: int, segments_id: int, wanted: list[dict[str, Any]]) -> None:
    """Cross-validate and store one classifier for each of the settings, which come as JSON."""

    def work(progress: Progress) -> None:
        segments = SegmentSet.objects.get(pk=segments_id)
        actions.classify_each(segments, [SegmentSettings.from_json(settings) for settings in wanted], progress)

    jobs.perform(job_id, work)
