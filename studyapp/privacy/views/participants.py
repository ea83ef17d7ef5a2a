"""A study's participants: their pseudonyms and consents, and for owners their names."""

from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studyapp.core.access import Request, Right, in_study, requires
from studyapp.core.models import Study
from studyapp.interviews.models import Identity, Participant
from studyapp.interviews.people import groups_of, save_participant
from studyapp.privacy.forms import IdentityForm, ParticipantForm
from studyapp.privacy.people import save_identity


@in_study
def participants(request: Request, study: Study) -> HttpResponse:
    context = {"study": study, "tab": "participants", "participants": Participant.objects.of(study).order_by("pk")}
    return render(request, "privacy/participants.html", context)


@requires(Right.INTERVIEW)
def participant(request: Request, study: Study, participant_id: int | None = None) -> HttpResponse:
    """The form for a new participant, or for one who is known."""
    if participant_id is None:
        person = Participant(study=study)
    else:
        person = get_object_or_404(Participant.objects.of(study), pk=participant_id)
    attributes = [f"{name}: {value}" for name, value in person.attributes.items()]
    form = ParticipantForm(request, initial=vars(person) | {"attributes": attributes})
    identity_form = _identity_form(request, person) if Right.IDENTIFY in study.rights else None

    @transaction.atomic
    def save(**values: Any) -> Participant:
        save_participant(request.user, person, **values)
        if identity_form and identity_form.has_changed():
            save_identity(request.user, person, **identity_form.require())
        return person

    if form.submit(save):
        return redirect("participants", study.pk)
    context = {
        "study": study,
        "tab": "participants",
        "participant": person,
        "form": form,
        "identity": identity_form,
        "groups": groups_of(study),
    }
    return render(request, "privacy/participant.html", context)


def _identity_form(request: Request, person: Participant) -> IdentityForm:
    known = Identity.objects.of(person.study).filter(participant_id=person.pk or 0)
    return IdentityForm(request, initial=known.values("name", "contact").first())
