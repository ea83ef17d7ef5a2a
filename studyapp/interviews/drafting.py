"""A first guide for chosen runs: the main explanations that apply, each with open questions."""

from collections.abc import Sequence

from explanations.kinds import KINDS
from studyapp.interviews.guides import StepContent
from studyapp.runs.models import Run

_OPENING = StepContent(
    "Before we start",
    ["What is your experience with EEG and with seizure prediction?"],
    "You will see what a model made of a patient's EEG, and some attempts to explain it. We are testing the "
    "explanations, not you, so please think aloud.",
)
_CLOSING = StepContent(
    "Looking back",
    [
        "Which explanation helped you most, and which least? Why?",
        "What would you need to see to trust such a model?",
    ],
)
_QUESTIONS = {
    "time_plot": [
        "What do you notice in this plot?",
        "What could account for the alarms, or for their absence?",
    ],
    "coefficients": ["What do you make of these features and electrodes?"],
    "shap": ["What does this tell you about how the model decides?"],
    "ice": ["How does this compare with what you would expect of these features?"],
    "counterfactual": ["How does this change your view of this moment, if at all?"],
    "patches": ["What do you see in the marked parts of the EEG?"],
}


def draft_steps(runs: Sequence[Run]) -> list[StepContent]:
    explained = [
        StepContent(f"{kind.title}: {run.patient}", _QUESTIONS[kind.key], run=run, kind=kind.key)
        for run in runs
        for kind in KINDS.values()
        if kind.key in _QUESTIONS and not kind.why_not(run.traits)
    ]
    return [_OPENING, *explained, _CLOSING]
