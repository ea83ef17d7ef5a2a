"""Every write to a conjecture."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from django_tasks import task

from analysis.conjectures import NO_MODEL, TESTS, Plan, check_for_segments
from pipeline.errors import InputError
from pipeline.progress import Progress, silent
from studyapp.conjectures import testing
from studyapp.conjectures.models import Attempt, Conjecture
from studyapp.core import jobs
from studyapp.core.access import Right, change
from studyapp.core.models import Study
from studyapp.interviews import guides
from studyapp.interviews.models import Guide, Interview, Step
from studyapp.runs.models import SEALED, Run, Seal

FOLLOW_UP = guides.Item("What do you make of this result?", probes=["What would you test next?"])


def raise_conjecture(user: User, study: Study, claim: str, run: Run, cohort: bool = False, **origin: Any) -> Conjecture:
    """The origin is any of a `quotation`, a `memo`, a `step` and a `moment`."""
    if cohort and run.segments_id:
        raise InputError("A classifier of segments is not one patient's, so it has no cohort.")
    with change(user, study, "raise_conjecture") as entry:
        conjecture = Conjecture(study=study, claim=claim, run=run, cohort=cohort, raised_by=user, **origin)
        conjecture.save()
        return entry.about(conjecture, run=run.pk)


def register(user: User, conjecture: Conjecture, plan: Plan) -> None:
    """Freeze the test and its rule, and note which data nobody can have seen yet."""
    _check(conjecture, plan)
    with change(user, conjecture.study, "register_conjecture") as entry:
        frozen = {
            "plan": asdict(plan),
            "rule": conjecture.rule_of(plan),
            "seen": testing.seen_so_far(),
            "registered": timezone.now(),
        }
        if not Conjecture.objects.of(conjecture.study).filter(pk=conjecture.pk, registered=None).update(**frozen):
            raise InputError("It is registered already. For another test, raise another conjecture.")
        entry.about(conjecture).refresh_from_db()


def open_seal(user: User, conjecture: Conjecture, seal: Seal) -> None:
    with change(user, conjecture.study, "open_seal") as entry:
        if not conjecture.registered:
            raise InputError("Only a registered conjecture can open sealed data. Register it first.")
        if not Seal.objects.of(conjecture.study).filter(pk=seal.pk, opened=None).update(opened=timezone.now()):
            raise InputError("This data is open already, or another study sealed it.")
        conjecture.seals.add(entry.about(seal, conjecture=conjecture.pk))


def _check(conjecture: Conjecture, plan: Plan) -> None:
    if conjecture.run.segments_id:
        check_for_segments(plan, conjecture.run.classified().settings)
    if plan.entry.retrains and not conjecture.run.has_model:
        raise InputError(NO_MODEL)
    if plan.entry.retrains and conjecture.run.parent_id:
        raise InputError(f"This run is a retrain itself. Test its parent, run {conjecture.run.parent_id}.")


def new_attempt(user: User, conjecture: Conjecture, plan: Plan, *, queued: bool = False) -> Attempt:
    """Unless it is `queued` as a job, `perform` it next."""
    study = conjecture.study
    with change(user, study, "test_conjecture") as entry:
        conjecture = Conjecture.objects.of(study).select_for_update().get(pk=conjecture.pk)
        _check(conjecture, plan)
        if conjecture.registered and asdict(plan) != conjecture.plan:
            raise InputError("Its test was frozen when it was registered. For another, raise another conjecture.")
        if not (conjecture.cohort or conjecture.run.score):
            raise InputError(SEALED)
        if any(attempt.job and attempt.job.active for attempt in conjecture.attempts.all()):
            raise InputError("A test of it is under way already.")
        attempt = conjecture.attempts.create(
            study=study, plan=asdict(plan), rule=conjecture.rule or conjecture.rule_of(plan)
        )
        if queued:
            light = not conjecture.cohort and {conjecture.run.model, plan.model} <= {"logistic", ""}
            queue = attempt_task.using(queue_name="quick" if light or not plan.entry.retrains else "slow")
            attempt.job = jobs.enqueue(queue, f"The test “{plan.test}”", attempt.pk, user.pk, study=study)
            attempt.save()
        entry.about(conjecture, attempt=attempt.pk)
        return attempt


@task(queue_name="quick")
def attempt_task(job_id: int, attempt_id: int, user_id: int) -> None:
    def work(progress: Progress) -> None:
        perform(User.objects.get(pk=user_id), Attempt.unscoped.get(pk=attempt_id), progress)

    jobs.perform(job_id, work)


def perform(user: User, attempt: Attempt, progress: Progress = silent) -> Attempt:
    values = testing.evaluate(attempt.conjecture, Plan(**attempt.plan), progress)
    with change(user, attempt.study, "record_verdict") as entry:
        Attempt.objects.of(attempt.study).filter(pk=attempt.pk).update(**values)
        entry.about(attempt.conjecture, attempt=attempt.pk)
    return Attempt.objects.of(attempt.study).get(pk=attempt.pk)


def make_step(user: User, attempt: Attempt, guide: Guide, interview: Interview | None = None) -> Step:
    """Add the result to the guide, or to its next version if it is in use; and to an `interview` as its next step."""
    result, study = attempt.result, attempt.study
    if result is None:
        raise InputError("This attempt has no result to show.")
    # The claim itself is left out: it may hold another participant's words.
    text = f"We tested this idea: {TESTS[attempt.plan['test']].title}\n\n{attempt.status}. {result['sentence']}"
    shown: dict[str, Any] = {}
    if attempt.conjecture.run.segments_id:
        shown = {"run": attempt.retrains.last(), "kind": "segment_confusion"}
    elif not attempt.conjecture.cohort:
        row = attempt.rows[0]
        shown = {"run": Run.objects.get(pk=row["run"]), "kind": "time_plot", "others": row["retrains"]}
    with change(user, study, "follow_up", Right.INTERVIEW) as entry:
        guide = guides.next_version(user, guide) if guide.in_use else guide
        step = guides.append(guide, guides.StepContent("A conjecture, tested", [FOLLOW_UP], text, **shown))
        attempt.steps.add(step)
        if interview:
            Guide.objects.of(study).filter(pk=guide.pk).update(lent=True)
            interview = Interview.objects.of(study).select_for_update().get(pk=interview.pk)
            interview.order.insert(interview.position + 1, step.pk)
            interview.version += 1
            interview.save(update_fields=["order", "version"])
        return entry.about(step, attempt=attempt.pk)
