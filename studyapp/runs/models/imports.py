"""Imports that were started from the web app."""

from pathlib import Path

from django.conf import settings
from django.db import models

from studyapp.core.models import Job
from studyapp.runs.models.patients import Patient
from studyapp.runs.models.segment_sets import SegmentSet


class Reading(models.Model):
    """An import that was started from the web app."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    path = models.TextField()
    uploaded = models.BooleanField()
    options = models.JSONField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        abstract = True


class SegmentImport(Reading):
    segments = models.ForeignKey(SegmentSet, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Import {self.pk} of segments"


class Import(Reading):
    patients = models.ManyToManyField(Patient, related_name="+")

    def __str__(self) -> str:
        return f"Importing {self.options.get('name') or Path(self.path).name}"
