"""A `Problem` is one classifier's view of some segments, and fits that classifier on any part of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline.errors import InputError
from pipeline.features.catalogue import columns_named
from pipeline.progress import Progress, silent
from pipeline.segments.data import Rows, Segments, Values
from pipeline.segments.folds import Splitter
from pipeline.segments.preparation import Preparation, prepare, resample
from pipeline.segments.protocol import Estimator, TrainingSet
from pipeline.segments.settings import CLASSIFIERS, SegmentSettings

MOST_UMAP_ROWS = 50_000
_RESAMPLED_GROUPS = 15
"""Resampled rows are put in this many groups, which 3 or 5 inner folds share evenly."""


class Problem:
    """A problem is segments as a classifier reads them. Making one refuses what could not be finished.

    Attributes:
        classes: The names of the task's classes.
        labels: Each segment's class in that task.
        on_signals: Whether the classifier reads the signals, rather than the features.
        positions: The positions, among the segments' columns, of the features that the settings keep.
        columns: The names of those features. There are none if the classifier reads the signals.
        fold: Each segment's fold.
        tested: The folds that are tested.
    """

    def __init__(self, segments: Segments, settings: SegmentSettings) -> None:
        self.segments = segments
        self.settings = settings
        self.classes, self.labels = segments.target(settings.task)
        self._check_size()
        self.on_signals = reads_signals(segments, settings)
        if self.on_signals and (settings.only or settings.without):
            raise InputError(f"{settings.classifier.title} reads these signals, not features. Choose xgboost, say.")
        self.positions = chosen_columns(segments, settings)
        self.columns = [] if self.on_signals else [segments.columns[position] for position in self.positions]
        self.splitter = Splitter(segments.labels, segments.groups, settings.split == "shuffled", settings.seed)
        self.fold = self.splitter.assign(settings.folds)
        self.tested = range(1 if settings.holdout else self.fold.max() + 1)
        self._check_rows_to_explain()
        self._check_every_class_is_trained_on()

    def _check_size(self) -> None:
        count = len(self.segments)
        most = self.settings.classifier.most_rows
        if self.settings.selection == "umap-fft":
            most = min(most, MOST_UMAP_ROWS)
        if count <= most:
            return
        remedy = "Use fewer"
        able = [key for key, classifier in CLASSIFIERS.items() if classifier.most_rows >= count]
        if able:
            remedy += f", or, without UMAP, one of: {', '.join(able)}"
        raise InputError(
            f"{self.settings.classifier.title} cannot scale to {count:,} segments: with these settings it takes "
            f"up to {most:,}. {remedy}."
        )

    def _check_rows_to_explain(self) -> None:
        for row in self.settings.rows:
            if not 1 <= row <= len(self.segments):
                raise InputError(f"There is no segment {row}. They are numbered from 1 to {len(self.segments)}.")
        for row in self.settings.rows:
            if self.fold[row - 1] not in self.tested:
                raise InputError(
                    f"Segment {row} is not in the one test fold, so it cannot be explained. Test all folds."
                )

    def _check_every_class_is_trained_on(self) -> None:
        unit = self.segments.unit or "segment"
        for fold in self.tested:
            absent = np.setdiff1d(np.arange(len(self.classes)), self.labels[self.fold != fold])
            if absent.size:
                raise InputError(
                    f"The class “{self.classes[absent[0]]}” has only one {unit}, so it cannot be both trained and "
                    "tested on. Add more of it, or leave it out."
                )

    def inputs(self, rows: Rows | slice) -> Values:
        """Return some segments' signals if the classifier reads those, and else their chosen features."""
        if self.on_signals and self.segments.signals is not None:
            return np.asarray(self.segments.signals[rows])
        return np.asarray(self.segments.features[rows][:, self.positions])

    def flat(self, inputs: Values) -> Values:
        """Turn `inputs` into one row a segment. Nothing is fitted, and no segment affects another's row."""
        if self.on_signals and self.settings.classifier.describes_signals:
            from pipeline.segments.descriptors import describe  # It loads the compiled kernels.

            return describe(inputs)
        return inputs.reshape(len(inputs), -1)

    @cached_property
    def values(self) -> Values:
        """The values are every segment's row, before any scaling or selection."""
        return self.flat(self.inputs(slice(None)))

    def noisy(self, rows: Rows, snr: float) -> Values:
        """Return some rows of `values` under white noise, at a signal-to-noise ratio in dB.

        The noise is added to each channel's signal. Segments without signals get it on each feature instead.
        """
        signals = self.segments.signals
        if signals is None:
            return self._with_noise(self.inputs(rows), snr, axis=0)
        noisy_signals = self._with_noise(np.asarray(signals[rows]), snr, axis=2)
        if self.on_signals:
            return self.flat(noisy_signals)
        from pipeline.features.segments import segment_features  # It loads the compiled kernels.

        _, features = segment_features(noisy_signals, self.segments.channels, self.segments.rate)
        return features[:, self.positions]

    def _with_noise(self, clean: Values, snr: float, axis: int) -> Values:
        """Add white noise that is `snr` dB weaker than the standard deviation along `axis`."""
        noise = np.random.default_rng(self.settings.seed).standard_normal(clean.shape, np.float32)
        deviation = np.nanstd(clean, axis=axis, keepdims=True)
        return (clean + noise * deviation * 10 ** (-snr / 20)).astype(np.float32)

    def fit(self, rows: Rows, progress: Progress = silent) -> "Fitted":
        """Fit the scaling, the selection and the classifier on the segments at `rows`, and on nothing else."""
        settings = self.settings
        values = self.values[rows]
        labels = self.labels[rows]
        preparation = prepare(values, labels, settings)
        values, origins = resample(preparation(values), labels, settings)
        whole_signals = self.on_signals and settings.selection == "none"
        training = TrainingSet(
            values=values,
            labels=labels[origins],
            splitter=self._inner_splitter(rows, origins),
            settings=settings,
            channels=len(self.segments.channels) if whole_signals else 1,
            progress=progress,
        )
        return Fitted(self, rows, preparation, settings.classifier.fit(training))

    def _inner_splitter(self, rows: Rows, origins: Rows) -> Splitter:
        """Return the splitter of a resampled training set, whose rows came from the positions `origins` in `rows`."""
        splitter = self.splitter.part(rows[origins])
        has_copies = len(origins) > len(rows)
        keeps_groups_whole = splitter.groups is not None and not splitter.shuffled
        if keeps_groups_whole or not has_copies:
            return splitter
        # A row and its copies must stay on one side of an inner fold, so they are given the same group.
        groups = self.splitter.part(rows).assign(_RESAMPLED_GROUPS)[origins]
        return Splitter(splitter.strata, groups, shuffled=False, seed=self.settings.seed)


@dataclass(frozen=True, eq=False)
class Fitted:
    """One fold's fitted model is the preparation of the columns, and the estimator that reads its output."""

    problem: Problem
    trained_on: Rows
    preparation: Preparation
    estimator: Estimator

    def probabilities(self, values: Values) -> Values:
        """Return the probabilities, in the shape (rows, classes), of rows like those of the problem's `values`."""
        return np.asarray(self.estimator.predict_proba(self.preparation(values)), dtype=np.float32)


def reads_signals(segments: Segments, settings: SegmentSettings) -> bool:
    """Return whether the settings' classifier reads these segments' signals, rather than their features."""
    return settings.classifier.reads_signals and segments.signals is not None


def chosen_columns(segments: Segments, settings: SegmentSettings) -> list[int]:
    """Return the positions of the columns that the settings `only` and `without` leave."""
    kept = columns_named(segments.columns, settings.only, settings.without)
    return [position for position, name in enumerate(segments.columns) if name in kept]
