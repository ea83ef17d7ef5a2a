"""The segments that a classifier's run has explained: how each is stored, found and described."""

from typing import TypedDict, cast

import numpy as np

from explanations.methods.attribution import Attribution, by_influence
from explanations.methods.deletion import Deletion
from pipeline.clock import TIME_DTYPE
from pipeline.errors import InputError
from pipeline.segments.run import SegmentRun

NOT_EXPLAINED = (
    "This run was one of several, or a retrain, so its segments were not explained. Classify with its settings alone."
)
_LONGEST_CLASS_NAME = 40


class StoredDeletion(TypedDict):
    """A deletion check, as a run stores it. The keys are the fields of `Deletion`."""

    count: int
    top: float
    random: float
    of: str


class StoredLime(TypedDict):
    """A LIME surrogate, as a run stores it. The keys are the fields of `Surrogate`."""

    weights: list[float]
    fit: float
    stability: float
    deletion: StoredDeletion


class Case(TypedDict):
    """One explained segment, as a run stores it in JSON."""

    row: int
    """The segment's position, from 0. Users know it by its number, from 1."""
    label: str
    """Why it is offered to the user, such as "Typical". It is empty if the segment is only in the beeswarm."""
    sampled: bool
    """Whether it is in the beeswarm."""
    called: int
    """The class that the model chose."""
    columns: list[str]
    """The names of its parts, which are features, channels or bands."""
    sizes: list[float]
    """The number to show beside each part."""
    values: list[list[float]]
    """Its SHAP values, with one row a part and one column a class."""
    base: list[float]
    """Each class's score for an average segment."""
    score: list[float]
    """Each class's score for this segment."""
    unit: str
    method: str
    deletion: StoredDeletion
    """The deletion check of its SHAP values."""
    lime: StoredLime | None
    """Only a segment with a label has LIME."""


def cases(run: SegmentRun) -> dict[str, Case]:
    """Return the segments that a user can choose, keyed by their numbers."""
    return {str(case["row"] + 1): case for case in _stored_cases(run) if case["label"]}


def sampled_cases(run: SegmentRun) -> list[Case]:
    """Return the segments that were explained for the beeswarm."""
    return [case for case in _stored_cases(run) if case["sampled"]]


def case_at(run: SegmentRun, at: str) -> Case:
    """Return the explained segment whose number is `at`, or the first one if `at` is empty.

    Raises:
        InputError: The run did not explain that segment.
    """
    offered = cases(run)
    if not offered:
        raise InputError(NOT_EXPLAINED)
    if not at:
        return next(iter(offered.values()))
    if at.strip() not in offered:
        raise InputError(
            f"This run explained the segments {', '.join(offered)}. For another, classify again with --rows."
        )
    return offered[at.strip()]


def in_words(run: SegmentRun, case: Case) -> str:
    """Return a sentence that gives a segment's class, the model's call and the probability of that call."""
    position = run.rows.searchsorted(case["row"])
    actual = int(run.labels[position])
    called = case["called"]
    call = "called so" if actual == called else f"called {_quoted_class(run, called)}"
    probability = run.probabilities[position, called]
    return f"Segment {case['row'] + 1} is {_quoted_class(run, actual)}, and was {call} ({probability:.0%})"


def towards_label(run: SegmentRun, target: int) -> str:
    """Return the axis label that says which direction speaks for the class `target`."""
    return f"← against {_quoted_class(run, target)}      towards it →"


def attribution_of(run: SegmentRun, chosen: list[Case], target: int, title: str = "") -> Attribution:
    """Gather the stored SHAP values that the `chosen` segments have for the class `target`."""
    values = np.array([case["values"] for case in chosen])[:, :, target]
    bases = np.array([case["base"][target] for case in chosen])
    scores = np.array([case["score"][target] for case in chosen])
    sizes = np.array([case["sizes"] for case in chosen])
    order = by_influence(values)
    first = chosen[0]
    return Attribution(
        columns=[first["columns"][position] for position in order],
        times=np.empty(0, TIME_DTYPE),
        values=values[:, order],
        feature_values=sizes[:, order],
        base_value=float(bases[0]),
        unit=first["unit"],
        additivity_error=float(np.abs(values.sum(axis=1) + bases - scores).max()),
        deletion=mean_deletion([case["deletion"] for case in chosen]),
        towards=towards_label(run, target),
        title=title,
        method=first["method"],
    )


def mean_deletion(checks: list[StoredDeletion]) -> Deletion:
    """Average stored deletion checks. Those of segments always measure the probability of the call."""
    top = np.mean([check["top"] for check in checks])
    random = np.mean([check["random"] for check in checks])
    return Deletion(checks[0]["count"], float(top), float(random), of="probability")


def _stored_cases(run: SegmentRun) -> list[Case]:
    return cast(list[Case], run.explained)


def _quoted_class(run: SegmentRun, class_number: int) -> str:
    return f"“{run.classes[class_number][:_LONGEST_CLASS_NAME]}”"
