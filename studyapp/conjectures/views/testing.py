"""These views list conjectures, test one, and take its result back into an interview."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.conjectures import Plan
from pipeline.errors import InputError
from studyapp.conjectures import actions
from studyapp.conjectures.forms import PlanForm
from studyapp.conjectures.models import Attempt, Conjecture
from studyapp.core.access import Request, Right, in_study, requires
from studyapp.core.forms import numbers
from studyapp.core.models import Study
from studyapp.interviews.models import Guide, Interview
from studyapp.runs.models import Run, Seal


@in_study
def conjecture_list(request: Request, study: Study) -> HttpResponse:
    """List a study's conjectures, each with its origin, its status and its follow-up."""
    conjectures = (
        Conjecture.objects.of(study)
        .select_related("run__patient", "quotation", "memo")
        .prefetch_related("attempts__job", "attempts__steps__guide")
    )
    return render(request, "conjectures/list.html", {"study": study, "tab": "conjectures", "conjectures": conjectures})


@in_study
def conjecture_page(request: Request, study: Study, conjecture_id: int) -> HttpResponse:
    """Show a claim, where it came from, and its attempts. A POST starts an attempt, or registers the test."""
    conjecture = get_object_or_404(Conjecture.objects.of(study), pk=conjecture_id)
    registered_plan = conjecture.registered_plan
    if request.method == "POST" and registered_plan:  # Its test is frozen, so the form is not read.
        _register_or_start(request, conjecture, registered_plan)
        return redirect(conjecture)

    attempts = list(conjecture.attempts.select_related("job"))
    attempt = _attempt_to_show(request, attempts)
    form = PlanForm(request, initial=attempt.plan if attempt else None)
    form.fit_to(conjecture.run)
    if form.submit(lambda **_: _register_or_start(request, conjecture, form.plan())):
        return redirect(conjecture)

    kind = conjecture.run.kind
    context = {
        "study": study,
        "tab": "conjectures",
        "conjecture": conjecture,
        "form": form,
        "attempts": attempts,
        "attempt": attempt,
        "sealed": Seal.objects.of(study).filter(opened=None),
        "rules": [(test.key, kind.rule(test, "the margin")) for test in kind.tests()],
        "frozen": registered_plan,
    }
    if attempt and attempt.result:
        context |= _result_context(study, attempt)
    return render(request, "conjectures/conjecture.html", context)


def _register_or_start(request: Request, conjecture: Conjecture, plan: Plan) -> Conjecture:
    """Register the plan or queue an attempt with it, according to the button that was pressed."""
    if "register" in request.POST:
        actions.register(request.user, conjecture, plan)
    else:
        actions.new_attempt(request.user, conjecture, plan, queued=True)
    return conjecture


def _attempt_to_show(request: Request, attempts: list[Attempt]) -> Attempt | None:
    """Return the attempt that the address names, or else the latest."""
    for attempt in attempts:
        if str(attempt.pk) == request.GET.get("attempt"):
            return attempt
    return attempts[-1] if attempts else None


def _result_context(study: Study, attempt: Attempt) -> dict[str, Any]:
    """Return what goes beside a verdict: the runs' labelled moments, their retrains, and where to follow it up."""
    runs = Run.objects.filter(pk__in=[row.run for row in attempt.tested]).select_related("patient")
    labels: Counter[str] = Counter()
    for run in runs:
        labels.update(moment.label for moment in run.visible_moments())
    return {
        "labels": labels.most_common(),
        "compared": [runs[0], *attempt.retrains],
        "guide": Guide.objects.of(study).last(),
        "live": Interview.objects.of(study).filter(finished=None, begun__isnull=False, guide__isnull=False),
    }


@require_POST
@requires(Right.INTERVIEW)
def follow_up(request: Request, study: Study, attempt_id: int) -> HttpResponse:
    """Make a step of an attempt's result, in the latest guide or as the next step of an interview under way."""
    attempt = get_object_or_404(Attempt.objects.of(study), pk=attempt_id)
    unfinished = Interview.objects.of(study).filter(finished=None)
    interview = unfinished.filter(pk__in=numbers(request.POST.getlist("interview"))).first()
    guides = Guide.objects.of(study)
    if interview and interview.guide:
        guides = guides.filter(title=interview.guide.title)  # These are the versions of its own guide.
    guide = guides.last()
    if guide is None:
        raise InputError("This study has no guide yet. Draft one from a run first.")

    step = actions.make_step(request.user, attempt, guide, interview)
    if interview:
        messages.info(request, f"It is the next step for {interview.participant}.")
    else:
        messages.info(request, f"It is in {step.guide}.")
    return redirect(attempt)
