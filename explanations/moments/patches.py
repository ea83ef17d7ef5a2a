"""LIME for a network: which channel-by-time patches of one window made its call."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from explanations.drawing import palette
from explanations.methods import moments
from explanations.methods.inputs import sample
from explanations.methods.surrogates import Surrogate, fit_surrogate
from explanations.moments.eeg import Page, Trace
from pipeline.clock import seconds
from pipeline.patient import Patient
from pipeline.periods import Phase
from pipeline.predictors.cnn import BATCH, NetworkModel
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

SLICES = 5
CANDIDATES, REFERENCES = 12, 3
SAMPLES_PER_PATCH = 6
FADE_SECONDS = 0.1
"""Patches fade into each other, since a step in the trace would look like fast activity."""


@dataclass(frozen=True, eq=False)
class Patches:
    page: Page
    """The window as the network got it."""
    weights: Floats
    """In log-odds, with one row a trace and one column a slice of time."""
    surrogate: Surrogate

    @property
    def note(self) -> str:
        return f"The darkest patch adds {np.abs(self.weights).max():.2f} log-odds. {self.surrogate.in_words('patches')}"

    def draw(self) -> Figure:
        figure = self.page.draw()
        width, largest = self.page.seconds / SLICES, np.abs(self.weights).max() or 1
        for (row, part), weight in np.ndenumerate(self.weights):
            colour = palette.PREICTAL if weight > 0 else palette.INTERICTAL
            style: dict = {"color": colour, "alpha": 0.6 * abs(weight) / largest, "linewidth": 0, "zorder": 0}
            figure.axes[0].fill_between([part * width, (part + 1) * width], row - 0.5, row + 0.5, **style)
        return figure


def explain(run: Run, moment: moments.Moment | None, patient: Patient) -> Patches:
    """A replaced patch is the same patch of interictal windows that the network called interictal."""
    model, eeg, offset = run.model, patient.eeg(), patient.rows_of(run.timeline).start
    assert isinstance(model, NetworkModel) and run.votes is not None

    def window_at(row: int) -> NDArray[np.float32]:
        return next(eeg.windows(range(offset + row, offset + row + 1), model.channels, model.rate))[0]

    row = moments.or_first(run, moment).key_row(run)
    interictal = run.periods.phase == Phase.INTERICTAL
    quiet = next(rows for rows in (interictal & ~run.votes.any(axis=1), interictal, ~interictal) if rows.any())
    window = window_at(row)
    references = np.array([window_at(other) for other in sample(np.flatnonzero(quiet), CANDIDATES).tolist()])
    # Those that are most like this window, channel by channel, keep sleep and waking out of the comparison.
    unlike = np.median(np.abs(np.log((references.std(axis=1) + 1e-3) / (window.std(axis=0) + 1e-3))), axis=1)
    references = references[unlike.argsort()[:REFERENCES]]
    slices = np.eye(SLICES, dtype=np.float32)[np.arange(len(window)) * SLICES // len(window)]
    fades = uniform_filter1d(slices, max(round(FADE_SECONDS * model.rate), 1), axis=0)

    def masked(kept: NDArray[np.bool_]) -> Floats:
        masks = kept.reshape(len(kept), -1, SLICES).transpose(0, 2, 1).astype(np.float32)
        shares = (fades @ masks[first : first + BATCH] for first in range(0, len(masks), BATCH))
        scores = [np.mean([model.score(r + share * (window - r)) for r in references], axis=0) for share in shares]
        return np.concatenate(scores)

    parts = SLICES * len(model.channels)
    surrogate = fit_surrogate(masked, parts, max(SAMPLES_PER_PATCH * parts, 128))
    length = run.timeline.window_seconds
    traces = [
        Trace(name, model.rate, values.round(1))
        for name, values in zip(model.channels, window.T.astype(float), strict=True)
    ]
    page = Page(run.timeline.times[row] - seconds(length), length, "As recorded", traces, [])
    return Patches(page, surrogate.weights.reshape(-1, SLICES), surrogate)
