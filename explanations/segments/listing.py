"""Which segments a run has explained, and what to call them. They are numbered from 1."""

from typing import Any

from pipeline.errors import InputError
from pipeline.segments.run import SegmentRun

NOT_EXPLAINED = (
    "This run was one of several, or a retrain, so its segments were not explained. Classify with its settings alone."
)


def cases(run: SegmentRun) -> dict[str, dict[str, Any]]:
    return {str(case["row"] + 1): case for case in run.explained if case["label"]}


def case_at(run: SegmentRun, at: str) -> dict[str, Any]:
    """The first one if `at` is empty."""
    if not (known := cases(run)):
        raise InputError(NOT_EXPLAINED)
    if at and at.strip() not in known:
        raise InputError(
            f"This run explained the segments {', '.join(known)}. For another, classify again with --rows."
        )
    return known[at.strip() or next(iter(known))]


def in_words(run: SegmentRun, case: dict[str, Any]) -> str:
    position, called = run.rows.searchsorted(case["row"]), case["called"]
    actual, sure = int(run.labels[position]), f"{run.probabilities[position, called]:.0%}"
    call = "called so" if actual == called else f"called “{run.classes[called][:40]}”"
    return f"Segment {case['row'] + 1} is “{run.classes[actual][:40]}”, and was {call} ({sure})"
