"""This module classifies segments of EEG, and scores the result with scikit-learn's metrics.

Pages that only show a stored score import this module too, so scikit-learn is loaded where a score is computed.
"""

from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from analysis.segment_score import Agreement, ClassScore, FoldScore, NoiseScore, SegmentScore
from pipeline.progress import Progress, silent
from pipeline.segments.data import Rows, Segments
from pipeline.segments.run import SegmentRun, confusion_counts, cross_validate
from pipeline.segments.settings import SegmentSettings


def classify(segments: Segments, settings: SegmentSettings | None = None, progress: Progress = silent) -> SegmentRun:
    """Cross-validate a classifier and, unless the settings say not to, explain some of the held-out segments.

    Args:
        segments: The labelled segments.
        settings: The model, the task and the split. The defaults are those of `SegmentSettings`.
        progress: A function that is called with the share of the work that is done.

    Returns:
        The run, with each held-out segment's class probabilities. `score_segments` scores it.
    """
    settings = settings or SegmentSettings()
    if not settings.explain:
        return cross_validate(segments, settings, progress)
    from explanations.methods.segment_evidence import explain_fold  # It loads the explainers' libraries.

    return cross_validate(segments, settings, progress, explain_fold)


def score_segments(run: SegmentRun) -> SegmentScore:
    """Score all of a run's held-out segments together, and also by class, by fold and under noise."""
    labels = run.labels
    calls = run.probabilities.argmax(axis=1)
    fold_masks = [run.fold == fold for fold in np.unique(run.fold)]
    classes = _class_scores(run, calls, fold_masks)
    folds = [
        FoldScore(**asdict(_agreement(labels[in_fold], calls[in_fold])), **choices)
        for in_fold, choices in zip(fold_masks, run.choices, strict=True)
    ]
    noise = [
        NoiseScore(**asdict(_agreement(labels, noisy_calls)), snr=snr)
        for snr, noisy_calls in zip(run.settings.snr, run.noisy.T, strict=True)
    ]
    return SegmentScore(
        **asdict(_agreement(labels, calls)),
        classes=classes,
        confusion=confusion_counts(labels, calls, len(run.classes)).tolist(),
        accuracy_sd=_sample_sd([fold.accuracy for fold in folds]),
        macro_f1_sd=_sample_sd([fold.macro_f1 for fold in folds]),
        auc=_mean([score.auc for score in classes if score.auc is not None]),
        folds=folds,
        noise=noise,
        task=run.settings.task,
        split=run.settings.split,
        leaks=run.leaks,
        split_note=run.split_note,
        segments=len(labels),
        explained=bool(run.explained),
    )


def _agreement(labels: Rows, calls: Rows) -> Agreement:
    """Score calls against their labels. A class with nothing under its ratio is left out of that mean."""
    from sklearn.metrics import accuracy_score, precision_recall_fscore_support

    _, mean_recall, mean_f1, _ = precision_recall_fscore_support(labels, calls, average="macro", zero_division=np.nan)
    return Agreement(
        accuracy=float(accuracy_score(labels, calls)),
        balanced_accuracy=float(mean_recall),
        macro_f1=float(mean_f1),
    )


def _class_scores(run: SegmentRun, calls: Rows, fold_masks: list[NDArray[np.bool_]]) -> list[ClassScore]:
    """Score each class against the rest."""
    from sklearn.metrics import precision_recall_fscore_support

    precision, recall, f1, support = precision_recall_fscore_support(
        run.labels, calls, labels=range(len(run.classes)), zero_division=np.nan
    )
    return [
        ClassScore(
            precision=_none_if_nan(precision[label]),
            recall=_none_if_nan(recall[label]),
            f1=_none_if_nan(f1[label]),
            segments=int(support[label]),
            name=name,
            auc=_mean_auc(run, label, fold_masks),
        )
        for label, name in enumerate(run.classes)
    ]


def _mean_auc(run: SegmentRun, label: int, fold_masks: list[NDArray[np.bool_]]) -> float | None:
    """Return the AUC of one class against the rest, averaged over the folds that hold both."""
    from sklearn.metrics import roc_auc_score

    aucs = []
    for in_fold in fold_masks:
        in_class = run.labels[in_fold] == label
        if in_class.any() and not in_class.all():
            aucs.append(float(roc_auc_score(in_class, run.probabilities[in_fold, label])))
    return _mean(aucs)


def _none_if_nan(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _mean(values: list[float]) -> float | None:
    return sum(values) / len(values) if values else None


def _sample_sd(values: list[float]) -> float | None:
    return float(np.std(values, ddof=1)) if len(values) > 1 else None
