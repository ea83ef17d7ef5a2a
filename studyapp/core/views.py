"""The list of studies, a study's members, and a job's progress."""

from functools import partial

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studyapp.core import actions, invitations, jobs
from studyapp.core.access import Request, Right, in_study, rights_of, studies_of
from studyapp.core.forms import MemberForm, StudyForm, numbers
from studyapp.core.models import HeldMembership, Study


def studies(request: Request) -> HttpResponse:
    """List the user's studies. A POST makes a new one."""
    form = StudyForm(request)
    if study := form.submit(partial(actions.create_study, request.user)):
        return redirect(study)
    return render(request, "core/studies.html", {"studies": studies_of(request.user), "form": form})


@in_study
def members(request: Request, study: Study) -> HttpResponse:
    """List a study's members. A POST sets a role, invites someone new, or resets a password."""
    if "reset" in request.POST:
        member = get_object_or_404(study.members, pk__in=numbers([request.POST["reset"]]))
        return _page_with_link(request, study, member)
    form = MemberForm(request)
    if "invite" in request.POST:
        if invited := form.submit(partial(invitations.invite, request.user, study)):
            return _page_with_link(request, study, invited)
    elif form.submit(partial(invitations.admit, request.user, study)):
        return redirect("members", study.pk)
    return _members_page(request, study, form)


def _page_with_link(request: Request, study: Study, member: User) -> HttpResponse:
    """Show a new password link in this answer alone. A redirect would have to keep it in the session."""
    link = request.build_absolute_uri(invitations.password_link(request.user, study, member))
    return _members_page(request, study, MemberForm(HttpRequest()), invited=member, link=link)


def _members_page(request: Request, study: Study, form: MemberForm, **more: object) -> HttpResponse:
    user = request.user
    memberships = study.memberships.select_related("user")
    others = [membership.user for membership in memberships if membership.user != user]
    may_invite = invitations.may_invite(user)
    if not may_invite:
        form.fields["username"].help_text = "Of an account that exists already."
    context = {
        "study": study,
        "tab": "members",
        "form": form,
        "memberships": memberships,
        "held_memberships": HeldMembership.objects.of(study).exclude(user__studies=study).select_related("user"),
        "resettable": [member for member in others if invitations.may_reset(user, study, member)],
        "may_invite": may_invite,
    }
    return render(request, "core/members.html", context | more)


@require_POST
@in_study
def remove_member(request: Request, study: Study, member_id: int) -> HttpResponse:
    """Remove a member, or a membership that is held."""
    held = HeldMembership.objects.of(study).filter(user=member_id).exclude(user__studies=study).first()
    if held:
        invitations.decline(request.user, held)
        return redirect("members", study.pk)
    member = get_object_or_404(study.members, pk=member_id)
    actions.remove_member(request.user, study, member)
    if member == request.user:
        return redirect("studies")
    return redirect("members", study.pk)


def job(request: Request, job_id: int) -> HttpResponse:
    """Show a job's progress, for the page that polls it. A POST cancels the job."""
    job = get_object_or_404(jobs.jobs_of(request.user), pk=job_id)
    if request.method == "POST":
        if job.study and Right.CODE not in rights_of(request.user, job.study):
            raise PermissionDenied
        jobs.cancel(job)
        job.refresh_from_db()
    response = render(request, "core/job.html", {"job": job, "left": jobs.time_left([job])})
    if not job.active:
        response["HX-Refresh"] = "true"
    return response
