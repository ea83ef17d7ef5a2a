from functools import partial

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studyapp.core import actions, invitations, jobs
from studyapp.core.access import Request, Right, in_study, rights_of, studies_of
from studyapp.core.forms import MemberForm, StudyForm
from studyapp.core.models import Job, Study


def studies(request: Request) -> HttpResponse:
    form = StudyForm(request)
    if study := form.submit(partial(actions.create_study, request.user)):
        return redirect(study)
    return render(request, "core/studies.html", {"studies": studies_of(request.user), "form": form})


@in_study
def members(request: Request, study: Study) -> HttpResponse:
    form, user = MemberForm(request), request.user
    memberships = list(study.memberships.select_related("user"))
    invited = next((each.user for each in memberships if str(each.user_id) == request.POST.get("reset")), None)
    if "invite" in request.POST:
        invited = form.submit(partial(invitations.invite, user, study))
    elif invited is None and form.submit(partial(actions.set_role, user, study)) is not None:
        return redirect("members", study.pk)
    context: dict[str, object] = {"study": study, "tab": "members", "form": form, "invited": invited}
    if invited:  # Shown in this answer alone: a redirect would have to keep it in the session.
        context["link"] = request.build_absolute_uri(invitations.password_link(user, study, invited))
        context["form"] = MemberForm(HttpRequest())
    rows = study.memberships.select_related("user")
    context["members"] = [(each, each.user != user and invitations.may_reset(user, study, each.user)) for each in rows]
    return render(request, "core/members.html", context)


@require_POST
@in_study
def remove_member(request: Request, study: Study, member_id: int) -> HttpResponse:
    member = get_object_or_404(User.objects.filter(studies=study), pk=member_id)
    actions.remove_member(request.user, study, member)
    return redirect("studies") if member == request.user else redirect("members", study.pk)


def job(request: Request, job_id: int) -> HttpResponse:
    """A job's progress, polled by the page that shows it. A POST cancels the job."""
    job = get_object_or_404(Job.objects.filter(Q(study=None) | Q(study__in=studies_of(request.user))), pk=job_id)
    if request.method == "POST":
        if job.study and Right.CODE not in rights_of(request.user, job.study):
            raise PermissionDenied
        jobs.cancel(job)
        job.refresh_from_db()
    response = render(request, "core/job.html", {"job": job, "left": jobs.time_left([job])})
    if not job.active:
        response["HX-Refresh"] = "true"
    return response
