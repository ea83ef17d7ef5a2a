"""This module makes every write to a participant."""

from typing import Any

from django.contrib.auth.models import User

from pipeline.errors import InputError
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.core.names import clean_name, find_named
from studyapp.interviews.models import GROUPS, Participant


def groups_of(study: Study) -> list[str]:
    """Return the standard groups, followed by any others that the study's participants are in."""
    in_use = Participant.objects.of(study).exclude(group="").order_by("pk").values_list("group", flat=True)
    return list(dict.fromkeys([*GROUPS, *in_use]))


def save_participant(
    user: User, participant: Participant, pseudonym: str, group: str = "", **values: Any
) -> Participant:
    """Store a new or an edited participant. `values` are its other fields: `attributes` and the `may_…` consents.

    A group that the study knows in another letter case gets the known spelling.
    """
    study = participant.study
    with change(user, study, Action.SAVE_PARTICIPANT, Right.INTERVIEW) as entry:
        pseudonym = clean_name(pseudonym, "a participant")
        if Participant.objects.of(study).filter(pk=participant.pk, withdrawn__isnull=False).exists():
            raise InputError(f"{participant} has withdrawn. Use a new pseudonym.")
        if find_named(Participant.objects.of(study).exclude(pk=participant.pk), pseudonym):
            raise InputError("Another participant has that pseudonym. Choose a different one.")
        participant.pseudonym = pseudonym
        participant.group = find_named(groups_of(study), group) or group
        for name, value in values.items():
            setattr(participant, name, value)
        participant.save()
        return entry.about(participant, consents=participant.consents)


def participant_named(user: User, study: Study, pseudonym: str, group: str = "", **consents: bool) -> Participant:
    """Return the participant with this pseudonym, who is created if there is none.

    `consents` are `may_record`, `may_quote` and `may_share`. They add to what a known participant has given, and a
    false one takes nothing away.
    """
    consents_given = {name: True for name, is_given in consents.items() if is_given}
    known = find_named(Participant.objects.of(study), clean_name(pseudonym, "a participant"))
    if known is None:
        return save_participant(user, Participant(study=study), pseudonym, group, **consents_given)
    if group and group.casefold() != known.group.casefold():
        raise InputError(f"{known} is already in another group. Leave the group empty, or use a new pseudonym.")
    return save_participant(user, known, known.pseudonym, known.group, **consents_given)
