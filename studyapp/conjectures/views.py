from collections import Counter
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from analysis.conjectures import Plan
from pipeline.errors import InputError
from studyapp.coding.actions import quotation_at
from studyapp.coding.models import Memo, Quotation
from studyapp.coding.selection import selected_words
from studyapp.conjectures import actions
from studyapp.conjectures.forms import ConjectureForm, PlanForm
from studyapp.conjectures.models import Attempt, Conjecture
from studyapp.core.access import Request, Right, change, in_study, requires
from studyapp.core.forms import numbers
from studyapp.core.models import Action, Study
from studyapp.interviews import conducting
from studyapp.interviews.actions import refuse_withdrawn
from studyapp.interviews.models import Event, Guide, Interview
from studyapp.runs.access import runs_for, runs_of
from studyapp.runs.forms import offer_runs
from studyapp.runs.models import Run, Seal


@in_study
def conjectures(request: Request, study: Study) -> HttpResponse:
    rows = Conjecture.objects.of(study).select_related("run__patient", "quotation", "memo")
    rows = rows.prefetch_related("attempts__job", "attempts__steps__guide")
    return render(request, "conjectures/list.html", {"study": study, "tab": "conjectures", "conjectures": rows})


@requires(Right.CODE)
def raise_conjecture(request: Request, study: Study) -> HttpResponse:
    """From the `quotation`, the `memo`, or the `run` and moment (`at`) in the address, if there is one."""
    quotation = Quotation.objects.of(study).filter(pk__in=numbers(request.GET.getlist("quotation"))).first()
    origin: dict = {"quotation": quotation, "step": quotation.step if quotation else None}
    origin |= {"memo": Memo.objects.of(study).filter(pk__in=numbers(request.GET.getlist("memo"))).first()}
    on_screen = quotation.step.run if quotation and quotation.step else None
    if named := runs_of(request.user).filter(pk__in=numbers(request.GET.getlist("run"))).first():
        on_screen, at = named, request.GET.get("at")
        origin["moment"] = named.kind.place(at) if at else ""
    form = ConjectureForm(request, initial={"run": on_screen})
    offer_runs(form.fields["run"], runs_for(request.user, study), on_screen)
    form.fields["run"].disabled = bool(origin.get("moment"))
    if conjecture := form.submit(partial(actions.raise_conjecture, request.user, study, **origin)):
        return redirect(conjecture)
    return render(
        request, "conjectures/raise.html", {"study": study, "tab": "conjectures", "origin": origin, "form": form}
    )


@require_POST
@requires(Right.INTERVIEW)
def quick_conjecture(request: Request, study: Study, interview_id: int) -> HttpResponse:
    """From the console, about the run on screen or else the last that was."""
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    shown = [step for step in interview.steps()[: interview.position + 1] if step.run]
    claim = request.POST.get("claim", "").replace("\0", "").strip()[:2000]
    if not (shown and claim and shown[-1].run):
        raise InputError("A conjecture needs a claim, and a run that has been on screen.")
    with change(request.user, study, Action.QUICK_CONJECTURE, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        words = selected_words(request.POST, interview)
        quotation = quotation_at(entry, *words) if words else None
        entry.before.clear()  # The conjecture refers to the quotation, so the quotation stays.
        conjecture = actions.raise_conjecture(
            request.user, study, claim, shown[-1].run, interview=interview, quotation=quotation, step=shown[-1]
        )
        conducting.add_to_event_log(interview, Event.Kind.CONJECTURE)
        entry.about(conjecture)
    return HttpResponse(
        format_html('<a href="{}" target="_blank">{}</a> is raised.', conjecture.get_absolute_url(), conjecture)
    )


@in_study
def conjecture(request: Request, study: Study, conjecture_id: int) -> HttpResponse:
    """The claim, where it came from, and its attempts. A POST starts one, or registers its test."""
    conjecture = get_object_or_404(Conjecture.objects.of(study), pk=conjecture_id)
    attempts = list(conjecture.attempts.select_related("job"))
    wanted = [attempt for attempt in attempts if str(attempt.pk) == request.GET.get("attempt")]
    shown = next(reversed(wanted or attempts), None)
    form = PlanForm(request, initial=shown.plan if shown else None)
    form.fit_to(conjecture.run)
    kind = conjecture.run.kind

    def act(**_: object) -> Conjecture:
        plan = Plan(**conjecture.plan) if conjecture.registered else form.plan()
        if "register" in request.POST:
            actions.register(request.user, conjecture, plan)
        else:
            actions.new_attempt(request.user, conjecture, plan, queued=True)
        return conjecture

    if request.method == "POST" and conjecture.registered:
        return redirect(act())  # Its test is frozen, so the form is not read.
    if form.submit(act):
        return redirect(conjecture)
    context: dict[str, Any] = {"study": study, "tab": "conjectures", "conjecture": conjecture, "form": form}
    context |= {"attempts": attempts, "attempt": shown, "sealed": Seal.objects.of(study).filter(opened=None)}
    context["rules"] = [(test.key, kind.rule(test, "the margin")) for test in kind.tests()]
    context["frozen"] = Plan(**conjecture.plan) if conjecture.registered else None
    if shown and shown.result:
        runs = Run.objects.filter(pk__in=[row.run for row in shown.tested]).select_related("patient")
        labels = Counter(moment.label for run in runs for moment in run.visible_moments())
        context |= {"labels": labels.most_common(), "guide": Guide.objects.of(study).last()}
        context["compared"] = [runs[0], *shown.retrains]
        context["live"] = Interview.objects.of(study).filter(finished=None, begun__isnull=False, guide__isnull=False)
    return render(request, "conjectures/conjecture.html", context)


@require_POST
@requires(Right.INTERVIEW)
def follow_up(request: Request, study: Study, attempt_id: int) -> HttpResponse:
    attempt = get_object_or_404(Attempt.objects.of(study), pk=attempt_id)
    live = Interview.objects.of(study).filter(finished=None, pk__in=numbers(request.POST.getlist("interview"))).first()
    guide = Guide.objects.of(study).filter(**{"title": live.guide.title} if live and live.guide else {}).last()
    if guide is None:
        raise InputError("This study has no guide yet. Draft one from a run first.")
    step = actions.make_step(request.user, attempt, guide, live)
    messages.info(request, f"It is the next step for {live.participant}." if live else f"It is in {step.guide}.")
    return redirect(attempt)
