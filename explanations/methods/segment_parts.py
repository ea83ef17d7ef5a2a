"""The parts of a segment that an explanation swaps for those of training segments.

A model of features has its features as parts, and a model of signals has channels or frequency bands.
"""

import math
from typing import Protocol

import numpy as np

from explanations.methods.deletion import Masks
from pipeline.features.catalogue import BANDS, Column
from pipeline.predictors.protocol import Floats
from pipeline.segments.data import Rows, Values
from pipeline.segments.fitting import Fitted

_VALUES_AT_ONCE = 2**22
_SIGNAL_BANDS = ("delta", "theta", "alpha", "beta", "gamma1")


class Parts(Protocol):
    """A way to divide the segments that one fitted model reads. A segment is known by its row."""

    columns: list[str]
    """The name of each part."""

    def sizes(self, row: int) -> Floats:
        """Return the number to show beside each part of a segment."""

    def predict_swapped(self, row: int, kept: Masks, background: Rows) -> Floats:
        """Return a segment's probabilities under each mask, with the shape (masks, classes).

        The parts that a mask does not keep come from each `background` segment in turn, and the results are averaged.
        """


class FeatureParts:
    """The features that a model reads. They are swapped after scaling, unless PCA or UMAP mixes them."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self._mixed = fitted.preparation.mixer is not None
        self.columns = [fitted.problem.columns[position] for position in fitted.preparation.kept]

    def values(self, rows: Rows | list[int]) -> Values:
        """Return the features of some segments, at the stage at which they are swapped."""
        raw = self._fitted.problem.values[rows]
        if self._mixed:
            return self._fitted.preparation.fill_missing(raw)
        return self._fitted.preparation(raw)

    def predict(self, values: Values) -> Floats:
        """Return each class's probability for rows like those that `values` returns."""
        if self._mixed:
            return np.asarray(self._fitted.probabilities(values))
        return np.asarray(self._fitted.estimator.predict_proba(values))

    def sizes(self, row: int) -> Floats:
        """Return a segment's features in their own units."""
        preparation = self._fitted.preparation
        filled = preparation.fill_missing(self._fitted.problem.values[row])
        return filled[preparation.kept].astype(np.float64)

    def predict_swapped(self, row: int, kept: Masks, background: Rows) -> Floats:
        """Return a segment's mean probabilities under each mask, with the other features from the background."""
        values = self.values(np.r_[row, background])
        segment = values[0]
        others = values[1:]
        means = []
        for masks in _in_batches(kept, others.size):
            # The shape is (masks, background, features).
            hybrids = np.where(masks[:, None], segment, others)
            probabilities = self.predict(hybrids.reshape(-1, len(segment)))
            means.append(_mean_over_background(probabilities, len(others)))
        return np.vstack(means)


class SignalParts:
    """The channels of a signal or, if it has only one channel, its frequency bands.

    Swapping stretches of time would make jumps, which a model takes for fast activity.
    """

    def __init__(self, fitted: Fitted) -> None:
        segments = fitted.problem.segments
        bands = [band for band in _SIGNAL_BANDS if BANDS[band][0] < segments.rate / 2]
        self._fitted = fitted
        self._by_band = len(segments.channels) == 1
        self._band_edges = [BANDS[band][0] for band in bands[1:]]
        if self._by_band:
            self.columns = [f"{band.rstrip('1')}_activity" for band in bands]
        else:
            whole_signal = Column.parse("whole_signal").feature
            self.columns = [Column(channel, whole_signal).name for channel in segments.channels]

    def sizes(self, row: int) -> Floats:
        """Return the standard deviation of each channel or band of a segment."""
        (parts,) = self._split([row])
        return np.asarray(parts.std(axis=1), dtype=np.float64)

    def predict_swapped(self, row: int, kept: Masks, background: Rows) -> Floats:
        """Return a segment's mean probabilities under each mask, with the other parts from the background."""
        segment = self._split([row])
        others = self._split(background)
        means = []
        for masks in _in_batches(kept, others.size):
            # The shape is (masks, background, parts, samples).
            hybrids = np.where(masks[:, None, :, None], segment, others)
            signals = hybrids.reshape(-1, *segment.shape[1:]).astype(np.float32)
            if self._by_band:
                signals = signals.sum(axis=1, keepdims=True)
            probabilities = self._fitted.probabilities(self._fitted.problem.flat(signals))
            means.append(_mean_over_background(probabilities, len(others)))
        return np.vstack(means)

    def _split(self, rows: Rows | list[int]) -> Values:
        """Return some segments' signals, with the shape (segments, parts, samples). Bands add up to their signal."""
        problem = self._fitted.problem
        signals = problem.inputs(np.asarray(rows))
        if not self._by_band:
            return signals
        samples = signals.shape[2]
        frequencies = np.fft.rfftfreq(samples, 1 / problem.segments.rate)
        band_of_frequency = np.searchsorted(self._band_edges, frequencies, "right")
        in_band = band_of_frequency == np.arange(len(self.columns))[:, None]
        return np.fft.irfft(np.fft.rfft(signals) * in_band, samples).astype(np.float32)


def _in_batches(kept: Masks, values_per_mask: int) -> list[Masks]:
    """Split masks into batches whose inputs to the model fit in memory."""
    batches = math.ceil(len(kept) * values_per_mask / _VALUES_AT_ONCE)
    return np.array_split(kept, max(min(batches, len(kept)), 1))


def _mean_over_background(probabilities: Floats | Values, background_size: int) -> Floats:
    """Average the consecutive rows that belong to one mask."""
    classes = probabilities.shape[1]
    return probabilities.reshape(-1, background_size, classes).mean(axis=1, dtype=np.float64)
