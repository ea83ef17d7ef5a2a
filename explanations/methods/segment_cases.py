"""Which segments a run has explained, and what to call them. They are numbered from 1."""

from typing import Any

import numpy as np

from explanations.methods.attribution import Deletion
from pipeline.clock import TIME_DTYPE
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


def towards_label(run: SegmentRun, target: int) -> str:
    return f"← against “{run.classes[target][:40]}”      towards it →"


def attribution_fields(run: SegmentRun, cases: list[dict[str, Any]], target: int) -> dict[str, Any]:
    values, base, score = (
        np.array([case[name] for case in cases])[..., target] for name in ("values", "base", "score")
    )
    order, checks = np.argsort(-np.abs(values).mean(axis=0), kind="stable"), [case["deletion"] for case in cases]
    top, random = (float(np.mean([check[name] for check in checks])) for name in ("top", "random"))
    return {
        "columns": [cases[0]["columns"][position] for position in order],
        "times": np.empty(0, TIME_DTYPE),
        "values": values[:, order],
        "feature_values": np.array([case["sizes"] for case in cases])[:, order],
        "base_value": float(base[0]),
        "unit": cases[0]["unit"],
        "additivity_error": float(np.abs(values.sum(axis=1) + base - score).max()),
        "deletion": Deletion(checks[0]["count"], top, random, "probability"),
        "towards": towards_label(run, target),
        "method": cases[0]["method"],
    }
