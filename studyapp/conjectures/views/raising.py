"""These views raise a conjecture, from a page of the study or from the interview console."""

from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from pipeline.errors import InputError
from studyapp.coding.actions import quotation_at
from studyapp.coding.models import Memo, Quotation
from studyapp.coding.selection import selected_words
from studyapp.conjectures import actions
from studyapp.conjectures.forms import ConjectureForm
from studyapp.core.access import Request, Right, change, requires
from studyapp.core.forms import numbers
from studyapp.core.models import Action, Study
from studyapp.interviews import conducting
from studyapp.interviews.actions import refuse_withdrawn
from studyapp.interviews.models import Event, Interview, Step
from studyapp.runs.access import runs_for, runs_of
from studyapp.runs.forms import offer_runs

_LONGEST_QUICK_CLAIM = 2000


@requires(Right.CODE)
def raise_conjecture(request: Request, study: Study) -> HttpResponse:
    """Raise a conjecture. The address may name its origin: a `quotation`, a `memo`, or a `run` and a moment (`at`)."""
    quotation = _named_in_address(request, "quotation", Quotation.objects.of(study))
    step = quotation.step if quotation else None
    memo = _named_in_address(request, "memo", Memo.objects.of(study))
    origin = {"quotation": quotation, "step": step, "memo": memo}

    run = _named_in_address(request, "run", runs_of(request.user))
    if run and request.GET.get("at"):
        origin["moment"] = run.kind.place(request.GET["at"])
    if run is None and step:
        run = step.run

    form = ConjectureForm(request, initial={"run": run})
    offer_runs(form.fields["run"], runs_for(request.user, study), run)
    form.fields["run"].disabled = bool(origin.get("moment"))  # A moment belongs to its run.
    if conjecture := form.submit(partial(actions.raise_conjecture, request.user, study, **origin)):
        return redirect(conjecture)
    context = {"study": study, "tab": "conjectures", "origin": origin, "form": form}
    return render(request, "conjectures/raise.html", context)


def _named_in_address(request: Request, parameter: str, rows: QuerySet) -> Any:
    """Return the row whose ID a query parameter gives, or None if the address gives no ID.

    Raises:
        Http404: The row is gone. The claim may repeat its words, so it must not be stored without its origin.
    """
    ids = numbers(request.GET.getlist(parameter))
    if not ids:
        return None
    return get_object_or_404(rows, pk=ids[0])


@require_POST
@requires(Right.INTERVIEW)
def quick_conjecture(request: Request, study: Study, interview_id: int) -> HttpResponse:
    """Raise a conjecture from the console, about the latest run shown, and quote the words at the cursor."""
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    step = _latest_step_with_a_run(interview)
    claim = request.POST.get("claim", "").replace("\0", "").strip()[:_LONGEST_QUICK_CLAIM]
    if not claim or step is None or step.run is None:
        raise InputError("A conjecture needs a claim, and a run that has been on screen.")

    with change(request.user, study, Action.QUICK_CONJECTURE, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        selection = selected_words(request.POST, interview)
        quotation = quotation_at(entry, *selection) if selection else None
        entry.before.clear()  # The conjecture refers to the quotation, so undoing must not remove the quotation.
        conjecture = actions.raise_conjecture(
            request.user, study, claim, step.run, interview=interview, quotation=quotation, step=step
        )
        conducting.add_to_event_log(interview, Event.Kind.CONJECTURE)
        entry.about(conjecture)
    message = format_html('<a href="{}" target="_blank">{}</a> is raised.', conjecture.get_absolute_url(), conjecture)
    return HttpResponse(message)


def _latest_step_with_a_run(interview: Interview) -> Step | None:
    """Return the step on screen if it shows a run, or else the last one before it that does."""
    steps_so_far = interview.steps()[: interview.position + 1]
    for step in reversed(steps_so_far):
        if step.run:
            return step
    return None
