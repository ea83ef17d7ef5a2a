"""Links with which someone sets their password, for an owner to hand over. No e-mail is sent."""

from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.auth.views import PasswordResetConfirmView
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode

from pipeline.errors import InputError
from studyapp.core.access import Right, change, studies_of
from studyapp.core.actions import set_role
from studyapp.core.login import account_key
from studyapp.core.models import Invitation, LoginAttempt, Membership, Study


class Tokens(PasswordResetTokenGenerator):
    """A link also lapses when the account gains access, since its maker could use it too."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        studies = list(Membership.objects.filter(user=user).values_list("study", flat=True))
        return f"{super()._make_hash_value(user, timestamp)} {studies} {user.is_staff} {user.is_superuser}"


class Welcome(PasswordResetConfirmView):
    template_name, token_generator = "core/welcome.html", Tokens()
    post_reset_login, success_url = True, reverse_lazy("studies")

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        LoginAttempt.objects.filter(account=account_key(form.user.username)).delete()
        return super().form_valid(form)


def invite(user: User, study: Study, username: str, role: str) -> User:
    """Make an account, without a password, that is a member."""
    with change(user, study, "invite", Right.MANAGE) as entry:
        member = User(username=User.normalize_username(username))
        member.set_unusable_password()
        if User.objects.filter(username__iexact=member.username).exists():
            raise InputError(f"There is an account like “{username}” already. Add that one, or choose another name.")
        try:
            member.clean_fields()
        except ValidationError as error:
            raise InputError(" ".join(error.messages)) from None
        member.save()
        Invitation.objects.of(study).create(study=study, user=member)
        return entry.about(set_role(user, study, member.username, role), role=role)


def may_reset(user: User, study: Study, member: User) -> bool:
    """Whoever has the link is that member, so it must open nothing that its maker cannot."""
    elsewhere = Membership.objects.filter(user=member).exclude(study__in=studies_of(user, Right.IDENTIFY))
    invited = Invitation.objects.of(study).filter(user=member).exists()
    return user.is_superuser or (invited and not (member.is_staff or member.is_superuser or elsewhere.exists()))


def password_link(user: User, study: Study, member: User) -> str:
    """Its path. It works once, for three days."""
    with change(user, study, "issue_password_link", Right.MANAGE) as entry:
        if not may_reset(user, study, entry.about(member)):
            raise InputError(f"{member} was not invited here, or belongs to other studies too. Ask an administrator.")
        return reverse("welcome", args=[urlsafe_base64_encode(str(member.pk).encode()), Tokens().make_token(member)])
