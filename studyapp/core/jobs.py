"""Background jobs: progress, cancelling, readable failures and recovery, on top of Django's tasks."""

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
from pipeline.progress import Progress, in_words
from studyapp.core.access import studies_of
from studyapp.core.models import Job, Study

State = Job.State
logger = logging.getLogger(__name__)


class Cancelled(BaseException):
    """Like an interrupt, it passes through work that carries on after failures."""


@transaction.atomic
def enqueue(
    task: Task[Any, None], title: str, *arguments: Any, study: Study | None = None, user: User | None = None
) -> Job:
    """Queue `task(job_id, *arguments)`. The arguments are IDs, never people's words."""
    job = Job.objects.create(title=title, study=study, user=user, queue=task.queue_name)
    task.enqueue(job.pk, *arguments)
    return job


def jobs_of(user: User) -> QuerySet[Job]:
    """The jobs that a user may follow: their own, and those of their studies."""
    if user.is_superuser:
        return Job.objects.all()
    return Job.objects.filter(Q(study=None, user=user) | Q(study__in=studies_of(user)))


def perform(job_id: int, work: Callable[[Progress], object]) -> None:
    """Do a job's work, unless it was cancelled while it waited, and record how it ended."""
    job = Job.objects.filter(pk=job_id)
    if not job.filter(state=State.WAITING).update(state=State.RUNNING, started=timezone.now()):
        return
    reported = 0.0

    def progress(share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > 0.3:
            reported = time.monotonic()
            if not job.filter(state=State.RUNNING).update(progress=share):
                raise Cancelled

    try:
        work(progress)
    except Cancelled:
        _record(job, state=State.CANCELLED)
    except OperationalError:
        _record(
            job, state=State.FAILED, error="The database could not be written; the disk may be full. Start it again."
        )
    except Exception as error:
        _record(job, state=State.FAILED, error=readable(error, logger))
    else:
        _record(job, state=State.DONE, progress=1, ended=timezone.now())


def _record(job: QuerySet[Job], **ending: Any) -> None:
    """It waits out a full disk or a database restart, or the job would seem to run for ever."""
    while True:
        try:
            job.update(**ending)
            return
        except OperationalError:
            connection.close()
            time.sleep(1)


def time_left(jobs: Sequence[Job]) -> str:
    """In words, at the pace of those that are running or done. Empty until that can be told."""
    paced = [job for job in jobs if job.started and job.state in (State.RUNNING, State.DONE)]
    spent = sum(((job.ended or timezone.now()) - job.started).total_seconds() for job in paced if job.started)
    done, left = sum(job.progress for job in paced), sum(1 - job.progress for job in jobs if job.active)
    return in_words(spent * left / done) if done > 0.02 and spent > 2 and left else ""


@transaction.atomic
def cancel(job: Job) -> None:
    Job.objects.filter(pk=job.pk, state=State.WAITING).update(state=State.CANCELLED)
    Job.objects.filter(pk=job.pk, state=State.RUNNING).update(state=State.CANCELLING)


@transaction.atomic
def recover(queue: str) -> None:
    """Settle the jobs that a queue's worker had taken when it died."""
    taken = DBTaskResult.objects.running().filter(queue_name=queue)
    jobs = Job.objects.filter(pk__in=[task.args_kwargs["args"][0] for task in taken])
    jobs.filter(state=State.CANCELLING).update(state=State.CANCELLED)
    jobs.filter(state__in=Job.ACTIVE).update(
        state=State.FAILED, error="The worker stopped before this job was finished. Start it again."
    )
    taken.update(status=TaskResultStatus.FAILED, finished_at=timezone.now())
