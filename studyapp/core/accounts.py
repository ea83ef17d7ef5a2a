"""The first account of an installation."""

from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac


def _first_password(username: str) -> str:
    """Derived from the installation's secret key, so it can be shown again without being stored."""
    return salted_hmac("ictalens first password", username, algorithm="sha256").hexdigest()[:20]


def ensure_administrator(username: str) -> User:
    existing = User.objects.filter(username=username).first()
    return existing or User.objects.create_superuser(username, password=_first_password(username))


def unchanged_password(user: User) -> str | None:
    """The generated password, until the user sets their own."""
    password = _first_password(user.username)
    return password if user.check_password(password) else None


def sign_in_note(user: User) -> str:
    password = unchanged_password(user) or f"the one you set (to reset it: ictalens changepassword {user.username})"
    return f"Username: {user.username}\nPassword: {password}"


def first_account() -> User:
    """Whom commands act as. They can open the database anyway."""
    return User.objects.filter(is_superuser=True).order_by("pk").first() or ensure_administrator("admin")
