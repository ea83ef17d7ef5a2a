"""These views serve the stage: the step that the interviewer's console and the participant's screen both show.

Each gets a `Seat` from one of the decorators in `seats`, which `urls` applies.
"""

import json
from typing import Any

from django.http import Http404, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from pipeline.errors import InputError
from studyapp.core.access import Request
from studyapp.interviews import actions, conducting
from studyapp.interviews.forms import TextForm
from studyapp.interviews.models import Event, Interview, Question, Source, Step
from studyapp.interviews.views.seats import Seat

_TITLE_LENGTH_IN_MENU = 44
_MAX_VALUE_LENGTH = 500


def page(request: Request, seat: Seat) -> HttpResponse:
    """Return the frame of the console or of the participant's screen. Its script fills it from `state`."""
    if not seat.is_console:
        return render(request, "interviews/screen.html", {"seat": seat})
    interview = seat.interview
    context = {"seat": seat, "study": interview.study, "interview": interview, "steps": interview.steps()}
    return render(request, "interviews/console.html", context)


def state(request: Request, seat: Seat) -> HttpResponse:
    """Tell a polling screen what to show.

    The query gives the `version` that the screen has, and the keys of the `figure` and `questions` that it shows. The
    answer is empty if the version is current, and otherwise has HTML only for the parts whose keys differ.
    """
    interview = seat.interview
    if request.GET.get("version") == str(interview.version):
        return HttpResponse(status=204)
    progress = {"version": interview.version, "finished": bool(interview.finished)}
    awaits_interviewer = not interview.begun and not seat.leads
    if awaits_interviewer or not seat.reachable_step_ids:
        return JsonResponse({**progress, "waiting": True})

    step = seat.step_or_404(interview.current_step_id)
    responses = interview.responses.filter(question__step=step).values_list("question", "value")
    return JsonResponse(
        {
            **progress,
            **_changed_parts(seat, step, shown_keys=request.GET),
            "position": interview.position,
            "steps": len(interview.order),
            "titles": _menu_titles(interview) if seat.is_console else [],
            "leads": seat.leads,
            "view": interview.view,
            "begun": bool(interview.begun),
            "elapsed": interview.elapsed,
            "responses": dict(responses),
        }
    )


def _changed_parts(seat: Seat, step: Step, shown_keys: QueryDict) -> dict[str, dict[str, str]]:
    """Return the key and the HTML of the figure and of the questions, leaving out what the screen shows already."""
    context = {"seat": seat, "step": step, "interview": seat.interview}
    opened_moment = seat.interview.view.get("moment")
    parts = {}

    figure_key = f"{step.pk} {opened_moment} {seat.leads}"
    if shown_keys.get("figure") != figure_key:
        figure = step.display.stage_context(seat.leads, opened_moment)
        html = render_to_string("interviews/stage_figure.html", context | figure)
        parts["figure"] = {"key": figure_key, "html": html}

    questions_key = f"{step.pk} {seat.leads}"
    if shown_keys.get("questions") != questions_key:
        html = render_to_string("interviews/stage_questions.html", context | _questions_context(seat, step))
        parts["questions"] = {"key": questions_key, "html": html}
    return parts


def _questions_context(seat: Seat, step: Step) -> dict[str, Any]:
    """Return the step's questions with their typed answers, and its notes, as far as this side may read them."""
    sources = seat.interview.sources.filter(step=step)
    if not seat.leads:
        sources = sources.none()
    elif not seat.is_console:
        sources = sources.filter(kind=Source.Kind.ANSWER)
    source_by_question = {source.question_id: source for source in sources}
    return {
        "questions": [(question, source_by_question.get(question.pk)) for question in step.questions.all()],
        "notes": source_by_question.get(None),
    }


def _menu_titles(interview: Interview) -> list[str]:
    """Return the titles in the console's menu of steps. This runs at every change, so it reads nothing but titles."""
    steps = Step.objects.of(interview.study).filter(pk__in=interview.order)
    title_by_id = dict(steps.order_by().values_list("pk", "title"))
    return [Truncator(title_by_id[step_id]).chars(_TITLE_LENGTH_IN_MENU) for step_id in interview.order]


@require_POST
def event(request: Request, seat: Seat) -> HttpResponse:
    """Record what was done on a screen, such as turning a step or pointing at the figure."""
    kind = request.POST.get("kind", "")
    if kind not in Event.SENT_BY_SCREENS:
        raise InputError(f"The kind of event must be one of: {', '.join(Event.SENT_BY_SCREENS)}.")
    conducting.record_event(seat.actor, seat.interview, Event.Kind(kind), _posted_value(request))
    return HttpResponse(status=204)


def step_part(request: Request, seat: Seat, step_id: int, part: str) -> HttpResponse:
    """Return an image or data that a step shows. Nothing in the request can choose another run, feature or moment."""
    step = seat.step_or_404(step_id)
    is_on_screen = step.pk == seat.interview.current_step_id
    opened_moment = seat.interview.view.get("moment") if is_on_screen else None
    return step.display.respond(request, part, opened_moment)


@require_POST
def answer(request: Request, seat: Seat, question_id: int) -> HttpResponse:
    """Save a rating, choice, ranking or typed answer.

    A participant's last answer may arrive just after the console has moved on, so any step of the interview will do.
    """
    interview = seat.interview
    if not seat.reachable_step_ids:
        raise Http404
    question = get_object_or_404(Question.objects.of(interview.study), pk=question_id, step__in=interview.order)
    if question.kind != Question.Kind.OPEN:
        actions.save_response(seat.actor, interview, question, _posted_value(request))
        return HttpResponse(status=204)
    if not seat.leads:
        raise Http404
    return _save_text(request, seat, question)


@require_POST
def notes(request: Request, seat: Seat, step_id: int) -> HttpResponse:
    """Save the interviewer's notes on a step. Only the console has this address."""
    return _save_text(request, seat, seat.step_or_404(step_id))


def _save_text(request: Request, seat: Seat, place: Question | Step) -> HttpResponse:
    """Save the posted text and return its revision. If another page has saved since, return that text with a 409."""
    try:
        source = actions.save_text(seat.actor, seat.interview, place, **TextForm(request).require())
    except actions.StaleText as stale:
        return JsonResponse({"revision": stale.source.revision, "text": stale.source.text}, status=409)
    return JsonResponse({"revision": source.revision})


def _posted_value(request: Request) -> Any:
    """Return the JSON in the request's `value` field, or None if there is no such field."""
    try:
        return json.loads(request.POST.get("value", "null")[:_MAX_VALUE_LENGTH])
    except ValueError:
        raise InputError("The value cannot be read.") from None
