"""Every write to a study itself."""

from django.contrib.auth.models import User
from django.db import transaction

from pipeline.errors import InputError
from studyapp.core.access import change
from studyapp.core.models import Study
from studyapp.core.names import clean_name, find_named


@transaction.atomic
def create_study(user: User, name: str) -> Study:
    study, created = Study.objects.get_or_create(name=clean_name(name, "a study"))
    if not created:
        raise InputError("A study of that name exists already. Choose another name.")
    study.members.add(user)
    with change(user, study, "create_study") as entry:
        return entry.about(study)


def study_named(user: User, name: str) -> Study:
    """It is created if there is none."""
    return find_named(Study.objects.all(), clean_name(name, "a study")) or create_study(user, name)


def add_member(user: User, study: Study, username: str) -> User:
    with change(user, study, "add_member") as entry:
        member = User.objects.filter(username=username, is_active=True).first()
        if member is None:
            raise InputError(f"There is no account called “{username}”. An administrator can add it in the admin.")
        study.members.add(member)
        return entry.about(member)


def remove_member(user: User, study: Study, member: User) -> None:
    with change(user, study, "remove_member") as entry:
        study.members.remove(entry.about(member))
        if not study.members.exists():
            raise InputError("A study needs at least one member. Add another first.")
