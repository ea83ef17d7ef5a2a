"""The page on which an owner looks through a participant's traces, and withdraws them."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from pipeline.errors import InputError
from studyapp.core.access import Request, Right, requires
from studyapp.core.models import Study
from studyapp.core.submissions import StalePage
from studyapp.interviews.models import Participant
from studyapp.privacy import withdrawal
from studyapp.privacy.forms import check_phrases, phrases_in
from studyapp.privacy.traces import Traces


@requires(Right.IDENTIFY)
def withdraw(request: Request, study: Study, participant_id: int) -> HttpResponse:
    participant = get_object_or_404(Participant.objects.of(study), pk=participant_id)
    if participant.withdrawn:
        return redirect("participants", study.pk)
    more = phrases_in(request.POST.get("more", ""))
    check_phrases(list(more))
    ticked = set(request.POST.getlist("erase"))
    problem = None
    if request.POST.get("do") == "withdraw":
        try:
            _check_confirmation(request, participant)
            withdrawal.withdraw(request.user, participant, request.POST.get("reviewed", ""), ticked, more)
        except InputError as error:
            problem = error
        else:
            messages.info(request, f"{participant} has withdrawn.")
            return redirect("participants", study.pk)
    traces = Traces(participant, more)
    review = traces.review()
    already_seen = set(request.POST.get("listed", "").split())
    context = {
        "study": study,
        "tab": "participants",
        "participant": participant,
        "problem": problem,
        "more": "; ".join(more),
        "review": review,
        "ticked": ticked | (review.proposed - already_seen),
        "backups": withdrawal.backups_holding(traces),
    }
    return render(request, "privacy/withdraw.html", context, status=409 if isinstance(problem, StalePage) else 200)


def _check_confirmation(request: Request, participant: Participant) -> None:
    if request.POST.get("pseudonym", "").strip().casefold() != participant.pseudonym.casefold():
        raise InputError(f"Type the pseudonym, {participant}, to confirm the withdrawal.")
