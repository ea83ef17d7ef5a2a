"""This module drafts a full first guide for chosen runs. Each run is a block, so their order is counterbalanced."""

from collections.abc import Sequence

from studyapp.interviews.guides import Item, StepContent
from studyapp.interviews.models import GROUPS, Question
from studyapp.runs.kinds.values import Introduction, Scene
from studyapp.runs.models import Run

_OPENING = StepContent(
    "Before we start",
    [
        Item(
            "What is your experience with EEG and with seizure prediction?",
            probes=["What would make a warning useful?"],
        )
    ],
    "You will see what a model made of a patient's EEG, and some attempts to explain it. We are testing the "
    "explanations, not you, so please think aloud.",
)
RATING = Item("How much does this help you to judge the model?", Question.Kind.RATING, ("Not at all", "Very much"))
"""The question that follows every explanation of a model. One wording lets their ratings be compared."""
_CLINICIANS = GROUPS[1:]
"""Every standard group but the data scientists."""
_MAX_TITLE_LENGTH = 200


def draft_steps(runs: Sequence[Run]) -> list[StepContent]:
    """Return an opening, an introduction to each sort of run, the scenes of each run, and closing questions."""
    steps = [_OPENING]
    for introduction in _introductions(runs):
        steps.append(StepContent(introduction.title, [Item("Is anything about this unclear?")], introduction.text))
    scenes = [scene for run in runs for scene in _showable_scenes(run)]
    for scene in scenes:
        block = f"Run {scene.run.pk}" if len(runs) > 1 else ""
        steps.append(_step_of(scene, block))
    steps.append(_closing(scenes))
    return steps


def _showable_scenes(run: Run) -> list[Scene]:
    """Return the scenes that a run proposes, without those whose explanation does not apply to it."""
    return [scene for scene in run.kind.scenes() if not scene.explanation.why_not(run.traits)]


def _introductions(runs: Sequence[Run]) -> list[Introduction]:
    """Return the introduction of the first predictor and then that of the first classifier, where there is one."""
    predictors = [run for run in runs if run.kind.has_timeline]
    classifiers = [run for run in runs if not run.kind.has_timeline]
    return [run.kind.introduction() for run in (*predictors[:1], *classifiers[:1])]


def _step_of(scene: Scene, block: str) -> StepContent:
    """Return the step that shows a scene, with its explanation's question and, if it explains the model, a rating."""
    explanation = scene.explanation
    questions = [Item(explanation.question, probes=explanation.probes)]
    if explanation.explains_model:
        questions.append(RATING)
    return StepContent(
        f"{scene.title or explanation.title}: {scene.run.subject}"[:_MAX_TITLE_LENGTH],
        questions,
        run=scene.run,
        kind=explanation.key,
        moment=scene.place,
        groups=_CLINICIANS if explanation.for_clinicians else (),
        block=block,
    )


def _closing(scenes: Sequence[Scene]) -> StepContent:
    """Return the last step, which also has every participant rank the explanations that all of them saw."""
    questions = [
        Item("Which explanation helped you most, and which least? Why?"),
        Item("What would you need to see to trust such a model?"),
    ]
    shown_to_all = [scene.explanation for scene in scenes if not scene.explanation.for_clinicians]
    titles = list(dict.fromkeys(explanation.title for explanation in shown_to_all if explanation.explains_model))
    if len(titles) > 1:
        questions.append(Item("Rank these, from the most helpful.", Question.Kind.RANKING, titles))
    return StepContent("Looking back", questions)
