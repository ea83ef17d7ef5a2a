"""This module makes every write to a guide and its steps."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from pipeline.errors import InputError
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Change, Study
from studyapp.core.names import clean_name
from studyapp.interviews.marks import copy_marks
from studyapp.interviews.models import Guide, Question, Step
from studyapp.interviews.steps import REMOVED, kind_for
from studyapp.runs.models import Run
from studyapp.runs.sharing import share

MAX_OPTIONS = 20
_QUOTED_LENGTH = 60
"""How much of a question a message quotes."""


@dataclass(frozen=True)
class Item:
    """The content of a question, apart from any step. The fields are those of `Question`."""

    text: str
    kind: str = Question.Kind.OPEN
    options: Sequence[str] = ()
    probes: Sequence[str] = ()

    def unsaved(self, **place: object) -> Question:
        """Return an unsaved question with this content. `place` may give its `study` and `step`."""
        return Question(text=self.text, kind=self.kind, options=list(self.options), probes=list(self.probes), **place)


@dataclass(frozen=True)
class StepContent:
    """The content of a step, apart from any guide."""

    title: str
    questions: Sequence[Item]
    text: str = ""
    run: Run | None = None
    kind: str = ""
    """The key of the kind of explanation to show of the run."""
    moment: str = ""
    """The moment or segment, for a kind that explains one. If it is empty, the run's first proposal is taken."""
    picture_id: int | None = None
    groups: Sequence[str] = ()
    """The groups of participants who see the step. If it is empty, everyone does."""
    block: str = ""
    """Steps of one block stay together, and blocks take turns to come first."""
    others: Sequence[int] = ()
    """The IDs of runs to draw behind a time plot."""
    shows: str = ""
    """The kind of step, where neither a run nor a picture implies one."""

    @classmethod
    def of(cls, step: Step) -> "StepContent":
        """Return the content of a stored step."""
        return cls(
            title=step.title,
            questions=[
                Item(question.text, question.kind, question.options, question.probes)
                for question in step.questions.all()
            ],
            text=step.text,
            run=step.run,
            kind=step.kind,
            moment=step.moment,
            picture_id=step.picture_id,
            groups=step.groups,
            block=step.block,
            others=step.others,
            shows=step.shows,
        )


def create_guide(user: User, study: Study, title: str, steps: Sequence[StepContent]) -> Guide:
    """Create a guide with these steps. If the study has one of that title, the new guide is its next version."""
    with change(user, study, Action.CREATE_GUIDE, Right.INTERVIEW) as entry:
        title = clean_name(title, "a guide")
        guides = Guide.objects.of(study)
        latest_version = guides.filter(title=title).aggregate(latest=Max("version", default=0))["latest"]
        guide = guides.create(study=study, title=title, version=latest_version + 1)
        for position, content in enumerate(steps):
            _save_step(user, Step(study=study, guide=guide, position=position), content)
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
    """Add a step at the end of a guide that no interview has used."""
    with _editing(user, guide, Action.ADD_STEP) as entry:
        return entry.about(append(user, guide, content))


def append(user: User, guide: Guide, content: StepContent) -> Step:
    """Add a step at the end of a guide, even one that is in use. Call it inside a change."""
    last_step = guide.steps.last()
    position = last_step.position + 1 if last_step else 0
    return _save_step(user, Step(study=guide.study, guide=guide, position=position), content)


def edit_step(user: User, step: Step, content: StepContent) -> Step:
    """Replace a step's content, with all of its questions."""
    with _editing(user, step.guide, Action.EDIT_STEP) as entry:
        step.questions.all().delete()
        return entry.about(_save_step(user, step, content))


def move_step(user: User, step: Step, by: int) -> None:
    """Move a step down its guide by that many places, or up if `by` is negative. It stops at either end."""
    with _editing(user, step.guide, Action.MOVE_STEP) as entry:
        steps = list(step.guide.steps.all())
        old_position = steps.index(step)
        new_position = max(old_position + by, 0)
        steps.insert(new_position, steps.pop(old_position))
        for position, step_in_guide in enumerate(steps):
            step_in_guide.position = position
        Step.objects.of(step.study).bulk_update(steps, ["position"])
        entry.about(step, by=by)


def remove_step(user: User, step: Step) -> None:
    with _editing(user, step.guide, Action.REMOVE_STEP) as entry:
        entry.about(step)
        step.delete()


def prepare_figures(steps: Iterable[Step]) -> None:
    """Start the jobs of any slow explanation that is not stored yet."""
    for step in steps:
        step.display.prepare()


def fill_step(step: Step, content: StepContent) -> Step:
    """Give a step this content, apart from the questions, and return it unsaved.

    Raises:
        InputError: The step could not be shown, or one of the questions could not be asked.
    """
    _check_content(content)
    keeps_figure = (step.run, step.kind) == (content.run, content.kind)
    if content.others or not keeps_figure:  # The editor has no field for overlaid runs, so an edit keeps them.
        step.others = list(content.others)
    step.title = content.title
    step.text = content.text
    step.run = content.run
    step.kind = content.kind
    step.moment = content.moment
    step.picture_id = content.picture_id
    step.groups = list(content.groups)
    step.block = content.block
    step.shows = kind_for(step, content.shows).key
    step.display.check()
    return step


def _check_content(content: StepContent) -> None:
    has_lost_its_run = content.shows == REMOVED.key
    if bool(content.run) != bool(content.kind) and not has_lost_its_run:
        raise InputError("Choose both a run and an explanation, or neither.")
    if content.run and content.picture_id:
        raise InputError("A step shows an explanation or a picture, not both.")
    for item in content.questions:
        quoted = f"“{item.text[:_QUOTED_LENGTH]}”"
        if item.kind in (Question.Kind.CHOICE, Question.Kind.RANKING) and not 2 <= len(item.options) <= MAX_OPTIONS:
            raise InputError(f"{quoted} needs 2 to {MAX_OPTIONS} options, one a line.")
        if item.kind == Question.Kind.RATING and len(item.options) not in (0, 2):
            raise InputError(f"{quoted} is a rating. Give the words for its two ends, or none.")


def _save_step(user: User, step: Step, content: StepContent) -> Step:
    """Store a step and its questions. Showing a run shares its patient with the study, if the user may do that."""
    if content.run:
        share(user, step.study, [content.run.subject])
    fill_step(step, content).save()
    questions = [item.unsaved(study=step.study, step=step) for item in content.questions]
    Question.objects.of(step.study).bulk_create(questions)
    prepare_figures([step])
    return step


@contextmanager
def _editing(user: User, guide: Guide, action: Action) -> Iterator[Change]:
    """Open a change to a guide, which is refused once an interview has used the guide."""
    with change(user, guide.study, action, Right.INTERVIEW) as entry:
        if Guide.objects.of(guide.study).select_for_update().get(pk=guide.pk).in_use:
            raise InputError("An interview has used this version, so it cannot change. Start the next version.")
        yield entry
