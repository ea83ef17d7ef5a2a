"""Adding patients and segments to studies, and giving them to another owner."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction

from pipeline.errors import InputError
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.runs.access import AnySubject, change_to, may_manage
from studyapp.runs.models import DataChange


@transaction.atomic
def share(user: User, study: Study, subjects: Iterable[AnySubject]) -> None:
    """Let the study's members see all of these, or none. Those that the study has already are passed over."""
    for subject in subjects:
        if subject.studies.filter(pk=study.pk).exists():
            continue
        if not may_manage(user, subject):
            raise InputError(f"{subject} is not in this study, and only its owner or an administrator can add it.")
        with (
            change(user, study, Action.ADD_PATIENT, Right.VIEW) as entry,
            change_to(user, subject, DataChange.Action.SHARE, study),
        ):
            subject.studies.add(study)
            entry.about(subject)


def hand_over(user: User, subject: AnySubject, username: str) -> User:
    with change_to(user, subject, DataChange.Action.HAND_OVER):
        heir = User.objects.filter(username=username, is_active=True).first()
        if heir is None:
            raise InputError(f"There is no account called “{username}”.")
        subject.owner = heir
        subject.save(update_fields=["owner"])
        return heir
