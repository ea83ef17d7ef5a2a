"""The interviewer's console and the participant's screen. They share these views, behind two doors."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.text import Truncator
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from pipeline.errors import InputError
from studyapp.core.access import Guest, Request, Right, View, requires
from studyapp.core.models import Study
from studyapp.interviews import actions, conducting
from studyapp.interviews.forms import TextForm
from studyapp.interviews.models import Event, Interview, Question, Step


@dataclass(frozen=True)
class Seat:
    interview: Interview
    actor: User | Guest
    base: str
    """The address that this side's other addresses are relative to."""

    @property
    def is_console(self) -> bool:
        return isinstance(self.actor, User)

    @property
    def leads(self) -> bool:
        return self.is_console or self.interview.self_paced

    @property
    def reachable(self) -> list[int]:
        """A participant who follows the console reaches no step before it is shown."""
        order, position = self.interview.order, self.interview.position
        if self.interview.finished and not self.is_console:
            return []
        return list(order if self.leads else order[position : position + 1])

    def step(self, step_id: int) -> Step:
        return get_object_or_404(Step.objects.of(self.interview.study).filter(pk__in=self.reachable), pk=step_id)


def at_console(view: Callable[..., HttpResponse]) -> View:
    @requires(Right.INTERVIEW)
    @wraps(view)
    def seated(request: Request, study: Study, interview_id: int, **ids: Any) -> HttpResponse:
        interview = get_object_or_404(
            Interview.objects.of(study).exclude(guide=None).select_related("participant"), pk=interview_id
        )
        interview.study = study
        if interview.participant.withdrawn:
            return render(request, "interviews/withdrawn.html", {"interview": interview}, status=410)
        return view(request, Seat(interview, request.user, reverse("console", args=[study.pk, interview.pk])), **ids)

    return seated


def by_link(view: Callable[..., HttpResponse]) -> View:
    """The link is the only credential, and no cookie is, so there is no request to forge."""

    @login_not_required
    @csrf_exempt
    @wraps(view)
    def seated(request: Request, token: str, **ids: Any) -> HttpResponse:
        try:
            interview = Interview.unscoped.select_related("study").get(link_key=uuid.UUID(token[:32]))
        except (ValueError, Interview.DoesNotExist):
            interview = None
        if interview is None or not constant_time_compare(interview.token, token):
            return render(request, "interviews/no_link.html", status=410)
        return view(request, Seat(interview, Guest(interview.study_id), reverse("screen", args=[token])), **ids)

    return seated


def page(request: Request, seat: Seat) -> HttpResponse:
    if not seat.is_console:
        return render(request, "interviews/screen.html", {"seat": seat})
    interview = seat.interview
    context = {"seat": seat, "study": interview.study, "interview": interview, "steps": interview.steps()}
    return render(request, "interviews/console.html", context)


def state(request: Request, seat: Seat) -> HttpResponse:
    """Polled. The caller says what it shows, and gets only the parts that differ."""
    interview, has = seat.interview, request.GET
    if has.get("version") == str(interview.version):
        return HttpResponse(status=204)
    document: dict[str, Any] = {"version": interview.version, "finished": bool(interview.finished)}
    if not seat.reachable or not (interview.begun or seat.leads):
        return JsonResponse(document | {"waiting": True})
    step = seat.step(interview.order[interview.position])
    keys = {"figure": f"{step.pk} {interview.view.get('moment')} {seat.leads}", "questions": f"{step.pk} {seat.leads}"}
    context = {"seat": seat, "step": step, "interview": interview}
    for part, content in (("figure", _figure), ("questions", _questions)):
        if has.get(part) != keys[part]:
            html = render_to_string(f"interviews/stage_{part}.html", context | content(seat, step))
            document[part] = {"key": keys[part], "html": html}
    responses = interview.responses.filter(question__step=step).values_list("question", "value")
    document |= {
        "position": interview.position,
        "steps": len(interview.order),
        "titles": [] if isinstance(seat.actor, Guest) else [Truncator(step).chars(44) for step in interview.steps()],
        "leads": seat.leads,
        "view": interview.view,
    }
    return JsonResponse(
        document | {"begun": bool(interview.begun), "elapsed": interview.elapsed, "responses": dict(responses)}
    )


def _figure(seat: Seat, step: Step) -> dict[str, Any]:
    return step.display.stage_context(seat.leads, seat.interview.view.get("moment"))


def _questions(seat: Seat, step: Step) -> dict[str, Any]:
    sources = seat.interview.sources.filter(step=step)
    typed = {
        s.question_id: s for s in (sources if seat.is_console else sources.filter(kind="answer") if seat.leads else [])
    }
    return {
        "questions": [(question, typed.get(question.pk)) for question in step.questions.all()],
        "notes": typed.get(None),
    }


@require_POST
def event(request: Request, seat: Seat) -> HttpResponse:
    kind = request.POST.get("kind", "")
    if kind not in Event.SENT_BY_SCREENS:
        raise InputError(f"The kind of event must be one of: {', '.join(Event.SENT_BY_SCREENS)}.")
    conducting.record_event(seat.actor, seat.interview, Event.Kind(kind), _value(request))
    return HttpResponse(status=204)


def _value(request: Request) -> Any:
    try:
        return json.loads(request.POST.get("value", "null")[:500])
    except ValueError:
        raise InputError("The value cannot be read.") from None


def shown(request: Request, seat: Seat, step_id: int, part: str) -> HttpResponse:
    """What a step shows. Nothing in the request chooses another run, feature or moment."""
    step, interview = seat.step(step_id), seat.interview
    opened = interview.view.get("moment") if step.pk == interview.order[interview.position] else None
    return step.display.respond(request, part, opened)


@require_POST
def answer(request: Request, seat: Seat, question_id: int) -> HttpResponse:
    """A participant's last answer may arrive just after the console has moved on, so any of their steps will do."""
    interview = seat.interview
    steps = interview.order if seat.reachable else []
    question = get_object_or_404(Question.objects.of(interview.study), pk=question_id, step__in=steps)
    if question.kind != Question.Kind.OPEN:
        actions.save_response(seat.actor, interview, question, _value(request))
        return HttpResponse(status=204)
    if not seat.leads:
        raise Http404
    return _save(request, seat, question)


@require_POST
def notes(request: Request, seat: Seat, step_id: int) -> HttpResponse:
    return _save(request, seat, seat.step(step_id))


def _save(request: Request, seat: Seat, place: Question | Step) -> HttpResponse:
    try:
        source = actions.save_text(seat.actor, seat.interview, place, **TextForm(request).require())
    except actions.StaleText as stale:
        return JsonResponse({"revision": stale.source.revision, "text": stale.source.text}, status=409)
    return JsonResponse({"revision": source.revision})
