"""These functions make every write to a conjecture: raising, registering, testing and following it up."""

from dataclasses import asdict, replace
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django_tasks import task

from analysis.conjectures import TESTS, Plan
from pipeline.errors import InputError
from pipeline.predictors import PREDICTORS
from pipeline.progress import Progress, silent
from studyapp.conjectures.models import Attempt, Conjecture, RemovedAttempt
from studyapp.core import jobs
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.interviews import guides
from studyapp.interviews.marks import interviews_behind, mark
from studyapp.interviews.models import Guide, Interview, Step
from studyapp.runs.models import SEALED, DataChange, Run, Seal
from studyapp.runs.sealing import seen_so_far
from studyapp.runs.sharing import share

FOLLOW_UP = guides.Item("What do you make of this result?", probes=["What would you test next?"])


def raise_conjecture(
    user: User,
    study: Study,
    claim: str,
    run: Run,
    cohort: bool = False,
    interview: Interview | None = None,
    **origin: Any,
) -> Conjecture:
    """Store a claim, marked with the interview during which it was raised, or with those behind its origin.

    The origin is any of a `quotation`, a `memo`, a `step` and a `moment`.
    """
    if cohort and not run.kind.has_timeline:
        raise InputError("A classifier of segments is not one patient's, so it has no cohort.")
    with change(user, study, Action.RAISE_CONJECTURE) as entry:
        share(user, study, [run.subject])
        conjecture = Conjecture(study=study, claim=claim, run=run, cohort=cohort, raised_by=user, **origin)
        conjecture.save()
        mark(conjecture, ["claim"], interviews_behind(interview, conjecture.quotation, conjecture.memo))
        return entry.about(conjecture, run=run.pk)


def delete_conjectures(conjectures: QuerySet[Conjecture]) -> None:
    """Inside a change: delete these with their attempts, which go on counting towards the adjustment of p-values."""
    judged = Attempt.unscoped.filter(conjecture__in=conjectures).exclude(fingerprint="")
    RemovedAttempt.unscoped.bulk_create(
        RemovedAttempt(study_id=attempt.study_id, family=attempt.family, fingerprint=attempt.fingerprint)
        for attempt in judged
    )
    conjectures.delete()


def register(user: User, conjecture: Conjecture, plan: Plan) -> None:
    """Freeze the test and its rule, and note which data nobody can have seen yet."""
    conjecture.run.kind.check_plan(plan)
    with change(user, conjecture.study, Action.REGISTER_CONJECTURE) as entry:
        unregistered = Conjecture.objects.of(conjecture.study).filter(pk=conjecture.pk, registered=None)
        updated = unregistered.update(
            plan=asdict(plan), rule=conjecture.rule_of(plan), seen=seen_so_far(), registered=timezone.now()
        )
        if not updated:
            raise InputError("It is registered already. For another test, raise another conjecture.")
        conjecture.refresh_from_db()
        entry.about(conjecture)


def open_seal(user: User, conjecture: Conjecture, seal: Seal) -> None:
    """Open held-back data for good, and record which registered conjecture it was opened for."""
    with change(user, conjecture.study, Action.OPEN_SEAL) as entry:
        if not conjecture.registered:
            raise InputError("Only a registered conjecture can open sealed data. Register it first.")
        still_sealed = Seal.objects.of(conjecture.study).filter(pk=seal.pk, opened=None)
        updated = still_sealed.update(opened=timezone.now())
        if not updated:
            raise InputError("This data is open already, or another study sealed it.")
        conjecture.seals.add(seal)
        opening = DataChange.of(user, DataChange.Action.OPEN_SEAL, seal.patient)
        opening.study = conjecture.study
        opening.save()
        entry.about(seal, conjecture=conjecture.pk)


def new_attempt(user: User, conjecture: Conjecture, plan: Plan, *, queued: bool = False) -> Attempt:
    """Store a new attempt to test a conjecture. Unless it is `queued` as a job, the caller must `perform` it next."""
    study = conjecture.study
    with change(user, study, Action.TEST_CONJECTURE) as entry:
        conjecture = Conjecture.objects.of(study).select_for_update().get(pk=conjecture.pk)
        _check_can_test(conjecture, plan)
        rule = conjecture.rule or conjecture.rule_of(plan)
        attempt = conjecture.attempts.create(study=study, plan=asdict(plan), rule=rule)
        if queued:
            queue = attempt_task.using(queue_name=_queue_for(conjecture, plan))
            attempt.job = jobs.enqueue(queue, f"The test “{plan.test}”", attempt.pk, user.pk, study=study)
            attempt.save()
        entry.about(conjecture, attempt=attempt.pk)
        return attempt


