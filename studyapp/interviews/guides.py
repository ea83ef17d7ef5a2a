"""Every write to a guide."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.contrib.auth.models import User

from explanations.kinds import KINDS
from pipeline.errors import InputError
from studyapp.core.access import change
from studyapp.core.models import Change, Study
from studyapp.core.names import MAX_NAME_LENGTH, clean_name
from studyapp.interviews.models import Guide, Question, Step
from studyapp.runs.models import Run


@dataclass(frozen=True)
class StepContent:
    title: str
    questions: Sequence[str]
    text: str = ""
    run: Run | None = None
    kind: str = ""
    moment: str = ""
    """For a kind that explains one; the run's first proposed moment if it is empty."""

    @classmethod
    def of(cls, step: Step) -> "StepContent":
        return cls(step.title, [q.text for q in step.questions.all()], step.text, step.run, step.kind, step.moment)


def create_guide(user: User, study: Study, title: str, steps: Sequence[StepContent]) -> Guide:
    with change(user, study, "create_guide") as entry:
        guide = Guide.objects.of(study).create(study=study, title=clean_name(title, "a guide"))
        for position, content in enumerate(steps):
            _write(Step(study=study, guide=guide, position=position), content)
        return entry.about(guide)


def copy_guide(user: User, guide: Guide) -> Guide:
    title = f"{guide.title[: MAX_NAME_LENGTH - 10]} (revised)"
    return create_guide(user, guide.study, title, [StepContent.of(step) for step in guide.steps.all()])


def add_step(user: User, guide: Guide, content: StepContent) -> Step:
    with _editing(user, guide, "add_step") as entry:
        last = guide.steps.last()
        step = Step(study=guide.study, guide=guide, position=last.position + 1 if last else 0)
        return entry.about(_write(step, content))


def edit_step(user: User, step: Step, content: StepContent) -> Step:
    with _editing(user, step.guide, "edit_step") as entry:
        step.questions.all().delete()
        return entry.about(_write(step, content))


def move_step(user: User, step: Step, by: int) -> None:
    with _editing(user, step.guide, "move_step") as entry:
        steps = list(step.guide.steps.all())
        place = steps.index(step)
        steps.insert(max(place + by, 0), steps.pop(place))
        for position, each in enumerate(steps):
            each.position = position
        Step.objects.of(step.study).bulk_update(steps, ["position"])
        entry.about(step, by=by)


def remove_step(user: User, step: Step) -> None:
    with _editing(user, step.guide, "remove_step") as entry:
        entry.about(step).delete()


@contextmanager
def _editing(user: User, guide: Guide, action: str) -> Iterator[Change]:
    with change(user, guide.study, action) as entry:
        if Guide.objects.of(guide.study).select_for_update().get(pk=guide.pk).in_use:
            raise InputError("An interview has used this guide, so it cannot change. Revise a copy of it.")
        yield entry


def _write(step: Step, content: StepContent) -> Step:
    if bool(content.run) != bool(content.kind):
        raise InputError("Choose both a run and an explanation, or neither.")
    if content.run and (problem := KINDS[content.kind].why_not(content.run.traits)):
        raise InputError(problem)
    step.title, step.text, step.run, step.kind = content.title, content.text, content.run, content.kind
    step.moment = _moment(content.run, content.moment) if content.run and KINDS[content.kind].at_moment else ""
    step.save()
    Question.objects.of(step.study).bulk_create(
        Question(study=step.study, step=step, text=q) for q in content.questions
    )
    return step


def _moment(run: Run, chosen: str) -> str:
    from explanations import moments
    from pipeline.clock import iso

    result = run.open()
    return iso((moments.parse(result, chosen) if chosen else moments.propose(result)[0]).end)[:19]
