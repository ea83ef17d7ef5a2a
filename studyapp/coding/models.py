"""These models hold a study's coding: its coders, codes, quotations and memos."""

import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from analysis.qualitative.refi.project import MAX_DEPTH
from studyapp.core.models import StudyData
from studyapp.interviews.models import Interview, Source, Step

COLOURS = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#ee7733", "#009988", "#882255", "#999933")


class Coder(StudyData):
    """A coder is a member of the study, or a user of an imported project, who has no account here."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    name = models.CharField(max_length=150)
    guid = models.UUIDField(default=uuid.uuid4)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_coder_an_account")]

    def __str__(self) -> str:
        return self.name


class Finished(StudyData):
    """This row says that a coder has read all of an interview, so that what they left uncoded counts as uncoded."""

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="finished_by")
    coder = models.ForeignKey(Coder, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["interview", "coder"], name="finished_once")]

    def __str__(self) -> str:
        return f"Finished {self.pk}"


class Code(StudyData):
    """A code, a category or a theme is one node of the study's codebook, which is a tree."""

    class Kind(models.TextChoices):
        CODE = "code"
        CATEGORY = "category"
        THEME = "theme"

    WORDS = ("name", "description", "examples", "lesson")

    name = models.TextField()
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.CODE)
    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="children")
    description = models.TextField(blank=True)
    examples = models.TextField(blank=True)
    lesson = models.TextField(blank=True)
    """What a theme teaches, in a sentence or two."""
    colour = models.CharField(max_length=7)
    core = models.BooleanField(default=False)
    """Whether this is the core category of the theory. A study has at most one."""
    guid = models.UUIDField(default=uuid.uuid4)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("code", args=[self.study_id, self.pk])

    def is_sound(self) -> bool:
        """Return whether the code is neither under itself nor more than `MAX_DEPTH` levels deep."""
        parent_of = dict(Code.unscoped.filter(study=self.study_id).values_list("pk", "parent"))
        ancestor = self.parent_id
        for _ in range(MAX_DEPTH):
            if ancestor is None:
                return True
            ancestor = parent_of.get(ancestor)
        return False


class Link(StudyData):
    """A link is a named arrow between two codes on the theory map. `KINDS` are only suggestions for its name."""

    KINDS = ("causes", "is part of", "contradicts", "is a condition for", "is a way of", "leads to", "goes with")
    WORDS = ("kind",)

    origin = models.ForeignKey(Code, models.CASCADE, related_name="+")
    target = models.ForeignKey(Code, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=120)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.origin} {self.kind} {self.target}"


class Quotation(StudyData):
    """A quotation is the range [start, end) of a source's code points, stored with the quoted words."""

    WORDS = ("was",)
    INTERVIEW = "source__interview"

    source = models.ForeignKey(Source, models.CASCADE, related_name="quotations")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()
    was = models.TextField(blank=True)
    """The words as they were coded, if an edit has touched them since."""
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="+")
    view = models.JSONField(default=dict)
    """The step was on screen as the quotation began, and the view says how it was zoomed."""
    guid = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return f"Quotation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("quotation", args=[self.study_id, self.pk])

    def is_sound(self) -> bool:
        """Return whether the stored words are still those at this range of the source."""
        source = Source.unscoped.get(pk=self.source_id)
        return source.text[self.start : self.end] == self.text


class Coding(StudyData):
    """A coding records that one coder gave one code to one quotation."""

    class Verdict(models.IntegerChoices):
        OPEN = 0
        KEPT = 1
        DROPPED = 2

    INTERVIEW = "quotation__source__interview"

    quotation = models.ForeignKey(Quotation, models.CASCADE, related_name="codings")
    code = models.ForeignKey(Code, models.CASCADE, related_name="codings")
    coder = models.ForeignKey(Coder, models.PROTECT, related_name="+")
    negative = models.BooleanField(default=False)
    """Whether the quotation speaks against the code, which makes it a negative case."""
    verdict = models.SmallIntegerField(choices=Verdict, default=Verdict.OPEN)
    """How a disagreement was settled. A dropped coding still counts for agreement, and for nothing else."""
    created = models.DateTimeField(default=timezone.now)
    guid = models.UUIDField(default=uuid.uuid4)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["quotation", "code", "coder"], name="one_coding_a_coder")]

    def __str__(self) -> str:
        return f"Coding {self.pk}"


class Memo(StudyData):
    """A memo is a researcher's note about the study, or about anything in it."""

    WORDS = ("title", "text")

    subject = models.CharField(max_length=60)
    """A model's label, such as `coding.code`. With `subject_id`, it names any row of the study, or the study."""
    subject_id = models.BigIntegerField()
    title = models.TextField(blank=True)
    text = models.TextField()
    author = models.ForeignKey(Coder, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    guid = models.UUIDField(default=uuid.uuid4)

    class Meta:
        ordering = ["created", "pk"]

    def __str__(self) -> str:
        return f"Memo {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("memo", args=[self.study_id, self.pk])


def memos_on(*rows: models.Model) -> models.QuerySet[Memo]:
    """Return the memos about any of these rows, which must all be of one model."""
    label = rows[0]._meta.label_lower if rows else ""
    return Memo.unscoped.filter(subject=label, subject_id__in=[row.pk for row in rows])
