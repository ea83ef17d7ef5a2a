"""Who may see and change a study."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from studyapp.core.models import Change, Study


class Request(HttpRequest):
    """A request that has passed the login check."""

    user: User


def studies_of(user: User) -> QuerySet[Study]:
    return Study.objects.all() if user.is_superuser else Study.objects.filter(members=user)


def in_study(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Hand a view the study named in its URL. To an outsider, the study does not exist."""

    @wraps(view)
    def scoped(request: Request, study_id: int, **ids: Any) -> HttpResponse:
        return view(request, get_object_or_404(studies_of(request.user), pk=study_id), **ids)

    return scoped


@contextmanager
def change(user: User, study: Study, action: str) -> Iterator[Change]:
    """Check, write and log in one transaction. The body names what it changed with `about`."""
    with transaction.atomic():
        if not studies_of(user).filter(pk=study.pk).exists():
            raise PermissionDenied
        entry = Change(study=study, user=user, action=action)
        yield entry
        entry.save()
