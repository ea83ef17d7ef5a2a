from functools import partial

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from pipeline.errors import InputError
from studyapp.coding.actions import quotation_at
from studyapp.coding.forms import numbers
from studyapp.coding.models import Memo, Quotation
from studyapp.coding.views import chosen_words
from studyapp.conjectures import actions
from studyapp.conjectures.models import Conjecture
from studyapp.core.access import Request, Right, change, in_study, requires
from studyapp.core.forms import Form, paragraph
from studyapp.core.models import Study
from studyapp.interviews import conducting
from studyapp.interviews.models import Interview
from studyapp.runs.forms import offer_runs
from studyapp.runs.models import SEALED, Run, Seal
from studyapp.runs.views import time_plot_data


class ConjectureForm(Form):
    claim = paragraph(help_text="In plain words, and such that a test could show it to be wrong.")
    run = forms.ModelChoiceField(Run.objects.none(), label="The run it is about")


@in_study
def conjectures(request: Request, study: Study) -> HttpResponse:
    rows = Conjecture.objects.of(study).select_related("run__patient", "job").prefetch_related("retrains")
    return render(request, "conjectures/list.html", {"study": study, "tab": "conjectures", "conjectures": rows})


@requires(Right.CODE)
def raise_conjecture(request: Request, study: Study) -> HttpResponse:
    """From the `quotation` or the `memo` in the address, if there is one."""
    quotation = Quotation.objects.of(study).filter(pk__in=numbers(request.GET.getlist("quotation"))).first()
    origin: dict = {"quotation": quotation, "step": quotation.step if quotation else None}
    origin |= {"memo": Memo.objects.of(study).filter(pk__in=numbers(request.GET.getlist("memo"))).first()}
    on_screen = quotation.step.run if quotation and quotation.step else None
    form = ConjectureForm(request, initial={"run": on_screen})
    offer_runs(form.fields["run"], on_screen)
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
    with change(request.user, study, "quick_conjecture", Right.INTERVIEW) as entry:
        words = chosen_words(request, interview)
        quotation = quotation_at(entry, *words) if words else None
        entry.before.clear()  # The conjecture refers to the quotation, so the quotation stays.
        conjecture = actions.raise_conjecture(
            request.user, study, claim, shown[-1].run, quotation=quotation, step=shown[-1]
        )
        conducting.log(interview, "conjecture")
        entry.about(conjecture)
    return HttpResponse(
        format_html('<a href="{}" target="_blank">{}</a> is raised.', conjecture.get_absolute_url(), conjecture)
    )


@in_study
def conjecture(request: Request, study: Study, conjecture_id: int) -> HttpResponse:
    """The claim, where it came from, and its test. A POST starts the retrains."""
    conjecture = get_object_or_404(Conjecture.objects.of(study), pk=conjecture_id)
    if request.method == "POST":
        actions.start_retrains(request.user, conjecture)
        return redirect(conjecture)
    retrains = [run for run in conjecture.retrains.order_by("pk") if run.score]
    context = {
        "study": study,
        "tab": "conjectures",
        "conjecture": conjecture,
        "retrains": retrains,
        "above": [run.variant_label for run in retrains if run.score["above_chance"]],
        "not_above": [run.variant_label for run in retrains if not run.score["above_chance"]],
        "no_model": SEALED if not conjecture.run.score else "" if conjecture.run.has_model else actions.NO_MODEL,
        "sealed": Seal.objects.of(study).filter(opened=None),
    }
    return render(request, "conjectures/conjecture.html", context)


@in_study
def overlay(request: Request, study: Study, conjecture_id: int) -> HttpResponse:
    from explanations.palette import FAMILIES
    from explanations.time_plot import Overlay

    conjecture = get_object_or_404(Conjecture.objects.of(study), pk=conjecture_id)
    retrains = conjecture.retrains.order_by("pk")
    overlays = [Overlay(run.variant_label.capitalize(), FAMILIES[run.variant], run.open()) for run in retrains]
    return time_plot_data(request, conjecture.run, overlays)
