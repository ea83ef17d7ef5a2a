"""A study's interviews and participants."""

from functools import partial

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from studyapp.core.access import Request, Right, in_study, requires
from studyapp.core.models import Study
from studyapp.interviews import actions, people
from studyapp.interviews.forms import IdentityForm, InterviewForm, LinkForm, ParticipantForm
from studyapp.interviews.models import Guide, Identity, Interview, Participant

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
        "events": interview.events.exclude(kind__in=("pointer", "question")).select_related("step")[:500],
    }
    return render(request, "interviews/interview.html", context)


@in_study
def participants(request: Request, study: Study) -> HttpResponse:
    rows = Participant.objects.of(study).order_by("pk")
    return render(
        request, "interviews/participants.html", {"study": study, "tab": "participants", "participants": rows}
    )


@requires(Right.INTERVIEW)
def participant(request: Request, study: Study, participant_id: int | None = None) -> HttpResponse:
    row = (
        get_object_or_404(Participant.objects.of(study), pk=participant_id)
        if participant_id
        else Participant(study=study)
    )
    attributes = [f"{name}: {value}" for name, value in row.attributes.items()]
    form, identity = ParticipantForm(request, initial=vars(row) | {"attributes": attributes}), None
    if Right.IDENTIFY in study.rights:
        known = Identity.objects.of(study).filter(participant_id=participant_id or 0).values("name", "contact").first()
        identity = IdentityForm(request, initial=known)
    saved = (
        None
        if identity and not identity.is_valid()
        else form.submit(partial(people.save_participant, request.user, row))
    )
    if saved:
        if identity and identity.has_changed():
            people.save_identity(request.user, row, **identity.cleaned_data)
        return redirect("participants", study.pk)
    context = {"study": study, "tab": "participants", "participant": row, "form": form, "identity": identity}
    return render(request, "interviews/participant.html", context | {"groups": people.groups_of(study)})
