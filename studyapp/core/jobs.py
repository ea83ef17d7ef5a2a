"""Background jobs: progress, cancelling, readable failures and recovery, on top of Django's tasks."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils import timezone
from django_tasks import TaskResultStatus
from django_tasks.base import Task
from django_tasks_db.models import DBTaskResult

from pipeline.errors import InputError
from pipeline.progress import Progress
from studyapp.core.models import Job, Study

State = Job.State
logger = logging.getLogger(__name__)


class Cancelled(Exception):
    pass


@transaction.atomic
def enqueue(task: Task[Any, None], title: str, *arguments: Any, study: Study | None = None) -> Job:
    """Queue `task(job_id, *arguments)`. The arguments are IDs, never people's words."""
    job = Job.objects.create(title=title, study=study, queue=task.queue_name)
    task.enqueue(job.pk, *arguments)
    return job


def perform(job_id: int, work: Callable[[Progress], object]) -> None:
    """Do a job's work, unless it was cancelled while it waited, and record how it ended."""
    job = Job.objects.filter(pk=job_id)
    if not job.filter(state=State.WAITING).update(state=State.RUNNING):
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
        job.update(state=State.CANCELLED)
    except (InputError, OSError) as error:
        job.update(state=State.FAILED, error=str(error))
    except Exception as error:
        logger.exception("Job %s failed", job_id)
        message = f"Ictalens met an unexpected {type(error).__name__}. The server's log has the details."
        job.update(state=State.FAILED, error=message)
    else:
        job.update(state=State.DONE, progress=1)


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
