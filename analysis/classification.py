"""Classifying segments, and the scores of that."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from pipeline.progress import Progress, silent
from pipeline.segments.data import Rows, Segments, Values
from pipeline.segments.run import SegmentRun, confusion_counts, cross_validate
from pipeline.segments.settings import SegmentSettings


def classify(segments: Segments, settings: SegmentSettings | None = None, progress: Progress = silent) -> SegmentRun:
    """Cross-validate and, unless the settings say not to, explain some of the held-out segments."""
    settings = settings or SegmentSettings()
    if not settings.explain:
        return cross_validate(segments, settings, progress)
    from explanations.methods.segment_evidence import explain_fold

    return cross_validate(segments, settings, progress, explain_fold)


def _ratio(top: float, under: float) -> float | None:
    return float(top / under) if under else None


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return _ratio(sum(known), len(known))


def _auc(positive: np.ndarray, scores: Values) -> float | None:
    count = int(positive.sum())
    return _ratio(rankdata(scores)[positive].sum() - count * (count + 1) / 2, count * (len(positive) - count))


def _of_calls(labels: Rows, calls: Rows, classes: int) -> dict[str, Any]:
    """A ratio with nothing under it is None, and is left out of the means."""
    counts = confusion_counts(labels, calls, classes)
    each = [
        {
            "precision": _ratio(hits, called),
            "recall": _ratio(hits, actual),
            "f1": _ratio(2 * hits, actual + called),
            "segments": actual,
        }
        for hits, actual, called in zip(
            counts.diagonal().tolist(), counts.sum(axis=1).tolist(), counts.sum(axis=0).tolist(), strict=True
        )
    ]
    return {
        "accuracy": float((labels == calls).mean()),
        "balanced_accuracy": _mean([own["recall"] for own in each]),
        "macro_f1": _mean([own["f1"] for own in each]),
        "classes": each,
        "confusion": counts.tolist(),
    }


def score_segments(run: SegmentRun) -> dict[str, Any]:
    """Of all held-out segments together. AUC is one class against the rest, averaged over folds."""
    labels, calls, count = run.labels, run.probabilities.argmax(axis=1), len(run.classes)
    folds = [run.fold == fold for fold in np.unique(run.fold)]
    found = _of_calls(labels, calls, count)
    for number, (own, name) in enumerate(zip(found["classes"], run.classes, strict=True)):
        own |= {"name": name, "auc": _mean([_auc(labels[f] == number, run.probabilities[f, number]) for f in folds])}

    def brief(labels: Rows, calls: Rows) -> dict[str, Any]:
        return {name: value for name, value in _of_calls(labels, calls, count).items() if not isinstance(value, list)}

    each = [brief(labels[fold], calls[fold]) for fold in folds]
    for name in ("accuracy", "macro_f1"):
        found[f"{name}_sd"] = float(np.std([own[name] for own in each], ddof=1)) if len(each) > 1 else None
    return found | {
        "auc": _mean([own["auc"] for own in found["classes"]]),
        "folds": [own | choices for own, choices in zip(each, run.choices, strict=True)],
        "noise": [{"snr": snr} | brief(labels, own) for snr, own in zip(run.settings.snr, run.noisy.T, strict=True)],
        "task": run.settings.task,
        "split": run.settings.split,
        "leaks": run.leaks,
        "split_note": run.split_note,
        "segments": len(labels),
        "explained": bool(run.explained),
    }
