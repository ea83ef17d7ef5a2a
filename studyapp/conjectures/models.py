from django.conf import settings
from django.db import models
from django.urls import reverse

from studyapp.coding.models import Memo, Quotation
from studyapp.core.models import Job, StudyData
from studyapp.interviews.models import Step
from studyapp.runs.models import Run, Seal


class Conjecture(StudyData):
    WORDS = ("claim",)

    claim = models.TextField()
    quotation = models.ForeignKey(Quotation, models.SET_NULL, null=True, related_name="conjectures")
    memo = models.ForeignKey(Memo, models.SET_NULL, null=True, related_name="+")
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="+")
    """Where it came from: any of these three."""
    run = models.ForeignKey(Run, models.PROTECT, related_name="+")
    raised_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    registered = models.DateTimeField(null=True)
    seals = models.ManyToManyField(Seal, related_name="opened_by")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    retrains = models.ManyToManyField(Run, related_name="+")
    """Empty until all of them are done."""

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Conjecture {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("conjecture", args=[self.study_id, self.pk])

    @property
    def status(self) -> str:
        if self.retrains.all():
            return "Tested"
        return self.job.get_state_display() if self.job else "Not tested"
