"""This module adds progress, cancelling, readable failures and recovery to Django's background tasks.

`enqueue` makes a `Job` and queues a task with the job's ID. The task then hands its work to `perform`.
"""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import OperationalError, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django_tasks import TaskResultStatus
from django_tasks.base import Task
from django_tasks_db.models import DBTaskResult

from pipeline.errors import readable
from pipeline.progress import Progress
from studyapp.core.access import studies_of
from studyapp.core.models import Job, Study
from studyapp.core.pace import time_left_at_pace

State = Job.State
logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_REPORTS = 0.3
_SECONDS_BETWEEN_RETRIES = 1
_DATABASE_FAILED = "The database could not be written; the disk may be full. Start it again."
_WORKER_STOPPED = "The worker stopped before this job was finished. Start it again."


class Cancelled(BaseException):
    """The user has cancelled the job.

    It is no `Exception`, so that it passes through work that carries on after failures, as an interrupt does.
    """


@transaction.atomic
def enqueue(
    task: Task[Any, None], title: str, *arguments: Any, study: Study | None = None, user: User | None = None
) -> Job:
    """Queue `task(job_id, *arguments)`, and return the job that follows it.

    Args:
        task: A function decorated with `@task`.
        title: What pages call the job.
        arguments: IDs and settings. They are stored, so they must never hold people's words.
        study: The study whose members may follow the job.
        user: Who started it, and may follow it if it has no study.
    """
    job = Job.objects.create(title=title, study=study, user=user, queue=task.queue_name)
    task.enqueue(job.pk, *arguments)
    return job


def jobs_of(user: User) -> QuerySet[Job]:
    """Return the jobs that a user may follow: their own, and those of their studies."""
    if user.is_superuser:
        return Job.objects.all()
    return Job.objects.filter(Q(study=None, user=user) | Q(study__in=studies_of(user)))


def perform(job_id: int, work: Callable[[Progress], object]) -> None:
    """Do a job's work, unless it was cancelled while it waited, and record how it ended.

    `work` gets a function to call with the share done, from 0 to 1. That call raises `Cancelled` once the job is.
    """
    job = Job.objects.filter(pk=job_id)
    was_waiting = job.filter(state=State.WAITING).update(state=State.RUNNING, started=timezone.now())
    if not was_waiting:
        return
    try:
        work(_progress_reporter(job))
    except Cancelled:
        _record_ending(job, state=State.CANCELLED)
    except OperationalError:
        _record_ending(job, state=State.FAILED, error=_DATABASE_FAILED)
    except Exception as error:
        _record_ending(job, state=State.FAILED, error=readable(error, logger))
    else:
        _record_ending(job, state=State.DONE, progress=1, ended=timezone.now())


def _progress_reporter(job: QuerySet[Job]) -> Progress:
    """Return a function that stores the job's progress a few times a second, and notices when it is cancelled."""
    last_report = 0.0

    def report(share: float) -> None:
        nonlocal last_report
        if time.monotonic() - last_report <= _SECONDS_BETWEEN_REPORTS:
            return
        last_report = time.monotonic()
        still_running = job.filter(state=State.RUNNING).update(progress=share)
        if not still_running:
            raise Cancelled

    return report


def _record_ending(job: QuerySet[Job], **ending: Any) -> None:
    """Store how a job ended. This waits out a full disk or a database restart, or the job would seem to run on."""
    while True:
        try:
            job.update(**ending)
            return
        except OperationalError:
            connection.close()
            time.sleep(_SECONDS_BETWEEN_RETRIES)


def time_left(jobs: Sequence[Job]) -> str:
    """Return in words how long these jobs still need, at the pace of those that are running or done.

    The result is empty until that can be told, and once no work remains.
    """
    remaining = sum(1 - job.progress for job in jobs if job.active)
    if not remaining:
        return ""
    seconds_spent = 0.0
    done = 0.0
    for job in jobs:
        if job.started and job.state in (State.RUNNING, State.DONE):
            seconds_spent += ((job.ended or timezone.now()) - job.started).total_seconds()
            done += job.progress
    return time_left_at_pace(seconds_spent, done, remaining)


@transaction.atomic
def cancel(job: Job) -> None:
    """Cancel a waiting job at once. A running one stops when it next reports its progress."""
    Job.objects.filter(pk=job.pk, state=State.WAITING).update(state=State.CANCELLED)
    Job.objects.filter(pk=job.pk, state=State.RUNNING).update(state=State.CANCELLING)


@transaction.atomic
def recover(queue: str) -> None:
    """Settle the jobs that a queue's worker had taken when it died."""
    taken = DBTaskResult.objects.running().filter(queue_name=queue)
    job_ids = [task.args_kwargs["args"][0] for task in taken]  # `enqueue` puts the job's ID first.
    jobs = Job.objects.filter(pk__in=job_ids)
    jobs.filter(state=State.CANCELLING).update(state=State.CANCELLED)
    jobs.filter(state__in=Job.ACTIVE).update(state=State.FAILED, error=_WORKER_STOPPED)
    taken.update(status=TaskResultStatus.FAILED, finished_at=timezone.now())
