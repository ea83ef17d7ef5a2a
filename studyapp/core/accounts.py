"""The accounts that Ictalens makes by itself, and their generated passwords.

A generated password is random. It is kept in a private file that no backup holds, so that it can be printed again
until its owner has set their own. The database has only its hash.
"""

import secrets
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from studyapp import home
from studyapp.core.models import GeneratedPassword


def importer() -> User:
    """Return whom a command imports data as. Until there is an administrator, that is an unsaved one with no name.

    So importing makes no account, and the data belongs to whichever administrators come later.
    """
    return User.objects.filter(is_superuser=True).order_by("pk").first() or User(is_superuser=True)


def first_account() -> User:
    """Return the administrator whom commands act as. Whoever runs a command can open the database anyway."""
    return User.objects.filter(is_superuser=True).order_by("pk").first() or ensure_administrator("admin")


@transaction.atomic
def ensure_administrator(username: str) -> User:
    """Return the account of this name. If there is none, make an administrator who awaits a generated password."""
    user = User.objects.filter(username=username).first()
    if user is None:
        user = User.objects.create_superuser(username)
        GeneratedPassword.objects.create(user=user, hashed=user.password)
    return user


def must_set_password(user: User) -> bool:
    """Tell whether the account still has a generated password."""
    return GeneratedPassword.objects.filter(user=user, hashed=user.password).exists()


@transaction.atomic
def generated_password(user: User) -> str | None:
    """Return the account's generated password, or None once it has set its own.

    Where the data folder does not have the password, as after a restore, the account is given a new one.
    """
    user.refresh_from_db(from_queryset=User.objects.select_for_update())
    if not must_set_password(user):
        forget_generated_password(user)
        return None
    path = _password_file(user)
    password = path.read_text(encoding="ascii") if path.exists() else None
    if password is None or not user.check_password(password):
        password = secrets.token_hex(10)
        home.write_secret(path, password)
        user.set_password(password)
        user.save(update_fields=["password"])
    # Checking also renews a hash that Django finds too weak. At login, that would pass for a change of password.
    GeneratedPassword.objects.filter(user=user).update(hashed=user.password)
    return password


def generated_passwords() -> dict[str, str]:
    """Return every generated password that is still in force, keyed by username."""
    rows = GeneratedPassword.objects.select_related("user").order_by("user")
    passwords = {row.user.username: generated_password(row.user) for row in rows}
    return {username: password for username, password in passwords.items() if password}


def any_generated_password() -> bool:
    """Tell whether some account has yet to set its own password."""
    return GeneratedPassword.objects.filter(hashed=F("user__password")).exists()


def forget_generated_password(user: User) -> None:
    """Remove what is kept of a generated password that its account has replaced."""
    GeneratedPassword.objects.filter(user=user).delete()
    _password_file(user).unlink(missing_ok=True)


def sign_in_note(username: str, password: str | None) -> str:
    """Say how to log in, with the generated password if there still is one."""
    if password is None:
        return f"Username: {username}\nPassword: the one you set (to reset it: ictalens changepassword {username})"
    return f"Username: {username}\nPassword: {password}\nThe first login asks for a password of your own."


def _password_file(user: User) -> Path:
    return Path(settings.HOME, f"first_password_{user.pk}")
