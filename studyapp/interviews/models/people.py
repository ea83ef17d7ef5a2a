"""This module defines the people who are interviewed."""

from django.db import models
from django.urls import reverse

from studyapp.core.models import StudyData

GROUPS = ("Data scientist", "Neurologist", "EEG technician")
"""The groups that every study is offered. A study may add its own."""
NO_GROUP = "No group"
"""What tables and figures call the participants who are in none."""


class Participant(StudyData):
    """Someone who is interviewed, known by a pseudonym, and the uses of their words that they consent to."""

    WORDS = ("group", "attributes")
    INTERVIEW = "interviews"

    pseudonym = models.CharField(max_length=120)
    group = models.CharField(max_length=120, blank=True)
    attributes = models.JSONField(default=dict)
    """Facts that the study compares people by, such as years of experience, by name."""
    may_record = models.BooleanField(default=False)
    may_quote = models.BooleanField(default=False)
    may_share = models.BooleanField(default=False)
    withdrawn = models.DateTimeField(null=True)
    """When they withdrew from the study, if they did."""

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
        """The uses that they consent to, out of `record`, `quote` and `share`."""
        return [use for use in ("record", "quote", "share") if getattr(self, f"may_{use}")]


class Identity(StudyData):
    """A participant's real name and contact. It is kept apart, so that no page or export reaches it by accident."""

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200, blank=True)
    contact = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Identity {self.pk}"
