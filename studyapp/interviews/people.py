"""Every write to a participant."""

from typing import Any

from django.contrib.auth.models import User

from pipeline.errors import InputError
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.core.names import clean_name, find_named
from studyapp.interviews.models import GROUPS, Participant


def groups_of(study: Study) -> list[str]:
    own = Participant.objects.of(study).exclude(group="").order_by("pk").values_list("group", flat=True)
    return list(dict.fromkeys([*GROUPS, *own]))


def save_participant(
    user: User, participant: Participant, pseudonym: str, group: str = "", **values: Any
) -> Participant:
    """`values` are its attributes and consents."""
    study = participant.study
    with change(user, study, Action.SAVE_PARTICIPANT, Right.INTERVIEW) as entry:
        pseudonym = clean_name(pseudonym, "a participant")
        if Participant.objects.of(study).filter(pk=participant.pk, withdrawn__isnull=False).exists():
            raise InputError(f"{participant} has withdrawn. Use a new pseudonym.")
        if find_named(Participant.objects.of(study).exclude(pk=participant.pk), pseudonym):
            raise InputError("Another participant has that pseudonym. Choose a different one.")
        participant.pseudonym, participant.group = pseudonym, find_named(groups_of(study), group) or group
        for name, value in values.items():
            setattr(participant, name, value)
        participant.save()
        return entry.about(participant, consents=participant.consents)


def participant_named(user: User, study: Study, pseudonym: str, group: str = "", **consents: bool) -> Participant:
    """A new participant, or a known one with any further consent."""
    known = find_named(Participant.objects.of(study), clean_name(pseudonym, "a participant"))
    if known and group and group.casefold() != known.group.casefold():
        raise InputError(f"{known} is already in another group. Leave the group empty, or use a new pseudonym.")
    given = {name: True for name, value in consents.items() if value}
    if known:
        return save_participant(user, known, known.pseudonym, known.group, **given)
    return save_participant(user, Participant(study=study), pseudonym, group, **given)
