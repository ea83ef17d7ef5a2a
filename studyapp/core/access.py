"""This module decides who may see and change a study.

A view of a study is wrapped in `requires` or `in_study`, and a write to a study runs inside `change`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from studyapp.core.models import Action, Change, Membership, Study
from studyapp.core.snapshots import keep_snapshot
from studyapp.core.submissions import guarded_write

View = Callable[..., HttpResponseBase]


class Right(StrEnum):
    """Something that a member's role may allow them in a study."""

    VIEW = "view"
    """Reading the study's pages."""
    CODE = "code"
    """Coding, the codebook, memos and conjectures."""
    INTERVIEW = "interview"
    """Guides, participants, interviews and transcripts."""
    MANAGE = "manage"
    """Members, seals, withdrawal and exchange."""
    IDENTIFY = "identify"
    """Participants' names and contact details. Being a superuser does not give it."""


_RIGHTS_OF_ROLE = {
    Membership.Role.OWNER: set(Right),
    Membership.Role.INTERVIEWER: {Right.VIEW, Right.CODE, Right.INTERVIEW},
    Membership.Role.CODER: {Right.VIEW, Right.CODE},
    Membership.Role.VIEWER: {Right.VIEW},
}
_RIGHTS_OF_SUPERUSER = set(Right) - {Right.IDENTIFY}


class Request(HttpRequest):
    """A request that has passed the login check."""

    user: User


@dataclass(frozen=True)
class Guest:
    """A participant whose link has been checked."""

    study_id: int


def studies_of(user: User, needs: Right = Right.VIEW) -> QuerySet[Study]:
    """Return the studies in which the user has the right `needs`."""
    if user.is_superuser and needs in _RIGHTS_OF_SUPERUSER:
        return Study.objects.all()
    roles = [role for role, rights in _RIGHTS_OF_ROLE.items() if needs in rights]
    return Study.objects.filter(memberships__user=user, memberships__role__in=roles)


def rights_of(user: User, study: Study) -> set[Right]:
    """Return the user's rights in a study, which are none for an outsider."""
    rights: set[Right] = set()
    if membership := study.memberships.filter(user=user).first():
        rights |= _RIGHTS_OF_ROLE[Membership.Role(membership.role)]
    if user.is_superuser:
        rights |= _RIGHTS_OF_SUPERUSER
    return rights


def requires(needs: Right) -> Callable[[View], View]:
    """Return a decorator for a view of a study that needs a right.

    The view gets the study in place of its URL's `study_id`, with the user's rights in `study.rights`. A member who
    lacks the right gets a 403. An outsider gets a 404, and so cannot tell that the study exists.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def view_of_study(request: Request, study_id: int, **ids: Any) -> HttpResponseBase:
            study = get_object_or_404(studies_of(request.user), pk=study_id)
            study.rights = rights_of(request.user, study)
            if needs not in study.rights:
                raise PermissionDenied
            return view(request, study, **ids)

        return view_of_study

    return decorate


in_study = requires(Right.VIEW)
"""The decorator for a view that any member of the study may open."""


@contextmanager
def locked_for(user: User | Guest, study: Study, needs: Right) -> Iterator[None]:
    """Open a transaction for a write to a study, once the user has the right to it and their page is not stale.

    This logs nothing, so nearly every write should use `change` instead. It is for a write that can have no log entry,
    such as removing the study along with its log.

    Raises:
        PermissionDenied: The user lacks the right.
        StalePage: `guarded_write` found that the form showed values that have changed since.
    """
    with transaction.atomic():
        _lock(study)
        if not _may_write(user, study, needs):
            raise PermissionDenied
        with guarded_write():
            yield


def _may_write(user: User | Guest, study: Study, needs: Right) -> bool:
    if isinstance(user, Guest):
        return user.study_id == study.pk
    return needs in rights_of(user, study)


def _lock(study: Study) -> None:
    """Lock the study's row, so that PostgreSQL takes its writes one at a time, as SQLite takes all writes."""
    list(Study.objects.filter(pk=study.pk).select_for_update(no_key=True).values_list("pk"))


@contextmanager
def change(
    user: User | Guest, study: Study, action: Action, needs: Right = Right.CODE, reason: str = ""
) -> Iterator[Change]:
    """Check the user's right, run the block and log what it did, all in one transaction.

    Args:
        user: Who makes the change. A `Guest` passes for their own study, so the caller limits what they may do.
        study: The study whose data changes.
        action: What the log calls the change.
        needs: The right that the user must have.
        reason: The user's own words on why, if they gave any.

    Yields:
        The unsaved log entry. The block must call `entry.about(row)`, to say which row the entry is about. So that
        the change can be undone, it may also call `entry.remember(row)` before it edits or deletes a row, and
        `entry.made(row)` after it creates one.

    Raises:
        PermissionDenied: The user lacks the right.
        StalePage: The form that asked for the change showed values that have changed since.
    """
    with locked_for(user, study, needs):
        account = None if isinstance(user, Guest) else user
        entry = Change(study=study, user=account, action=action, reason=reason)
        yield entry
        entry.save()
        if entry.before:
            keep_snapshot(entry)


@contextmanager
def change_by_owner_of_data(user: User, study: Study, action: Action) -> Iterator[Change]:
    """Run and log a change by which a patient's owner takes their data away from a study.

    The owner need not be a member, so no right in the study is checked. The caller must check that they own the data.
    """
    with transaction.atomic():
        _lock(study)
        entry = Change(study=study, user=user, action=action)
        yield entry
        entry.save()
