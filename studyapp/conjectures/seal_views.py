"""A study's held-back data."""

from functools import partial

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studyapp.conjectures import actions
from studyapp.conjectures.models import Conjecture
from studyapp.core.access import Request, in_study
from studyapp.core.forms import Form
from studyapp.core.models import Study
from studyapp.runs import sealing
from studyapp.runs.access import managed_by
from studyapp.runs.models import Patient, Seal


class SealForm(Form):
    patient = forms.ModelChoiceField(Patient.objects.none(), help_text="One of your own, who is added to this study.")
    last = forms.IntegerField(
        label="How many of the last seizures", min_value=1, required=False, help_text="Empty for the whole patient."
    )


@in_study
def seals(request: Request, study: Study) -> HttpResponse:
    form = SealForm(request)
    own = Patient.objects.filter(managed_by(request.user)).order_by("name")
    form.fields["patient"].queryset = own  # type: ignore[attr-defined]
    if form.submit(partial(sealing.seal, request.user, study)):
        return redirect("seals", study.pk)
    rows = Seal.objects.of(study).select_related("patient").prefetch_related("opened_by").order_by("pk")
    return render(request, "conjectures/seals.html", {"study": study, "tab": "patients", "form": form, "seals": rows})


@require_POST
@in_study
def open_seal(request: Request, study: Study, conjecture_id: int, seal_id: int) -> HttpResponse:
    conjecture = get_object_or_404(Conjecture.objects.of(study), pk=conjecture_id)
    actions.open_seal(request.user, conjecture, get_object_or_404(Seal.objects.of(study), pk=seal_id))
    return redirect(conjecture)
