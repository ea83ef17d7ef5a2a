"""The people who are interviewed."""

from django.db import models
from django.urls import reverse

from studyapp.core.models import StudyData

GROUPS = ("Data scientist", "Neurologist", "EEG technician")
"""The groups that every study is offered. A study may add its own."""
NO_GROUP = "No group"
"""What tables and figures call the participants who are in none."""


class Participant(StudyData):
    WORDS = ("attributes",)
    INTERVIEW = "interviews"

    pseudonym = models.CharField(max_length=120)
    group = models.CharField(max_length=120, blank=True)
    attributes = models.JSONField(default=dict)
    may_record = models.BooleanField(default=False)
    may_quote = models.BooleanField(default=False)
    may_share = models.BooleanField(default=False)
    withdrawn = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "pseudonym"], name="one_pseudonym_a_study")]

    def __str__(self) -> str:
        return self.pseudonym

    def get_absolute_url(self) -> str:
        return reverse("participant", args=[self.study_id, self.pk])

    @property
    def attribute_pairs(self) -> list[tuple[str, str]]:
        return list(self.attributes.items())

    @property
    def consents(self) -> list[str]:
        return [use for use in ("record", "quote", "share") if getattr(self, f"may_{use}")]


class Identity(StudyData):
    """Kept apart from the participant, so that no page or export reaches it by accident."""

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200, blank=True)
    contact = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Identity {self.pk}"
