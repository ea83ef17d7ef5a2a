"""The people whose names a study knows: its participants, its members, and the speakers of its transcripts."""

from collections.abc import Iterable

from django.contrib.auth.models import User

from analysis.qualitative.privacy.names import forms_of_person, is_full_name
from pipeline.errors import InputError
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.interviews.models import Identity, Participant
from studyapp.interviews.people import groups_of


def key_of_participant(participant_id: int) -> str:
    return f"participant {participant_id}"


def known_people(study: Study) -> dict[str, list[str]]:
    """The forms of each participant's and each member's name, under a key that never leaves the server."""
    names = {key_of_participant(identity.participant_id): identity.name for identity in Identity.objects.of(study)}
    names |= {f"member {member.pk}": member.get_full_name() for member in study.members.all()}
    return {key: forms_of_person(name) for key, name in names.items() if name.strip()}


def names_among(study: Study, speaker_labels: Iterable[str]) -> list[str]:
    """Those labels of speakers that are a person's full name, rather than a role, a group or a pseudonym."""
    pseudonyms = Participant.objects.of(study).values_list("pseudonym", flat=True)
    not_names = {label.casefold() for label in (*groups_of(study), *pseudonyms)}
    return [
        label for label in dict.fromkeys(speaker_labels) if is_full_name(label) and label.casefold() not in not_names
    ]


def save_identity(user: User, participant: Participant, name: str, contact: str) -> Identity:
    study = participant.study
    with change(user, study, Action.SAVE_IDENTITY, Right.IDENTIFY) as entry:
        if Participant.objects.of(study).get(pk=participant.pk).withdrawn:
            raise InputError(f"{participant} has withdrawn, so their name is not stored again.")
        identity, _ = Identity.objects.of(study).update_or_create(
            study=study, participant=participant, defaults={"name": name, "contact": contact}
        )
        return entry.about(identity)
