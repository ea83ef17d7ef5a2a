import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from explanations.kinds import KINDS
from studyapp.core.models import StudyData
from studyapp.runs.models import Run

GROUPS = ("Data scientist", "Neurologist", "EEG technician")
RATING_POINTS = 5


class Guide(StudyData):
    """One version. Once an interview has used it, it no longer changes, so answers keep their questions."""

    title = models.CharField(max_length=120)
    version = models.PositiveIntegerField(default=1)
    lent = models.BooleanField(default=False)
    """One of its steps was added to an interview that began with an earlier version."""

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.title}, version {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("guide", args=[self.study_id, self.pk])

    @property
    def in_use(self) -> bool:
        return self.lent or self.interviews.exists()


class Picture(StudyData):
    """An uploaded image, as PNG without its metadata."""

    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Picture {self.pk}"


class Step(StudyData):
    """One screen of an interview: some text, perhaps an explanation of a run or a picture, and questions."""

    guide = models.ForeignKey(Guide, models.CASCADE, related_name="steps")
    position = models.PositiveIntegerField()
    title = models.CharField(max_length=200)
    text = models.TextField(blank=True)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=30, blank=True)
    moment = models.CharField(max_length=60, blank=True)
    """Its start and end in ISO 8601, with a slash between them."""
    picture = models.ForeignKey(Picture, models.PROTECT, null=True, related_name="+")
    groups = models.JSONField(default=list)
    """Only these see it; everyone if it is empty."""
    block = models.CharField(max_length=120, blank=True)
    others = models.JSONField(default=list)
    """The IDs of runs to draw behind a time plot."""

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def explanation(self) -> str:
        return KINDS[self.kind].title if self.run_id else "Picture" if self.picture_id else "No explanation"

    @property
    def shown(self) -> str:
        return f"{self.explanation} of {self.run}" if self.run_id else ""

    def is_for(self, group: str) -> bool:
        return not self.groups or group.casefold() in map(str.casefold, self.groups)


class Question(StudyData):
    class Kind(models.TextChoices):
        OPEN = "open", "Open question"
        RATING = "rating", "Rating from 1 to 5"
        CHOICE = "choice", "Choice"
        RANKING = "ranking", "Ranking"

    step = models.ForeignKey(Step, models.CASCADE, related_name="questions")
    text = models.TextField()
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.OPEN)
    options = models.JSONField(default=list)
    """For a rating, the words for its two ends."""
    probes = models.JSONField(default=list)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    @property
    def labels(self) -> list[str]:
        if self.kind != self.Kind.RATING:
            return list(self.options)
        ends = dict(zip((1, RATING_POINTS), self.options, strict=False))
        return [f"{point} {ends.get(point, '')}".strip() for point in range(1, RATING_POINTS + 1)]


class Participant(StudyData):
    WORDS = ("attributes",)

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


class Interview(StudyData):
    guide = models.ForeignKey(Guide, models.PROTECT, null=True, related_name="interviews")
    """None for one that is known only from its transcript."""
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="interviews")
    interviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    invented = models.BooleanField(default=False)
    """Nobody said these words: they were written as an example."""
    slot = models.PositiveIntegerField(null=True)
    """Its row of the Latin square. A drop-out gives it up."""
    order = models.JSONField(default=list)
    """The IDs of its steps."""
    created = models.DateTimeField(auto_now_add=True)
    begun = models.DateTimeField(null=True)
    """The zero of its clock."""
    finished = models.DateTimeField(null=True)
    approved = models.DateTimeField(null=True)
    """When its texts were last reviewed for names."""
    self_paced = models.BooleanField(default=False)
    position = models.PositiveIntegerField(default=0)
    view = models.JSONField(default=dict)
    """What both screens show of the step: any `range`, `zoom`, `pointer`, `moment` and `question`."""
    version = models.PositiveIntegerField(default=0)
    """Counts changes to what the screens show."""
    link_key = models.UUIDField(null=True, unique=True)
    link_expires = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Interview {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("interview", args=[self.study_id, self.pk])

    def steps(self) -> list[Step]:
        found = Step.objects.of(self.study).select_related("run__patient").in_bulk(self.order)
        return [found[pk] for pk in self.order]

    @property
    def elapsed(self) -> float:
        return ((self.finished or timezone.now()) - self.begun).total_seconds() if self.begun else 0.0

    @property
    def token(self) -> str:
        """Empty without a live link. A copy of the database alone does not give it."""
        if not (self.link_key and self.link_expires and self.link_expires > timezone.now()):
            return ""
        return (
            self.link_key.hex + salted_hmac("participant link", self.link_key.hex, algorithm="sha256").hexdigest()[:32]
        )


class Event(StudyData):
    """Something that happened on the screens, in seconds on the interview's clock."""

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="events")
    seconds = models.FloatField()
    kind = models.CharField(max_length=12)
    by_participant = models.BooleanField(default=False)
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="+")
    view = models.JSONField(default=dict)
    """The interview's view from then on."""

    class Meta:
        ordering = ["seconds", "pk"]

    def __str__(self) -> str:
        return self.kind


class Source(StudyData):
    """Text that can be coded: a typed answer, the interviewer's notes on a step, or a transcript."""

    class Kind(models.TextChoices):
        ANSWER = "answer"
        NOTES = "notes"
        TRANSCRIPT = "transcript"

    WORDS = ("title",)

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="sources")
    kind = models.CharField(max_length=10, choices=Kind)
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="+")
    question = models.ForeignKey(Question, models.PROTECT, null=True, related_name="+")
    title = models.CharField(max_length=255, blank=True)
    text = models.TextField(blank=True)
    """With LF line ends. Earlier revisions are not kept."""
    revision = models.PositiveIntegerField(default=0)
    editor = models.CharField(max_length=40, blank=True)
    """The open page that saved it last."""
    offset = models.FloatField(default=0)
    """Where a transcript's 0:00 is on the interview's clock."""
    guid = models.UUIDField(default=uuid.uuid4)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["interview", "question"], name="one_answer_a_question")]

    def __str__(self) -> str:
        return f"Source {self.pk}"

    def is_sound(self) -> bool:
        return all(self.text[quotation.start : quotation.end] == quotation.text for quotation in self.quotations.all())

    @property
    def heading(self) -> str:
        return self.title or (self.question.text if self.question else "The interviewer's notes")


class Response(StudyData):
    """To a rating or a choice, the option's index. To a ranking, each option's rank from 0, or None."""

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="responses")
    question = models.ForeignKey(Question, models.PROTECT, related_name="+")
    value = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["interview", "question"], name="one_response_a_question")]

    def __str__(self) -> str:
        return f"Response {self.pk}"
