"""Every write to a study itself."""

from django.contrib.auth.models import User
from django.db import transaction

from pipeline.errors import InputError
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Change, Membership, Snapshot, Study
from studyapp.core.names import clean_name, find_named
from studyapp.core.snapshots import restore
from studyapp.core.submissions import StalePage


@transaction.atomic
def create_study(user: User, name: str) -> Study:
    study, created = Study.objects.get_or_create(name=clean_name(name, "a study"))
    if not created:
        raise InputError("A study of that name exists already. Choose another name.")
    study.memberships.create(user=user, role=Membership.Role.OWNER)
    with change(user, study, Action.CREATE_STUDY) as entry:
        return entry.about(study)


def study_named(user: User, name: str) -> Study:
    """It is created if there is none."""
    return find_named(Study.objects.all(), clean_name(name, "a study")) or create_study(user, name)


def existing_study(name: str) -> Study:
    study = find_named(Study.objects.all(), clean_name(name, "a study"))
    if study is None:
        known = ", ".join(f"“{each}”" for each in Study.objects.all()[:20]) or "none"
        raise InputError(f"There is no study called “{name}”. There are: {known}.")
    return study


def set_role(user: User, study: Study, username: str, role: str) -> User:
    """Add a member, or change their role."""
    with change(user, study, Action.SET_ROLE, Right.MANAGE) as entry:
        member = User.objects.filter(username=username, is_active=True).first()
        if member is None:
            raise InputError(f"There is no account called “{username}”. Check the spelling.")
        Membership.objects.update_or_create({"role": Membership.Role(role)}, study=study, user=member)
        _keep_an_owner(study)
        return entry.about(member, role=role)


def remove_member(user: User, study: Study, member: User) -> None:
    with change(user, study, Action.REMOVE_MEMBER, Right.MANAGE) as entry:
        study.members.remove(entry.about(member))
        _keep_an_owner(study)


def _keep_an_owner(study: Study) -> None:
    if not study.memberships.filter(role=Membership.Role.OWNER).exists():
        raise InputError("A study needs an owner. Make someone else one first.")


def set_blind(user: User, study: Study, blind: bool) -> None:
    with change(user, study, Action.SET_BLIND, Right.MANAGE) as entry:
        study.blind = blind
        entry.about(study, blind=blind).save()


def undoable(user: User, study: Study) -> Snapshot | None:
    return Snapshot.objects.of(study).filter(change__user=user).select_related("change").order_by("pk").last()


def undo(user: User, study: Study, expected: int | None = None) -> Change:
    """Take back the user's own latest change, which stays in the log, marked. `expected` is the ID of the one meant."""
    with change(user, study, Action.UNDO) as entry:
        snapshot = undoable(user, study)
        if snapshot is None:
            raise InputError("There is nothing of yours to undo.")
        if expected not in (None, snapshot.change_id):
            raise StalePage("That is no longer your latest change, so nothing was undone. Open the page again.")
        restore(snapshot)
        snapshot.change.undone = True
        snapshot.change.save(update_fields=["undone"])
        snapshot.delete()
        return entry.about(snapshot.change, action=snapshot.change.action)
