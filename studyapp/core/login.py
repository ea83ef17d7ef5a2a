"""Logging in, with a limit on guesses."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from studyapp.core.models import LoginAttempt

PERIOD = timedelta(minutes=15)
MOST_FOR_BOTH, MOST_FOR_EITHER = 10, 100
"""Failures in a period, for an account and an address. One guesser alone cannot lock an account for everyone."""


def account_key(username: str) -> str:
    """People type passwords into the wrong field, so what was typed is not stored."""
    return salted_hmac("login", username.casefold(), algorithm="sha256").hexdigest()


class LimitedForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request
        who = {
            "account": account_key(self.cleaned_data.get("username", "")),
            "address": self.request.META["REMOTE_ADDR"][:60],
        }
        attempts = LoginAttempt.objects.all()
        attempts.filter(time__lt=timezone.now() - PERIOD).delete()
        attempt = attempts.create(**who)  # First, so that guesses sent at once count each other.
        either = max(attempts.filter(**{name: value}).count() for name, value in who.items())
        if attempts.filter(**who).count() > MOST_FOR_BOTH or either > MOST_FOR_EITHER:
            attempt.delete()
            raise ValidationError("Too many attempts have failed. Try again in 15 minutes.", "limited")
        cleaned = super().clean()
        if self.get_user():
            attempts.filter(**who).delete()
        return cleaned


class Login(LoginView):
    template_name, form_class = "core/login.html", LimitedForm

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "limited"):
            response.status_code, response["Retry-After"] = 429, PERIOD.seconds
        return response
