"""A study's interviews."""

from functools import partial

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from studyapp.core.access import Request, Right, in_study
from studyapp.core.models import Study
from studyapp.interviews import actions, people
from studyapp.interviews.forms import InterviewForm, LinkForm
from studyapp.interviews.models import Event, Guide, Interview

_BUTTONS = {
    "revoke": actions.revoke_link,
    "drop_out": actions.drop_out,
    "reopen": actions.reopen,
    "self_paced": partial(actions.set_pace, self_paced=True),
    "follow": partial(actions.set_pace, self_paced=False),
}


@in_study
def study(request: Request, study: Study) -> HttpResponse:
    form = InterviewForm(request, study)
    if interview := form.submit(partial(actions.start_interview, request.user)):
        return redirect(interview)
    interviews = Interview.objects.of(study).select_related("participant", "guide")
    context = {
        "study": study,
        "tab": "interviews",
        "form": form,
        "groups": people.groups_of(study),
        "guides": Guide.objects.of(study).annotate(length=Count("steps")).order_by("pk"),
        "interviews": interviews.annotate(transcripts=Count("sources", filter=Q(sources__kind="transcript"))).order_by(
            "pk"
        ),
    }
    return render(request, "interviews/study.html", context)


@in_study
def interview(request: Request, study: Study, interview_id: int) -> HttpResponse:
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    if request.method == "POST":
        if (button := request.POST.get("do")) in _BUTTONS:
            _BUTTONS[button](request.user, interview)  # type: ignore[operator]
        else:
            actions.issue_link(request.user, interview, **LinkForm(request).require())
        return redirect(interview)
    token = interview.token if Right.INTERVIEW in study.rights else ""
    context = {
        "study": study,
        "tab": "interviews",
        "interview": interview,
        "link": request.build_absolute_uri(reverse("screen", args=[token])) if token else "",
        "form": LinkForm(request),
        "transcripts": interview.sources.filter(kind="transcript").defer("text"),
        "events": interview.events.exclude(kind__in=(Event.Kind.POINTER, Event.Kind.QUESTION)).select_related("step")[
            :500
        ],
    }
    return render(request, "interviews/interview.html", context)