def _check_can_test(conjecture: Conjecture, plan: Plan) -> None:
    """Raise `InputError` unless this test of the conjecture may start."""
    conjecture.run.kind.check_plan(plan)
    if conjecture.registered and asdict(plan) != conjecture.plan:
        raise InputError("Its test was frozen when it was registered. For another, raise another conjecture.")
    if not conjecture.cohort and not conjecture.run.score:
        raise InputError(SEALED)
    if any(attempt.job and attempt.job.active for attempt in conjecture.attempts.all()):
        raise InputError("A test of it is under way already.")


def _queue_for(conjecture: Conjecture, plan: Plan) -> str:
    """Return “quick” if the test trains nothing, or only models that take seconds, and otherwise “slow”."""
    if not plan.entry.retrains:
        return "quick"
    if conjecture.cohort or not conjecture.run.kind.retrains_quickly:
        return "slow"
    if plan.model and not PREDICTORS[plan.model].quick:
        return "slow"
    return "quick"


@task(queue_name="quick")
def attempt_task(job_id: int, attempt_id: int, user_id: int) -> None:
    """Perform an attempt in a worker."""

    def work(progress: Progress) -> None:
        perform(User.objects.get(pk=user_id), Attempt.unscoped.get(pk=attempt_id), progress)

    jobs.perform(job_id, work)


def perform(user: User, attempt: Attempt, progress: Progress = silent) -> Attempt:
    """Apply the attempt's test, store what it found, and return the attempt as it is then stored."""
    conjecture = attempt.conjecture
    seen = conjecture.seen if conjecture.registered else None
    cohort = conjecture.study if conjecture.cohort else None
    results = conjecture.run.kind.test(Plan(**attempt.plan), cohort=cohort, seen=seen, progress=progress)
    with change(user, attempt.study, Action.RECORD_VERDICT) as entry:
        Attempt.objects.of(attempt.study).filter(pk=attempt.pk).update(
            rows=[row.to_json() for row in results.tested],
            confirmatory=results.confirmatory,
            family=results.family,
            fingerprint=results.fingerprint,
        )
        entry.about(attempt.conjecture, attempt=attempt.pk)
    return Attempt.objects.of(attempt.study).get(pk=attempt.pk)


def make_step(user: User, attempt: Attempt, guide: Guide, interview: Interview | None = None) -> Step:
    """Turn an attempt's result into a step, so that participants can comment on it.

    Args:
        user: Someone who may interview.
        attempt: An attempt that has a result.
        guide: The step is added to this guide, or to its next version if it is in use.
        interview: An interview under way, which then shows the step next.
    """
    content = _follow_up_content(attempt)
    with change(user, attempt.study, Action.FOLLOW_UP, Right.INTERVIEW) as entry:
        if guide.in_use:
            guide = guides.next_version(user, guide)
        step = guides.append(user, guide, content)
        attempt.steps.add(step)
        mark(step, ["text"], interviews_behind(attempt.conjecture))
        if interview:
            _show_next(interview, step)
        return entry.about(step, attempt=attempt.pk)


def _follow_up_content(attempt: Attempt) -> guides.StepContent:
    """Describe the test and its verdict, with an explanation of the run unless a whole cohort was tested."""
    if attempt.result is None:
        raise InputError("This attempt has no result to show.")
    # The claim itself is left out: it may hold another participant's words.
    idea = TESTS[attempt.plan["test"]].title
    text = f"We tested this idea: {idea}\n\n{attempt.status}. {attempt.result.sentence}"
    content = guides.StepContent("A conjecture, tested", [FOLLOW_UP], text)
    if attempt.conjecture.cohort:
        return content
    scene = attempt.conjecture.run.kind.follow_up(attempt.tested[0])
    return replace(content, run=scene.run, kind=scene.explanation.key, others=scene.others)


def _show_next(interview: Interview, step: Step) -> None:
    """Inside a change: lend a guide's step to an interview under way, right after the step on screen."""
    Guide.objects.of(step.study).filter(pk=step.guide_id).update(lent=True)
    interview = Interview.objects.of(step.study).select_for_update().get(pk=interview.pk)
    interview.order.insert(interview.position + 1, step.pk)
    interview.version += 1
    interview.save(update_fields=["order", "version"])
