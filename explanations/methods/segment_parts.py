"""The parts of a segment that an explanation swaps for those of training segments.

Each kind has `columns`; `sizes`, a number to show beside each; and `swapped`, which gives for each row of `kept` the
probabilities with the other parts swapped, averaged over the background.
"""

import numpy as np
from numpy.typing import NDArray

from pipeline.features.catalogue import BANDS, Column
from pipeline.predictors.protocol import Floats
from pipeline.segments.data import Rows, Values
from pipeline.segments.fitting import Fitted

Kept = NDArray[np.bool_]
_VALUES_AT_ONCE = 2**22


def _in_steps(kept: Kept, values_each: int) -> list[Kept]:
    return np.array_split(kept, min(max(-(-len(kept) * values_each // _VALUES_AT_ONCE), 1), max(len(kept), 1)))


class Features:
    """The features that the model reads. They are swapped after scaling, unless PCA or UMAP mixes them."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted, self.mixed = fitted, fitted.preparation.mixer is not None
        self.columns = [fitted.problem.columns[position] for position in fitted.preparation.kept]

    def values(self, rows: Rows | list[int]) -> Values:
        preparation = self._fitted.preparation
        return (preparation.fill if self.mixed else preparation)(self._fitted.problem.values[rows])

    def predict(self, values: Values) -> Floats:
        return np.asarray((self._fitted.probabilities if self.mixed else self._fitted.estimator.predict_proba)(values))

    def sizes(self, row: int) -> Floats:
        preparation = self._fitted.preparation
        return preparation.fill(self._fitted.problem.values[row])[preparation.kept].astype(np.float64)

    def swapped(self, row: int, kept: Kept, background: Rows) -> Floats:
        both = self.values(np.r_[row, background])
        own, others, means = both[0], both[1:], []
        for some in _in_steps(kept, others.size):
            made = np.where(some[:, None], own, others).reshape(-1, len(own))
            means.append(self.predict(made).reshape(len(some), len(others), -1).mean(axis=1, dtype=np.float64))
        return np.vstack(means)


class Activity:
    """The channels of a signal or, if it has one, its frequency bands.

    Swapping stretches of time would make jumps, which a model takes for fast activity.
    """

    def __init__(self, fitted: Fitted) -> None:
        self._fitted, segments = fitted, fitted.problem.segments
        self._by_band = len(segments.channels) == 1
        bands = [band for band in ("delta", "theta", "alpha", "beta", "gamma1") if BANDS[band][0] < segments.rate / 2]
        self._edges = [BANDS[band][0] for band in bands[1:]]
        names = [f"{band.rstrip('1')}_activity" for band in bands]
        self.columns = (
            names
            if self._by_band
            else [Column(c, Column.parse("whole_signal").feature).name for c in segments.channels]
        )

    def _split(self, rows: Rows | list[int]) -> Values:
        """Of the shape (segments, parts, samples). Bands add up to the signal."""
        signals = self._fitted.problem.inputs(np.asarray(rows))
        if not self._by_band:
            return signals
        samples = signals.shape[2]
        band = np.searchsorted(self._edges, np.fft.rfftfreq(samples, 1 / self._fitted.problem.segments.rate), "right")
        own = np.fft.rfft(signals) * (band == np.arange(len(self.columns))[:, None])
        return np.fft.irfft(own, samples).astype(np.float32)

    def sizes(self, row: int) -> Floats:
        return np.asarray(self._split([row])[0].std(axis=1), dtype=np.float64)

    def swapped(self, row: int, kept: Kept, background: Rows) -> Floats:
        own, others, means = self._split([row]), self._split(background), []
        for some in _in_steps(kept, others.size):
            made = np.where(some[:, None, :, None], own, others).reshape(-1, *own.shape[1:]).astype(np.float32)
            signals = made.sum(axis=1, keepdims=True) if self._by_band else made
            found = self._fitted.probabilities(self._fitted.problem.flat(signals))
            means.append(found.reshape(len(some), len(others), -1).mean(axis=1, dtype=np.float64))
        return np.vstack(means)
