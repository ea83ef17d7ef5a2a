"""This module admits people to a live interview: the interviewer by their login, and the participant by a link.

Both then reach the same views in `stage`, which get a `Seat` that says who is asking and what they may see.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt

from studyapp.core.access import Guest, Request, Right, View, requires
from studyapp.core.models import Study
from studyapp.interviews.models import Interview, Step

_KEY_LENGTH = 32
"""A link's token begins with its key, in this many hexadecimal digits. The signature follows."""


@dataclass(frozen=True)
class Seat:
    """One side of a live interview: the interviewer's console, or the participant's screen."""

    interview: Interview
    actor: User | Guest
    base: str
    """The address that this side's other addresses are relative to."""

    @property
    def is_console(self) -> bool:
        return isinstance(self.actor, User)

    @property
    def leads(self) -> bool:
        """Whether this side turns the steps and types the answers."""
        return self.is_console or self.interview.self_paced

    @property
    def reachable_step_ids(self) -> list[int]:
        """The steps that this side may open. A participant who follows the console has only the one on screen."""
        interview = self.interview
        if interview.finished and not self.is_console:
            return []
        if self.leads:
            return list(interview.order)
        return list(interview.order[interview.position : interview.position + 1])

    def step_or_404(self, step_id: int) -> Step:
        """Return a step that this side may open."""
        reachable = Step.objects.of(self.interview.study).filter(pk__in=self.reachable_step_ids)
        return get_object_or_404(reachable, pk=step_id)


def at_console(view: Callable[..., HttpResponse]) -> View:
    """Decorate a view so that it gets the console's seat, for a member who may interview."""

    @requires(Right.INTERVIEW)
    @wraps(view)
    def seated(request: Request, study: Study, interview_id: int, **ids: Any) -> HttpResponse:
        with_guide = Interview.objects.of(study).exclude(guide=None).select_related("participant")
        interview = get_object_or_404(with_guide, pk=interview_id)
        interview.study = study  # This one carries the user's rights, and spares a query.
        if interview.participant.withdrawn:
            return render(request, "interviews/withdrawn.html", {"interview": interview}, status=410)
        seat = Seat(interview, request.user, reverse("console", args=[study.pk, interview.pk]))
        return view(request, seat, **ids)

    return seated


def by_link(view: Callable[..., HttpResponse]) -> View:
    """Decorate a view so that it gets the participant's seat, for whoever has a live link.

    The link is the only credential. Since no cookie is one, there is no request to forge, and no CSRF token is asked.
    """

    @login_not_required
    @csrf_exempt
    @wraps(view)
    def seated(request: Request, token: str, **ids: Any) -> HttpResponse:
        interview = _interview_of_link(token)
        if interview is None:
            return render(request, "interviews/no_link.html", status=410)
        seat = Seat(interview, Guest(interview.study_id), reverse("screen", args=[token]))
        return view(request, seat, **ids)

    return seated


def _interview_of_link(token: str) -> Interview | None:
    """Return the interview that a token opens, or None if the token is wrong, revoked or out of date."""
    try:
        interview = Interview.unscoped.select_related("study").get(link_key=uuid.UUID(token[:_KEY_LENGTH]))
    except (ValueError, Interview.DoesNotExist):
        return None
    return interview if constant_time_compare(interview.token, token) else None
