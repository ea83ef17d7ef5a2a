"""Who may see and change a study."""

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
    VIEW = "view"
    CODE = "code"
    """Coding, the codebook, memos and conjectures."""
    INTERVIEW = "interview"
    """Guides, participants, interviews and transcripts."""
    MANAGE = "manage"
    """Members, seals, withdrawal and exchange."""
    IDENTIFY = "identify"
    """Participants' names and contact details. Being a superuser does not give it."""


_RIGHTS = {
    Membership.Role.OWNER: set(Right),
    Membership.Role.INTERVIEWER: {Right.VIEW, Right.CODE, Right.INTERVIEW},
    Membership.Role.CODER: {Right.VIEW, Right.CODE},
    Membership.Role.VIEWER: {Right.VIEW},
}


class Request(HttpRequest):
    """A request that has passed the login check."""

    user: User


@dataclass(frozen=True)
class Guest:
    """A participant whose link has been checked."""

    study_id: int


def studies_of(user: User, needs: Right = Right.VIEW) -> QuerySet[Study]:
    if user.is_superuser and needs != Right.IDENTIFY:
        return Study.objects.all()
    roles = [role for role, rights in _RIGHTS.items() if needs in rights]
    return Study.objects.filter(memberships__user=user, memberships__role__in=roles)


def rights_of(user: User, study: Study) -> set[Right]:
    own = {right for member in study.memberships.filter(user=user) for right in _RIGHTS[Membership.Role(member.role)]}
    return own | (set(Right) - {Right.IDENTIFY} if user.is_superuser else set())


def requires(needs: Right) -> Callable[[View], View]:
    """Hand a view the study named in its URL, with the user's `rights`. To an outsider, it does not exist."""

    def decorate(view: View) -> View:
        @wraps(view)
        def scoped(request: Request, study_id: int, **ids: Any) -> HttpResponseBase:
            study = get_object_or_404(studies_of(request.user), pk=study_id)
            study.rights = rights_of(request.user, study)
            if needs not in study.rights:
                raise PermissionDenied
            return view(request, study, **ids)

        return scoped

    return decorate


in_study = requires(Right.VIEW)


@contextmanager
def locked_for(user: User | Guest, study: Study, needs: Right) -> Iterator[None]:
    """A transaction for a write to a study, once the user has the right to it and their page is not stale."""
    with transaction.atomic():
        _lock(study)
        is_allowed = user.study_id == study.pk if isinstance(user, Guest) else needs in rights_of(user, study)
        if not is_allowed:
            raise PermissionDenied
        with guarded_write():
            yield


def _lock(study: Study) -> None:
    """PostgreSQL then takes a study's writes one at a time, as SQLite takes all."""
    list(Study.objects.filter(pk=study.pk).select_for_update(no_key=True).values_list("pk"))


@contextmanager
def change(
    user: User | Guest, study: Study, action: Action, needs: Right = Right.CODE, reason: str = ""
) -> Iterator[Change]:
    """Check, write and log in one transaction. The body names what it changed with `about`."""
    with locked_for(user, study, needs):
        entry = Change(study=study, user=None if isinstance(user, Guest) else user, action=action, reason=reason)
        yield entry
        entry.save()
        if entry.before:
            keep_snapshot(entry)


@contextmanager
def change_by_owner_of_data(user: User, study: Study, action: Action) -> Iterator[Change]:
    """Like `change`, for what a patient's owner takes away from a study. The caller has checked their right to."""
    with transaction.atomic():
        _lock(study)
        entry = Change(study=study, user=user, action=action)
        yield entry
        entry.save()
