"""One model's view of some segments, and fitting it on a part of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline.errors import InputError
from pipeline.features.catalogue import columns_named
from pipeline.progress import Progress, silent
from pipeline.segments.data import Rows, Segments, Values
from pipeline.segments.folds import Splitter
from pipeline.segments.preparation import Preparation, prepare, resample
from pipeline.segments.protocol import Estimator, Lesson
from pipeline.segments.settings import CLASSIFIERS, SegmentSettings

MOST_UMAP_ROWS = 50_000


class Problem:
    """Segments as a model reads them. Making one refuses what could not be finished, before any work."""

    def __init__(self, segments: Segments, settings: SegmentSettings) -> None:
        self.segments, self.settings = segments, settings
        self.classes, self.labels = segments.target(settings.task)
        most = min(settings.classifier.most_rows, MOST_UMAP_ROWS if settings.selection == "umap-fft" else 10**9)
        if len(segments) > most:
            able = [name for name, each in CLASSIFIERS.items() if each.most_rows >= len(segments)]
            raise InputError(
                f"{settings.classifier.title} cannot scale to {len(segments):,} segments: with these settings it takes "
                f"up to {most:,}. Use fewer" + f", or, without UMAP, one of: {', '.join(able)}" * bool(able) + "."
            )
        if outside := [row for row in settings.rows if not 1 <= row <= len(segments)]:
            raise InputError(f"There is no segment {outside[0]}. They are numbered from 1 to {len(segments)}.")
        self.on_signals = reads_signals(segments, settings)
        if self.on_signals and (settings.only or settings.without):
            raise InputError(f"{settings.classifier.title} reads these signals, not features. Choose xgboost, say.")
        self.positions = chosen_columns(segments, settings)
        self.columns = [] if self.on_signals else [segments.columns[position] for position in self.positions]
        self.splitter = Splitter(segments.labels, segments.groups, settings.split == "shuffled", settings.seed)
        self.fold = self.splitter.assign(settings.folds)
        self.tested = range(1 if settings.holdout else self.fold.max() + 1)
        if untested := [row for row in settings.rows if self.fold[row - 1] not in self.tested]:
            raise InputError(
                f"Segment {untested[0]} is not in the one test fold, so it cannot be explained. Test all folds."
            )
        for fold in self.tested:
            if absent := set(range(len(self.classes))) - set(np.unique(self.labels[self.fold != fold]).tolist()):
                raise InputError(
                    f"The class “{self.classes[min(absent)]}” has only one {segments.unit or 'segment'}, so it cannot "
                    "be both trained and tested on. Add more of it, or leave it out."
                )

    def inputs(self, rows: Rows | slice) -> Values:
        """The signals, or the chosen features."""
        if self.on_signals and self.segments.signals is not None:
            return np.asarray(self.segments.signals[rows])
        return np.asarray(self.segments.features[rows][:, self.positions])

    def flat(self, inputs: Values) -> Values:
        """One row a segment. Nothing is fitted, and no row affects another."""
        if self.on_signals and self.settings.classifier.describes_signals:
            from pipeline.segments.descriptors import describe

            return describe(inputs)
        return inputs.reshape(len(inputs), -1)

    @cached_property
    def values(self) -> Values:
        return self.flat(self.inputs(slice(None)))

    def noisy(self, rows: Rows, snr: float) -> Values:
        """The `values` with white noise on the signals or, without signals, on each feature."""
        segments, rng = self.segments, np.random.default_rng(self.settings.seed)
        clean = self.inputs(rows) if segments.signals is None else np.asarray(segments.signals[rows])
        size = np.nanstd(clean, axis=0 if segments.signals is None else 2, keepdims=True)
        noised = (clean + rng.standard_normal(clean.shape, np.float32) * size * 10 ** (-snr / 20)).astype(np.float32)
        if segments.signals is None or self.on_signals:
            return self.flat(noised)
        from pipeline.features.segments import segment_features

        return segment_features(noised, segments.channels, segments.rate)[1][:, self.positions]

    def fit(self, rows: Rows, progress: Progress = silent) -> "Fitted":
        settings, values, labels = self.settings, self.values[rows], self.labels[rows]
        preparation = prepare(values, labels, settings)
        values, origins = resample(preparation(values), labels, settings)
        whole_signals = self.on_signals and settings.selection == "none"
        channels = len(self.segments.channels) if whole_signals else 1
        splitter = self.splitter.part(rows[origins])
        if len(origins) > len(rows) and (splitter.shuffled or splitter.groups is None):
            # A row and its copies must stay on one side of an inner fold.
            splitter = Splitter(splitter.strata, self.splitter.part(rows).assign(15)[origins], False, settings.seed)
        lesson = Lesson(values, labels[origins], splitter, settings, channels, progress)
        return Fitted(self, rows, preparation, settings.classifier.load().fit(lesson))


@dataclass(frozen=True, eq=False)
class Fitted:
    problem: Problem
    trained_on: Rows
    preparation: Preparation
    estimator: Estimator

    def probabilities(self, values: Values) -> Values:
        """Of rows like the problem's `values`."""
        return np.asarray(self.estimator.predict_proba(self.preparation(values)), dtype=np.float32)


def reads_signals(segments: Segments, settings: SegmentSettings) -> bool:
    return settings.classifier.reads_signals and segments.signals is not None


def chosen_columns(segments: Segments, settings: SegmentSettings) -> list[int]:
    kept = columns_named(segments.columns, settings.only, settings.without)
    return [position for position, name in enumerate(segments.columns) if name in kept]
