"""LIME for a network: which patches of one window, each a channel over a slice of time, made its call."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from explanations.drawing.figures import push_colour
from explanations.methods import moments
from explanations.methods.deletion import MaskedScorer, Masks
from explanations.methods.inputs import sample
from explanations.methods.surrogates import Surrogate, fit_by_masking
from explanations.moments.eeg import MONTAGES, Page, Trace
from pipeline.clock import seconds
from pipeline.patient import Patient
from pipeline.periods import Phase
from pipeline.predictors.cnn import BATCH, NetworkModel
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

Signals = NDArray[np.float32]
"""EEG in µV, whose last two axes are samples and channels."""

SLICES = 5
"""Each channel of the window is cut into this many patches."""
CANDIDATES = 12
REFERENCES = 3
"""Replacements come from this many quiet windows: those among the candidates that are most like the window."""
SAMPLES_PER_PATCH = 6
FEWEST_SAMPLES = 128
FADE_SECONDS = 0.1
"""Patches fade into each other, since a step in the trace would look like fast activity."""
_FLAT_MICROVOLTS = 1e-3
"""This is added to amplitudes, so that a flat channel has a logarithm."""
_DARKEST_OPACITY = 0.6


@dataclass(frozen=True, eq=False)
class Patches:
    """The LIME weights of one window's patches, which are painted behind its traces."""

    page: Page
    """The window as the network got it."""
    weights: Floats
    """What each patch adds in log-odds, with the shape (traces, slices of time)."""
    surrogate: Surrogate

    @property
    def note(self) -> str:
        return f"The darkest patch adds {np.abs(self.weights).max():.2f} log-odds. {self.surrogate.in_words('patches')}"

    def draw(self) -> Figure:
        figure = self.page.draw()
        width = self.page.seconds / SLICES
        largest = np.abs(self.weights).max() or 1
        for (trace, time_slice), weight in np.ndenumerate(self.weights):
            figure.axes[0].fill_between(
                [time_slice * width, (time_slice + 1) * width],
                trace - 0.5,
                trace + 0.5,
                color=push_colour(weight),
                alpha=_DARKEST_OPACITY * abs(weight) / largest,
                linewidth=0,
                zorder=0,
            )
        return figure


def explain(run: Run, moment: moments.Moment | None, patient: Patient) -> Patches:
    """Fit LIME to the key window of `moment`, or of the first moment that is proposed.

    A patch is replaced by the same patch of interictal windows that the network also called interictal.
    """
    model = run.model
    assert isinstance(model, NetworkModel)
    row = moments.or_first(run, moment).key_row(run)
    quiet_rows = sample(_quiet_rows(run), CANDIDATES).tolist()
    signals = _read_windows(run, model, patient, [row, *quiet_rows])
    window = signals[0]
    references = _most_alike(window, signals[1:])

    patches = SLICES * len(model.channels)
    samples = max(SAMPLES_PER_PATCH * patches, FEWEST_SAMPLES)
    surrogate = fit_by_masking(_patch_scorer(model, window, references), patches, samples)
    return Patches(_as_page(run, model, row, window), surrogate.weights.reshape(-1, SLICES), surrogate)


def _quiet_rows(run: Run) -> NDArray[np.intp]:
    """Return the interictal windows that were called interictal; failing that, the interictal ones; or else all."""
    assert run.votes is not None
    interictal = run.periods.phase == Phase.INTERICTAL
    for candidates in (interictal & ~run.votes.any(axis=1), interictal):
        if candidates.any():
            return np.flatnonzero(candidates)
    return np.arange(len(interictal))


def _read_windows(run: Run, model: NetworkModel, patient: Patient, rows: list[int]) -> Signals:
    """Read the test windows at `rows` as the network got them."""
    eeg = patient.eeg()
    first_test_row = patient.rows_of(run.timeline).start
    windows = []
    for row in rows:
        patient_row = first_test_row + row
        batch = next(eeg.windows(range(patient_row, patient_row + 1), model.channels, model.rate))
        windows.append(batch[0])
    return np.array(windows)


def _most_alike(window: Signals, candidates: Signals) -> Signals:
    """Return the candidates whose amplitudes are most like the window's, channel by channel.

    That keeps the difference between sleep and waking out of the comparison.
    """
    ratios = (candidates.std(axis=1) + _FLAT_MICROVOLTS) / (window.std(axis=0) + _FLAT_MICROVOLTS)
    distances = np.median(np.abs(np.log(ratios)), axis=1)
    return candidates[distances.argsort()[:REFERENCES]]


def _patch_scorer(model: NetworkModel, window: Signals, references: Signals) -> MaskedScorer:
    """Return a function that scores the window with some patches replaced, averaged over the references."""
    slice_of_sample = np.arange(len(window)) * SLICES // len(window)
    in_slice = np.eye(SLICES, dtype=np.float32)[slice_of_sample]
    fade_samples = max(round(FADE_SECONDS * model.rate), 1)
    # This says how much each sample (in rows) belongs to each slice.
    fades = uniform_filter1d(in_slice, fade_samples, axis=0)

    def score_masked(kept: Masks) -> Floats:
        # The shape becomes (masks, slices, channels).
        masks = kept.reshape(len(kept), -1, SLICES).transpose(0, 2, 1).astype(np.float32)
        scores = []
        for first in range(0, len(masks), BATCH):
            share_kept = fades @ masks[first : first + BATCH]
            by_reference = [model.score(reference + share_kept * (window - reference)) for reference in references]
            scores.append(np.mean(by_reference, axis=0))
        return np.concatenate(scores)

    return score_masked


def _as_page(run: Run, model: NetworkModel, row: int, window: Signals) -> Page:
    channels = zip(model.channels, window.T.astype(float), strict=True)
    traces = [Trace(name, model.rate, values.round(1)) for name, values in channels]
    length = run.timeline.window_seconds
    start = run.timeline.times[row] - seconds(length)
    return Page(start, length, MONTAGES["recorded"], traces, marks=[])
