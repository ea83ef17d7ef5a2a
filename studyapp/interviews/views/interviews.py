"""These views show a study's first page, which lists its interviews, and the page of one interview."""

from collections.abc import Callable
from functools import partial

from django.contrib.auth.models import User
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from studyapp.core.access import Request, Right, in_study
from studyapp.core.models import Study
from studyapp.interviews import actions, people
from studyapp.interviews.forms import InterviewForm, LinkForm
from studyapp.interviews.models import Event, Guide, Interview, Source

_ACTION_OF_BUTTON: dict[str, Callable[[User, Interview], None]] = {
    "revoke": actions.revoke_link,
    "drop_out": actions.drop_out,
    "reopen": actions.reopen,
    "self_paced": partial(actions.set_pace, self_paced=True),
    "follow": partial(actions.set_pace, self_paced=False),
}
_EVENTS_NOT_LISTED = (Event.Kind.POINTER, Event.Kind.QUESTION)
_MOST_EVENTS_LISTED = 500


@in_study
def study(request: Request, study: Study) -> HttpResponse:
    """List a study's guides and interviews. A POST starts an interview."""
    form = InterviewForm(request, study)
    if interview := form.submit(partial(actions.start_interview, request.user)):
        return redirect(interview)

    interviews = Interview.objects.of(study).select_related("participant", "guide")
    transcript_count = Count("sources", filter=Q(sources__kind=Source.Kind.TRANSCRIPT))
    context = {
        "study": study,
        "tab": "interviews",
        "form": form,
        "groups": people.groups_of(study),
        "guides": Guide.objects.of(study).annotate(length=Count("steps")).order_by("pk"),
        "interviews": interviews.annotate(transcripts=transcript_count).order_by("pk"),
    }
    return render(request, "interviews/study.html", context)


@in_study
def interview(request: Request, study: Study, interview_id: int) -> HttpResponse:
    """Show an interview's link, transcripts and log. A POST comes from one of its buttons, or issues a link."""
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    if request.method == "POST":
        if action := _ACTION_OF_BUTTON.get(request.POST.get("do", "")):
            action(request.user, interview)
        else:
            actions.issue_link(request.user, interview, **LinkForm(request).require())
        return redirect(interview)

    link = ""
    if Right.INTERVIEW in study.rights and (token := interview.token):
        link = request.build_absolute_uri(reverse("screen", args=[token]))
    events = interview.events.exclude(kind__in=_EVENTS_NOT_LISTED).select_related("step")
    context = {
        "study": study,
        "tab": "interviews",
        "interview": interview,
        "link": link,
        "form": LinkForm(request),
        "transcripts": interview.sources.filter(kind=Source.Kind.TRANSCRIPT).defer("text"),
        "events": events[:_MOST_EVENTS_LISTED],
    }
    return render(request, "interviews/interview.html", context)
