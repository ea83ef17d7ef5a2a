"""This module makes every write to a study itself: its creation, its members, its blinding and its undo."""

from django.contrib.auth.models import User
from django.db import transaction

from pipeline.errors import InputError
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Change, Membership, Snapshot, Study
from studyapp.core.names import clean_name, find_named
from studyapp.core.snapshots import restore
from studyapp.core.submissions import StalePage

_MOST_STUDIES_LISTED = 20


@transaction.atomic
def create_study(user: User, name: str) -> Study:
    """Create a study with the user as its owner."""
    study, created = Study.objects.get_or_create(name=clean_name(name, "a study"))
    if not created:
        raise InputError("A study of that name exists already. Choose another name.")
    study.memberships.create(user=user, role=Membership.Role.OWNER)
    with change(user, study, Action.CREATE_STUDY) as entry:
        return entry.about(study)


def study_named(user: User, name: str) -> Study:
    """Return the study of that name in any letter case, creating it for the user if there is none."""
    return find_named(Study.objects.all(), clean_name(name, "a study")) or create_study(user, name)


def existing_study(name: str) -> Study:
    """Return the study of that name in any letter case, or raise an `InputError` that lists those there are."""
    study = find_named(Study.objects.all(), clean_name(name, "a study"))
    if study is None:
        known_names = ", ".join(f"“{other}”" for other in Study.objects.all()[:_MOST_STUDIES_LISTED])
        raise InputError(f"There is no study called “{name}”. There are: {known_names or 'none'}.")
    return study


def set_role(user: User, study: Study, username: str, role: str) -> User:
    """Add the account `username` to a study, or change its role there, and return that account."""
    with change(user, study, Action.SET_ROLE, Right.MANAGE) as entry:
        member = User.objects.filter(username=username, is_active=True).first()
        if member is None:
            raise InputError(f"There is no account called “{username}”. Check the spelling.")
        Membership.objects.update_or_create({"role": Membership.Role(role)}, study=study, user=member)
        _refuse_study_without_owner(study)
        return entry.about(member, role=role)


def remove_member(user: User, study: Study, member: User) -> None:
    """Take a member out of a study, unless they are its last owner."""
    with change(user, study, Action.REMOVE_MEMBER, Right.MANAGE) as entry:
        entry.about(member)
        study.members.remove(member)
        _refuse_study_without_owner(study)


def _refuse_study_without_owner(study: Study) -> None:
    if not study.memberships.filter(role=Membership.Role.OWNER).exists():
        raise InputError("A study needs an owner. Make someone else one first.")


def set_blind(user: User, study: Study, blind: bool) -> None:
    """Set whether coders must finish an interview before they see each other's codings of it."""
    with change(user, study, Action.SET_BLIND, Right.MANAGE) as entry:
        study.blind = blind
        study.save()
        entry.about(study, blind=blind)


def undoable(user: User, study: Study) -> Snapshot | None:
    """Return the snapshot of the user's latest change that can be undone, if there is one."""
    return Snapshot.objects.of(study).filter(change__user=user).select_related("change").order_by("pk").last()


def undo(user: User, study: Study, expected: int | None = None) -> Change:
    """Take back the user's latest change, and return it. It stays in the log, marked as undone.

    `expected` is the ID of the change that the user's page offered to undo. If another has followed it, nothing is
    undone and `StalePage` is raised.
    """
    with change(user, study, Action.UNDO) as entry:
        snapshot = undoable(user, study)
        if snapshot is None:
            raise InputError("There is nothing of yours to undo.")
        if expected is not None and expected != snapshot.change_id:
            raise StalePage("That is no longer your latest change, so nothing was undone. Open the page again.")
        restore(snapshot)
        snapshot.change.undone = True
        snapshot.change.save(update_fields=["undone"])
        snapshot.delete()
        return entry.about(snapshot.change, action=snapshot.change.action)
