"""The log of what belongs to no one study."""

from typing import Self

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models

from studyapp.core.models import Study


class DataChange(models.Model):
    """One logged change to a patient or a set of segments, or the removal of a study. It keeps no name."""

    class Action(models.TextChoices):
        IMPORT = "import", "Imported"
        REPLACE = "replace", "Replaced its data"
        SEAL = "seal", "Sealed"
        OPEN_SEAL = "open_seal", "Opened its seal"
        SHARE = "share", "Added to a study"
        UNSHARE = "unshare", "Taken out of a study"
        HAND_OVER = "hand_over", "Given to another owner"
        RENAME = "rename", "Renamed"
        REMOVE = "remove", "Removed"
        RENAME_RUN = "rename_run", "Renamed a run"
        REMOVE_RUN = "remove_run", "Removed a run"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """None for a command that ran before there was any administrator."""
    time = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=20, choices=Action)
    subject = models.CharField(max_length=60)
    """The label of the model, such as `runs.patient`."""
    subject_id = models.BigIntegerField(db_index=True)
    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.get_action_display()}: {self.subject} {self.subject_id}"

    @classmethod
    def of(cls, user: User, action: Action, row: models.Model) -> Self:
        """Return an unsaved entry which says that the user did this to the row."""
        return cls(user_id=user.pk, action=action, subject=row._meta.label_lower, subject_id=row.pk)
