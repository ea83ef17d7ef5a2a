from django.db import models

from studyapp.core.models import StudyData
from studyapp.interviews.models import Interview


class Approval(StudyData):
    """Someone reviewed an interview's texts and speakers for names. It holds only while those are unchanged."""

    interview = models.OneToOneField(Interview, models.CASCADE, related_name="+")
    checksum = models.CharField(max_length=64)
    """Of the texts and speakers as they were approved."""
    time = models.DateTimeField()

    def __str__(self) -> str:
        return f"Approval {self.pk}"


class Placeholder(StudyData):
    """What has stood in for someone, so that they get the same placeholder in the next interview."""

    label = models.CharField(max_length=60)
    person = models.CharField(max_length=40, blank=True)
    """For a participant or a member, their kind and ID."""
    words = models.CharField(max_length=200, blank=True)
    """For anyone else, one form of their name. The row goes once no text of the study has these words."""

    def __str__(self) -> str:
        return self.label
