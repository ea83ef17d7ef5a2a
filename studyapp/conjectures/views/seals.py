"""These views hold data back from a study, and open it again."""

from functools import partial

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studyapp.conjectures import actions
from studyapp.conjectures.forms import SealForm
from studyapp.conjectures.models import Conjecture
from studyapp.core.access import Request, in_study
from studyapp.core.models import Study
from studyapp.runs import sealing
from studyapp.runs.access import managed_by
from studyapp.runs.models import Patient, Seal


@in_study
def seal_list(request: Request, study: Study) -> HttpResponse:
    """List what the study holds back. A POST seals more, of a patient whom the user manages."""
    form = SealForm(request)
    patients = Patient.objects.filter(managed_by(request.user)).order_by("name")
    form.fields["patient"].queryset = patients  # type: ignore[attr-defined]
    if form.submit(partial(sealing.seal, request.user, study)):
        return redirect("seals", study.pk)
    seals = Seal.objects.of(study).select_related("patient").prefetch_related("opened_by").order_by("pk")
    return render(request, "conjectures/seals.html", {"study": study, "tab": "patients", "form": form, "seals": seals})


@require_POST
@in_study
def open_seal(request: Request, study: Study, conjecture_id: int, seal_id: int) -> HttpResponse:
    """Open sealed data for a registered conjecture."""
    conjecture = get_object_or_404(Conjecture.objects.of(study), pk=conjecture_id)
    seal = get_object_or_404(Seal.objects.of(study), pk=seal_id)
    actions.open_seal(request.user, conjecture, seal)
    return redirect(conjecture)
