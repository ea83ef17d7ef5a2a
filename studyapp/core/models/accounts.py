"""What is known of an account beyond Django's own user."""

from django.conf import settings
from django.db import models

from studyapp.core.models.studies import StudyData


class Invitation(StudyData):
    """The study made this account, so its owners may reset the password."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class LoginAttempt(models.Model):
    """A recent one that failed, or is under way."""

    account = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=60, db_index=True)
    time = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Login attempt {self.pk}"
