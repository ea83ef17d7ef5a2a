"""A full first guide for chosen runs. Each run is a block, so their order is counterbalanced."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from explanations.kinds import KINDS
from studyapp.interviews.guides import Item, StepContent
from studyapp.interviews.models import GROUPS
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
_METHOD = (
    "Each patient has a model of their own, trained on their first seizures and tested on the later ones.\n\n"
    "Every {window:g} seconds, it says whether the EEG looks like the time before a seizure (preictal) or not "
    "(interictal).\n\nThe share of recent windows that looked preictal is the Firing Power. Above {threshold:g} it "
    "raises an alarm, which is true if a seizure follows soon, but not within {sph:g} minutes."
)
_OF_SEGMENTS = (
    "A model learns to tell short, labelled segments of EEG apart, such as those of a seizure from the rest.\n\n"
    "Every call that you will see is of a segment that the model was not trained on."
)
RATING = Item("How much does this help you to judge the model?", "rating", ("Not at all", "Very much"))
_QUESTIONS = {
    "summary": Item("What do you make of this result?", probes=["Would it be of use to this patient?"]),
    "time_plot": Item(
        "What do you notice in this plot?", probes=["What could account for the alarms?", "And for their absence?"]
    ),
    "coefficients": Item("What do you make of these features and electrodes?", probes=["Do they fit the focus?"]),
    "shap": Item("What does this tell you about how the model decides?", probes=["Is anything surprising?"]),
    "ice": Item("How does this compare with what you would expect of these features?"),
    "drivers": Item("What do you think happened here?", probes=["What else would you want to see?"]),
    "patches": Item("What do you see in the marked parts of the EEG?"),
    "what_if": Item("How does this change your view of this moment, if at all?", probes=["Could such a change occur?"]),
    "eeg": Item("What do you see in this EEG?", probes=["Could it be an artefact?"]),
    "segment_trace": Item("What would you call this segment?", probes=["What makes you say so?"]),
    "segment_lime": Item("What do you make of the reasons for this call?", probes=["Would they be yours?"]),
    "segment_waterfall": Item("How does this compare with the explanation before it?"),
}
_QUESTIONS |= {"segment_confusion": Item("What do you make of this result?"), "segment_shap": _QUESTIONS["shap"]}
_CLINICIANS = GROUPS[1:]
_PLAIN = ("summary", "segment_confusion", "segment_trace")
"""These explain nothing, so they are not rated."""


def draft_steps(runs: Sequence[Run]) -> list[StepContent]:
    steps = [_OPENING]
    if predictors := [run for run in runs if run.patient_id]:
        first = predictors[0].open()
        numbers = {"window": first.timeline.window_seconds, "threshold": first.settings.threshold}
        text = _METHOD.format(sph=first.settings.sph_minutes, **numbers)
        steps.append(StepContent("The method", [Item("Is anything about this unclear?")], text))
    if len(predictors) < len(runs):
        steps.append(StepContent("Classifying segments", [Item("Is anything about this unclear?")], _OF_SEGMENTS))
    for run in runs:
        steps += [replace(step, block=f"Run {run.pk}" if len(runs) > 1 else "") for step in _steps_of(run)]
    closing = [
        Item("Which explanation helped you most, and which least? Why?"),
        Item("What would you need to see to trust such a model?"),
    ]
    shown = list(dict.fromkeys(KINDS[s.kind].title for s in steps if s.kind not in ("", *_PLAIN) and not s.groups))
    ranking = [Item("Rank these, from the most helpful.", "ranking", shown)] if len(shown) > 1 else []
    return [*steps, StepContent("Looking back", closing + ranking)]


def _steps_of(run: Run) -> Iterator[StepContent]:
    from explanations.methods import moments

    def step(key: str, title: str = "", moment: str = "") -> Iterator[StepContent]:
        if not KINDS[key].why_not(run.traits):
            questions = [_QUESTIONS[key]] + [RATING] * (key not in _PLAIN)
            groups = _CLINICIANS if key in ("eeg", "patches") else ()
            yield StepContent(
                f"{title or KINDS[key].title}: {run.subject}"[:200], questions, "", run, key, moment, None, groups
            )

    if run.segments_id:
        yield from step("segment_confusion")
        if cases := run.classified().explained:
            yield from step("segment_shap")
        firsts_of = {case["label"]: str(case["row"] + 1) for case in reversed(cases) if case["label"]}
        for at, key in product(reversed(firsts_of.values()), ("segment_trace", "segment_lime", "segment_waterfall")):
            yield from step(key, KINDS[key].title.replace("one segment", f"segment {at}"), at)
        return
    for key in ("summary", "coefficients", "time_plot", "shap", "ice"):
        yield from step(key)
    firsts = {moment.label: moment for moment in reversed(moments.propose(run.open()))}
    for label in [label for label in ("False alarm", "Missed seizure", "True alarm") if label in firsts][:2]:
        at = firsts[label].key
        yield from step("drivers" if "features" in run.traits else "time_plot", label, at)
        for key, name in (("what_if", "counterfactuals"), ("patches", "LIME on the traces"), ("eeg", "EEG")):
            yield from step(key, f"{label}, {name}", at)
