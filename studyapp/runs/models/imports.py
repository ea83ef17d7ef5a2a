"""Imports that were started from the web app."""

from pathlib import Path

from django.conf import settings
from django.db import models

from studyapp.core.models import Job
from studyapp.runs.models.patients import Patient
from studyapp.runs.models.segment_sets import SegmentSet


class ImportRequest(models.Model):
    """The request for an import: who made it, the path to read, the form's options, and the job that does it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    path = models.TextField()
    uploaded = models.BooleanField()
    options = models.JSONField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        abstract = True


class SegmentImport(ImportRequest):
    """An import of labelled segments, with the set that it made once it has succeeded."""

    segments = models.ForeignKey(SegmentSet, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Import {self.pk} of segments"


class Import(ImportRequest):
    """An import of a patient or a corpus, with the patients that it stored once it has succeeded."""

    patients = models.ManyToManyField(Patient, related_name="+")

    def __str__(self) -> str:
        name = self.options.get("name") or Path(self.path).name
        return f"Importing {name}"
