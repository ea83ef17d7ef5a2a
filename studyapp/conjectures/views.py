from functools import partial

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studyapp.coding.models import Quotation
from studyapp.conjectures import actions
from studyapp.conjectures.models import Conjecture
from studyapp.core.access import Request, in_study
from studyapp.core.forms import Form, paragraph
from studyapp.core.models import Study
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


@in_study
def raise_conjecture(request: Request, study: Study, quotation_id: int) -> HttpResponse:
    quotation = get_object_or_404(Quotation.objects.of(study), pk=quotation_id)
    on_screen = quotation.answer.question.step.run
    form = ConjectureForm(request, initial={"run": on_screen})
    offer_runs(form.fields["run"], on_screen)
    if conjecture := form.submit(partial(actions.raise_conjecture, request.user, quotation)):
        return redirect(conjecture)
    context = {"study": study, "tab": "conjectures", "quotation": quotation, "form": form}
    return render(request, "conjectures/raise.html", context)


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
