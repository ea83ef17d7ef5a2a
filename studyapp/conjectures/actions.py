"""Every write to a conjecture."""

from django.contrib.auth.models import User
from django.utils import timezone
from django_tasks import task

from pipeline.errors import InputError
from pipeline.progress import Progress, silent
from studyapp.coding.models import Memo, Quotation
from studyapp.conjectures.models import Conjecture
from studyapp.core import jobs
from studyapp.core.access import change
from studyapp.core.models import Study
from studyapp.interviews.models import Step
from studyapp.runs.models import Run, Seal

NO_MODEL = "Its run is imported output, so there is no model to retrain. That needs the patient's EEG or features."


def raise_conjecture(
    user: User, study: Study, claim: str, run: Run, **origin: Quotation | Memo | Step | None
) -> Conjecture:
    """The origin is any of a `quotation`, a `memo` and a `step`."""
    with change(user, study, "raise_conjecture") as entry:
        conjecture = Conjecture(study=study, claim=claim, run=run, raised_by=user, **origin)
        conjecture.save()
        return entry.about(conjecture, run=run.pk)


def register(user: User, conjecture: Conjecture) -> None:
    """Put the claim and its test on record, with the time."""
    with change(user, conjecture.study, "register_conjecture") as entry:
        Conjecture.objects.of(conjecture.study).filter(pk=conjecture.pk, registered=None).update(
            registered=timezone.now()
        )
        entry.about(conjecture).refresh_from_db()


def open_seal(user: User, conjecture: Conjecture, seal: Seal) -> None:
    with change(user, conjecture.study, "open_seal") as entry:
        if not conjecture.registered:
            raise InputError("Only a registered conjecture can open sealed data. Register it first.")
        if not Seal.objects.of(conjecture.study).filter(pk=seal.pk, opened=None).update(opened=timezone.now()):
            raise InputError("This data is open already, or another study sealed it.")
        conjecture.seals.add(entry.about(seal, conjecture=conjecture.pk))


def start_retrains(user: User, conjecture: Conjecture) -> None:
    """Queue the single-family retrains as a background job."""
    study = conjecture.study
    with change(user, study, "start_retrains") as entry:
        conjecture = Conjecture.objects.of(study).select_for_update().get(pk=conjecture.pk)
        if not conjecture.run.has_model:
            raise InputError(NO_MODEL)
        if conjecture.retrains.exists() or (conjecture.job and conjecture.job.active):
            raise InputError("Its retrains are done or under way already.")
        conjecture.job = jobs.enqueue(
            retrain_task, "Retraining on single families", conjecture.pk, user.pk, study=study
        )
        entry.about(conjecture, job=conjecture.job.pk).save()


@task(queue_name="quick")
def retrain_task(job_id: int, conjecture_id: int, user_id: int) -> None:
    def work(progress: Progress) -> None:
        retrain(User.objects.get(pk=user_id), Conjecture.unscoped.get(pk=conjecture_id), progress)

    jobs.perform(job_id, work)


def retrain(user: User, conjecture: Conjecture, progress: Progress = silent) -> None:
    from analysis.conjectures import single_families
    from studyapp.runs.actions import add_retrain

    parent = conjecture.run
    if parent.dataset is None:
        raise InputError(NO_MODEL)
    # Nothing is fitted on test data, and what the retrains say of sealed data stays as hidden as the parent's.
    whole = parent.dataset.open(sealed_too=True), parent.open(sealed_too=True)
    results = single_families.retrain(*whole, parent.model, progress)
    runs = [add_retrain(parent, family.key, family.label, result) for family, result in results]
    with change(user, conjecture.study, "record_retrains") as entry:
        entry.about(conjecture, runs=[run.pk for run in runs]).retrains.set(runs)
