"""Stored sets of labelled segments."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse

from pipeline.errors import InputError
from studyapp.core.models import Job
from studyapp.runs.models.base import SEALED, Stored, Subject
from studyapp.runs.models.patients import Seal

if TYPE_CHECKING:
    from pipeline.segments.data import Segments


@lru_cache(maxsize=8)
def _open_segments(folder: Path) -> "Segments":
    from pipeline.segments.data import Segments  # It loads NumPy, which start-up must not.

    return Segments.open(folder)


class SegmentSet(Stored, Subject):
    """Labelled segments. To the runs of their classifiers, they are what a patient is to a predictor's."""

    FOLDER = "segments"

    checksum = models.CharField(max_length=64, db_index=True)
    cut_until = models.JSONField(default=dict)
    """By the ID of each patient that they were cut from, the end of the data that was used."""
    jobs = models.ManyToManyField(Job, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("segment_set", args=[self.pk])

    @property
    def sealed_after(self) -> str | None:
        """`Seal.EVERYTHING` while any of the data that they were cut from is sealed, and else None."""
        return Seal.EVERYTHING if Seal.hides(self.cut_until.items()) else None

    def open(self) -> "Segments":
        """Read the segments from their folder, or raise an `InputError` if they are sealed."""
        if self.sealed_after:
            raise InputError(SEALED)
        return _open_segments(self.folder)
