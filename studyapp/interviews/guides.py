"""Every write to a guide."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from pipeline.errors import InputError
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Change, Study
from studyapp.core.names import clean_name
from studyapp.interviews.marks import copy_marks
from studyapp.interviews.models import Guide, Picture, Question, Step
from studyapp.interviews.steps import REMOVED, kind_for
from studyapp.runs.models import Run
from studyapp.runs.sharing import share

MAX_PIXELS = 50_000_000
MAX_OPTIONS = 20


@dataclass(frozen=True)
class Item:
    """The content of a question."""

    text: str
    kind: str = Question.Kind.OPEN
    options: Sequence[str] = ()
    probes: Sequence[str] = ()

    def unsaved(self, **place: object) -> Question:
        return Question(text=self.text, kind=self.kind, options=list(self.options), probes=list(self.probes), **place)


@dataclass(frozen=True)
class StepContent:
    title: str
    questions: Sequence[Item]
    text: str = ""
    run: Run | None = None
    kind: str = ""
    moment: str = ""
    """For a kind that explains one; the run's first proposed moment if it is empty."""
    picture_id: int | None = None
    groups: Sequence[str] = ()
    block: str = ""
    others: Sequence[int] = ()
    shows: str = ""
    """The kind of step, where neither a run nor a picture implies one."""

    @classmethod
    def of(cls, step: Step) -> "StepContent":
        questions = [Item(q.text, q.kind, q.options, q.probes) for q in step.questions.all()]
        return cls(step.title, questions, *(getattr(step, field.name) for field in fields(cls)[2:]))


def create_guide(user: User, study: Study, title: str, steps: Sequence[StepContent]) -> Guide:
    """Under a title that exists, it is that guide's next version."""
    with change(user, study, Action.CREATE_GUIDE, Right.INTERVIEW) as entry:
        title, guides = clean_name(title, "a guide"), Guide.objects.of(study)
        version = guides.filter(title=title).aggregate(last=Max("version", default=0))["last"] + 1
        guide = guides.create(study=study, title=title, version=version)
        for position, content in enumerate(steps):
            _write(user, Step(study=study, guide=guide, position=position), content)
        return entry.about(guide)


@transaction.atomic
def next_version(user: User, guide: Guide) -> Guide:
    """Copy a guide as its next version. A step that was made from someone's words stays marked so."""
    steps = list(guide.steps.all())
    copy = create_guide(user, guide.study, guide.title, [StepContent.of(step) for step in steps])
    for step, copied in zip(steps, copy.steps.all(), strict=True):
        copy_marks(step, copied, Step.WORDS)
    return copy


def add_step(user: User, guide: Guide, content: StepContent) -> Step:
    with _editing(user, guide, Action.ADD_STEP) as entry:
        return entry.about(append(user, guide, content))


def append(user: User, guide: Guide, content: StepContent) -> Step:
    last = guide.steps.last()
    return _write(user, Step(study=guide.study, guide=guide, position=last.position + 1 if last else 0), content)


def edit_step(user: User, step: Step, content: StepContent) -> Step:
    with _editing(user, step.guide, Action.EDIT_STEP) as entry:
        step.questions.all().delete()
        return entry.about(_write(user, step, content))


def move_step(user: User, step: Step, by: int) -> None:
    with _editing(user, step.guide, Action.MOVE_STEP) as entry:
        steps = list(step.guide.steps.all())
        place = steps.index(step)
        steps.insert(max(place + by, 0), steps.pop(place))
        for position, each in enumerate(steps):
            each.position = position
        Step.objects.of(step.study).bulk_update(steps, ["position"])
        entry.about(step, by=by)


def remove_step(user: User, step: Step) -> None:
    with _editing(user, step.guide, Action.REMOVE_STEP) as entry:
        entry.about(step).delete()


def add_picture(user: User, study: Study, file: IO[bytes]) -> Picture:
    """Only its pixels are kept, so no place or name in its metadata is."""
    from PIL import Image, ImageOps

    content = io.BytesIO()
    try:
        image = Image.open(file, formats=["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"])
        if image.width * image.height > MAX_PIXELS:
            raise ValueError
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError("That is not a picture of up to 50 megapixels. Save it as PNG or JPEG.") from None
    upright.thumbnail((2560, 2560))
    Image.frombytes("RGBA", upright.size, upright.tobytes()).save(content, "PNG")
    with change(user, study, Action.ADD_PICTURE, Right.INTERVIEW) as entry:
        return entry.about(Picture.objects.of(study).create(study=study, content=content.getvalue()))


def prepare_figures(steps: Iterable[Step]) -> None:
    """Start the jobs of any slow explanation that is not stored yet."""
    for step in steps:
        step.display.prepare()


@contextmanager
def _editing(user: User, guide: Guide, action: Action) -> Iterator[Change]:
    with change(user, guide.study, action, Right.INTERVIEW) as entry:
        if Guide.objects.of(guide.study).select_for_update().get(pk=guide.pk).in_use:
            raise InputError("An interview has used this version, so it cannot change. Start the next version.")
        yield entry


def checked(step: Step, content: StepContent) -> Step:
    """The step with this content, not saved."""
    if bool(content.run) != bool(content.kind) and content.shows != REMOVED.key:
        raise InputError("Choose both a run and an explanation, or neither.")
    if content.run and content.picture_id:
        raise InputError("A step shows an explanation or a picture, not both.")
    for item in content.questions:
        if item.kind in (Question.Kind.CHOICE, Question.Kind.RANKING) and not 2 <= len(item.options) <= MAX_OPTIONS:
            raise InputError(f"“{item.text[:60]}” needs 2 to {MAX_OPTIONS} options, one a line.")
        if item.kind == Question.Kind.RATING and len(item.options) not in (0, 2):
            raise InputError(f"“{item.text[:60]}” is a rating. Give the words for its two ends, or none.")
    others = content.others or (step.others if (step.run, step.kind) == (content.run, content.kind) else [])
    for field in fields(content):
        if field.name != "questions":
            setattr(step, field.name, getattr(content, field.name))
    step.groups = list(content.groups)
    step.others = list(others)
    step.shows = kind_for(step, content.shows).key
    step.display.check()
    return step


def _write(user: User, step: Step, content: StepContent) -> Step:
    if content.run:
        share(user, step.study, [content.run.subject])
    checked(step, content).save()
    Question.objects.of(step.study).bulk_create(item.unsaved(study=step.study, step=step) for item in content.questions)
    prepare_figures([step])
    return step
