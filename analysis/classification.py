"""Classifying segments, and the scores of that."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from analysis.segment_score import ClassScore, FoldScore, NoiseScore, SegmentScore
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


def _class_scores(run: SegmentRun, counts: np.ndarray, folds: list[np.ndarray]) -> list[ClassScore]:
    """Score each class from the confusion `counts`. Its AUC is against the rest, averaged over the folds."""
    scores = []
    for number, name in enumerate(run.classes):
        hits = int(counts[number, number])
        actual = int(counts[number].sum())
        called = int(counts[:, number].sum())
        aucs = [_auc(run.labels[fold] == number, run.probabilities[fold, number]) for fold in folds]
        scores.append(
            ClassScore(
                precision=_ratio(hits, called),
                recall=_ratio(hits, actual),
                f1=_ratio(2 * hits, actual + called),
                segments=actual,
                name=name,
                auc=_mean(aucs),
            )
        )
    return scores


def _agreement(labels: Rows, calls: Rows, classes: int) -> dict[str, Any]:
    """Return the fields of `Agreement`. A class with nothing under its ratio is left out of that mean."""
    counts = confusion_counts(labels, calls, classes)
    hits = counts.diagonal()
    actual = counts.sum(axis=1)
    called = counts.sum(axis=0)
    return {
        "accuracy": float((labels == calls).mean()),
        "balanced_accuracy": _mean(list(map(_ratio, hits, actual))),
        "macro_f1": _mean(list(map(_ratio, 2 * hits, actual + called))),
    }


def _sd(values: list[float]) -> float | None:
    return float(np.std(values, ddof=1)) if len(values) > 1 else None


def score_segments(run: SegmentRun) -> SegmentScore:
    """Score all of a run's held-out segments together, and also by class, by fold and under noise."""
    labels = run.labels
    calls = run.probabilities.argmax(axis=1)
    class_count = len(run.classes)
    counts = confusion_counts(labels, calls, class_count)
    in_fold = [run.fold == fold for fold in np.unique(run.fold)]
    classes = _class_scores(run, counts, in_fold)
    folds = [
        FoldScore(**_agreement(labels[rows], calls[rows], class_count), **choices)
        for rows, choices in zip(in_fold, run.choices, strict=True)
    ]
    noise = [
        NoiseScore(**_agreement(labels, noisy_calls, class_count), snr=snr)
        for snr, noisy_calls in zip(run.settings.snr, run.noisy.T, strict=True)
    ]
    return SegmentScore(
        **_agreement(labels, calls, class_count),
        classes=classes,
        confusion=counts.tolist(),
        accuracy_sd=_sd([fold.accuracy for fold in folds]),
        macro_f1_sd=_sd([fold.macro_f1 for fold in folds]),
        auc=_mean([each.auc for each in classes]),
        folds=folds,
        noise=noise,
        task=run.settings.task,
        split=run.settings.split,
        leaks=run.leaks,
        split_note=run.split_note,
        segments=len(labels),
        explained=bool(run.explained),
    )
