"""What is known of an account beyond Django's own user."""

from django.conf import settings
from django.db import models

from studyapp.core.models.studies import Membership, StudyData


class Inviter(models.Model):
    """An account that an administrator has allowed to bring in new people."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Inviter {self.pk}"


class GeneratedPassword(models.Model):
    """The hash of a password that Ictalens made up. It is in force while the account's own hash equals it."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    hashed = models.CharField(max_length=128)

    def __str__(self) -> str:
        return f"Generated password {self.pk}"


class Invitation(StudyData):
    """A record that the study made this account, so that its owners may reset the password."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class PasswordLink(StudyData):
    """The one link that sets an account's password. Only a digest is kept, so a backup does not give the link."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    maker = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Password link {self.pk}"


class HeldMembership(StudyData):
    """A membership that gives nothing until an owner confirms it, because an outsider's link set the password."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.CharField(max_length=12, choices=Membership.Role)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_held_role_a_member")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role}"


class LoginAttempt(models.Model):
    """A recent attempt to log in that failed, or is under way."""

    account = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=60, db_index=True)
    time = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Login attempt {self.pk}"
