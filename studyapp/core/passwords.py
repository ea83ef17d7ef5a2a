"""The pages on which people set their own password."""

from typing import Any

from django import forms
from django.contrib.auth import login
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.auth.views import INTERNAL_RESET_SESSION_TOKEN, PasswordChangeView, PasswordResetConfirmView
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse_lazy

from studyapp.core import accounts, invitations
from studyapp.core.access import Request
from studyapp.core.login import forget_attempts


class NewPasswordForm(PasswordChangeForm):
    """Django's form, which also refuses the old password: a generated one has been printed, and may be in a log."""

    def clean_new_password1(self) -> str:
        password: str = self.cleaned_data["new_password1"]
        if password == self.cleaned_data.get("old_password"):
            raise forms.ValidationError("Choose a password that differs from the old one.")
        return password


class ChangePassword(PasswordChangeView):
    """The page for changing a password, which is the only page for an account that has a generated one."""

    request: Request
    template_name = "core/password.html"
    form_class = NewPasswordForm
    success_url = reverse_lazy("cohort")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(first_login=accounts.must_set_password(self.request.user), **context)

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        accounts.forget_generated_password(self.request.user)
        return response


class _StoredTokens(PasswordResetTokenGenerator):
    """Tokens that were issued and stored. Django's own could be worked out from a backup."""

    def check_token(self, user: Any, token: str | None) -> bool:
        return invitations.working_link(user, token or "") is not None


class Welcome(PasswordResetConfirmView):
    """The page that a password link opens. Django moves the token from the address into the session."""

    user: User
    template_name = "core/welcome.html"
    token_generator = _StoredTokens()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        if self.validlink:
            link = invitations.working_link(self.user, self.request.session[INTERNAL_RESET_SESSION_TOKEN])
            context["holds_memberships"] = link is not None and invitations.holds_memberships(link)
        return super().get_context_data(**context)

    def form_valid(self, form: Any) -> HttpResponse:
        token = self.request.session.pop(INTERNAL_RESET_SESSION_TOKEN)
        invitations.use_link(self.user, token, form.cleaned_data["new_password1"])
        forget_attempts(self.user.username)
        login(self.request, self.user)
        return redirect("studies")
