"""Logging in, with a limit on guesses."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from studyapp.core.models import LoginAttempt

PERIOD = timedelta(minutes=15)
MOST_FOR_BOTH = 10
"""The failures allowed in a period for one account from one address."""
MOST_FOR_EITHER = 100
"""The failures allowed for an account, or an address. It is higher, so that one guesser cannot lock everyone out."""
_ADDRESS_LENGTH = 60
"""The size of the column `LoginAttempt.address`. An address is cut to it, since PostgreSQL refuses a longer value."""


def forget_attempts(username: str) -> None:
    """Unlock an account by forgetting its failed logins."""
    LoginAttempt.objects.filter(account=_account_key(username)).delete()


def _account_key(username: str) -> str:
    """Hash what was typed as a username, since people type passwords into the wrong field."""
    return salted_hmac("login", username.casefold(), algorithm="sha256").hexdigest()


def _is_over_limit(attempt: LoginAttempt) -> bool:
    for_account = LoginAttempt.objects.filter(account=attempt.account)
    from_address = LoginAttempt.objects.filter(address=attempt.address)
    if (for_account & from_address).count() > MOST_FOR_BOTH:
        return True
    return max(for_account.count(), from_address.count()) > MOST_FOR_EITHER


class LimitedForm(AuthenticationForm):
    """The login form, which checks no password once too many attempts have failed."""

    def clean(self) -> dict[str, Any]:
        assert self.request
        account = _account_key(self.cleaned_data.get("username", ""))
        address = self.request.META["REMOTE_ADDR"][:_ADDRESS_LENGTH]
        LoginAttempt.objects.filter(time__lt=timezone.now() - PERIOD).delete()
        # The attempt is stored first, so that guesses sent at once count each other.
        attempt = LoginAttempt.objects.create(account=account, address=address)
        if _is_over_limit(attempt):
            attempt.delete()
            raise ValidationError("Too many attempts have failed. Try again in 15 minutes.", "limited")
        cleaned = super().clean()
        if self.get_user():
            LoginAttempt.objects.filter(account=account, address=address).delete()
        return cleaned


class Login(LoginView):
    """The login page, which answers 429 to someone who is over the limit."""

    template_name = "core/login.html"
    form_class = LimitedForm

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "limited"):
            response.status_code = 429
            response["Retry-After"] = PERIOD.seconds
        return response
