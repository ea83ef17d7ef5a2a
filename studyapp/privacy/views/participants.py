"""A study's participants: their pseudonyms and consents, and for owners their names."""

from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studyapp.core.access import Request, Right, in_study, requires
from studyapp.core.models import Study
from studyapp.core.submissions import StalePage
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
    """Show and save the form that adds a participant or edits one. Only some roles get its name and contact."""
    if participant_id is None:
        person = Participant(study=study)
    else:
        person = get_object_or_404(Participant.objects.of(study), pk=participant_id)
    attributes = [f"{name}: {value}" for name, value in person.attributes.items()]
    stored = {name: getattr(person, name) for name in ParticipantForm.base_fields}
    form = ParticipantForm(request, initial=stored | {"attributes": attributes})
    identity_form = _identity_form(request, person) if Right.IDENTIFY in study.rights else None

    @transaction.atomic
    def save(**values: Any) -> Participant:
        identity = identity_form.require() if identity_form else {}
        try:
            save_participant(request.user, person, **values)
        except StalePage as stale:
            if identity_form:
                identity_form.catch_up(stale)
            raise
        if identity_form and identity_form.has_changed():
            save_identity(request.user, person, **identity)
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
    """Return the form for a participant's name and contact details, which is empty for a new participant."""
    if person.pk is None:
        return IdentityForm(request)
    stored = Identity.objects.of(person.study).filter(participant=person).values("name", "contact").first()
    return IdentityForm(request, initial=stored)
