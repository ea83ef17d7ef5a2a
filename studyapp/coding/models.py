from django.conf import settings
from django.db import models
from django.urls import reverse

from studyapp.core.models import StudyData
from studyapp.interviews.models import Answer


class Theme(StudyData):
    name = models.CharField(max_length=120)
    description = models.TextField(blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_theme_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("theme", args=[self.study_id, self.pk])


class Code(StudyData):
    name = models.CharField(max_length=120)
    description = models.TextField(blank=True)
    theme = models.ForeignKey(Theme, models.SET_NULL, null=True, related_name="codes")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_code_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("code", args=[self.study_id, self.pk])


class Quotation(StudyData):
    """The code points [start, end) of an answer, stored with the quoted words."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="quotations")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()
    detached = models.BooleanField(default=False)
    """The answer was edited within these words, so the range no longer holds."""

    class Meta:
        ordering = ["answer", "start", "end"]

    def __str__(self) -> str:
        return f"Quotation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("coding", args=[self.study_id, self.answer.interview_id]) + f"#answer-{self.answer_id}"


class Coding(StudyData):
    quotation = models.ForeignKey(Quotation, models.CASCADE, related_name="codings")
    code = models.ForeignKey(Code, models.PROTECT, related_name="codings")
    coder = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["quotation", "code", "coder"], name="one_coding_a_coder")]

    def __str__(self) -> str:
        return f"Coding {self.pk}"
