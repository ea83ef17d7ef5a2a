"""This predictor is an ensemble of networks on raw windows, each stopped early on a training seizure of its own."""

import math
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.features.catalogue import Column
from pipeline.periods import Phase
from pipeline.predictors import logistic, networks
from pipeline.predictors.protocol import Fit, Floats, TrainingData, Trial
from pipeline.predictors.search import averaged, balanced_sample, best_of, check_both_classes, window_score
from pipeline.progress import Progress, between, within
from pipeline.settings import Settings
from pipeline.summaries import counted, summary

if TYPE_CHECKING:
    from pipeline.patient import Patient

MEMBERS = 3
BATCH = 64
CLIP = 20
"""Samples are clipped at this many typical amplitudes, so that one artefact cannot wreck a training step."""
_AMPLITUDE_WINDOWS = 300
"""A channel's typical amplitude is measured on at most this many windows."""
_SETTLING_BATCHES = 6
_LEAST_IMPROVEMENT = 1e-3
"""An epoch counts as better only if its held-out loss is lower by this much."""
_SOP_SEARCH_SHARE = 0.05
_READING_SHARE = 0.3
"""These are the shares of the progress that choosing the preictal period and reading the EEG take."""

Windows = NDArray[np.float32]
"""Windows are filtered EEG in µV, of the shape (windows, samples, channels)."""
Reader = Callable[[NDArray[np.intp]], Windows]
"""A reader returns the windows at some rows of the timeline."""


@dataclass(frozen=True, eq=False)
class NetworkModel:
    """A network model is a fitted ensemble of CNNs, which reads windows of `channels` at `rate` Hz."""

    channels: tuple[str, ...]
    rate: float
    amplitudes: Floats
    """Each channel's typical amplitude in the training period, in µV."""
    members: list[Any] | Path
    """The networks, or the folder to load them from when they are first needed."""
    features: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return summary(self, f"{counted(len(self.channels), 'channel')} at {self.rate:g} Hz")

    @cached_property
    def networks(self) -> list[Any]:
        if isinstance(self.members, list):
            return self.members
        load = networks.load_keras().saving.load_model
        return [load(path, compile=False) for path in sorted(self.members.glob("network-*.keras"))]

    def scaled(self, windows: Windows) -> Windows:
        """Return the windows as the networks take them: in each channel's typical amplitudes, and clipped."""
        return np.asarray((windows / self.amplitudes.astype(np.float32)).clip(-CLIP, CLIP))

    def margins(self, windows: Windows) -> Floats:
        """Return each member's log-odds of preictal, in the shape (windows, members)."""
        margins = []
        for first in range(0, len(windows), BATCH):
            batch = self.scaled(windows[first : first + BATCH])
            margins.append(np.column_stack([_predict(network, batch) for network in self.networks]))
        return np.vstack(margins)

    def score(self, windows: Windows) -> Floats:
        """Return each window's median log-odds, which is above 0 exactly when the majority calls it preictal."""
        return np.asarray(np.median(self.margins(windows), axis=1))

    def votes(self, patient: "Patient", rows: slice, progress: Progress) -> NDArray[np.bool_]:
        """Read the patient's EEG in `rows`, and return each member's vote on each window. A flat one is negative."""
        wanted = range(len(patient.timeline.times))[rows]
        votes: list[NDArray[np.bool_]] = []
        for windows in patient.eeg().windows(wanted, self.channels, self.rate):
            has_signal = np.asarray(windows.any(axis=(1, 2)))
            votes.append((self.margins(windows) > 0) & has_signal[:, None])
            progress(sum(map(len, votes)) / len(wanted))
        return np.vstack(votes)

    def save(self, folder: Path) -> dict[str, Any]:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            for number, network in enumerate(self.networks):
                network.save(folder / f"network-{number}.keras")
        return {
            "kind": "networks",
            "channels": self.channels,
            "rate": self.rate,
            "amplitudes": self.amplitudes.tolist(),
        }

    @classmethod
    def open(cls, data: dict[str, Any], folder: Path) -> Self:
        return cls(tuple(data["channels"]), data["rate"], np.array(data["amplitudes"]), folder)


def _predict(network: Any, batch: Windows) -> Floats:
    """Return one network's log-odds for at most `BATCH` scaled windows."""
    # Every batch has the same size, so that a window's score does not depend on how many came with it.
    padding = np.zeros((BATCH - len(batch), *batch.shape[1:]), np.float32)
    log_odds = network.predict_on_batch(np.concatenate([batch, padding]))
    return np.asarray(log_odds, dtype=np.float64)[: len(batch)]


@dataclass(frozen=True, eq=False)
class _Sample:
    """A member trains on some rows of the timeline, and is stopped early on others."""

    training_rows: NDArray[np.intp]
    validation_rows: NDArray[np.intp]


def fit(data: TrainingData, progress: Progress) -> Fit:
    """Train the ensemble on the channels that the data's columns name.

    The preictal period is the one that the logistic model's search chooses. With the setting `own_sop`, an ensemble is
    trained for each period instead, and the one that scores best on its held-out seizures is kept.
    """
    # Missing files and a missing TensorFlow are reported before any work is done.
    data.patient.eeg(verify=True)
    networks.load_keras()

    sops = list(data.phases)
    if len(sops) > 1 and not data.settings.own_sop:
        sops = [logistic.fit(data, between(progress, 0, _SOP_SEARCH_SHARE)).chosen.sop_minutes]
    training_progress = between(progress, _SOP_SEARCH_SHARE, 1)
    models = {}
    member_trials = []
    for done, sop in enumerate(sops):
        models[sop], scores = _ensemble(data, sop, within(training_progress, done, len(sops)))
        member_trials += [Trial(sop, None, score) for score in scores]
    trials = averaged(member_trials)
    chosen = best_of(trials)
    search = trials if len(sops) > 1 else ()
    return Fit(models[chosen.sop_minutes], chosen, search)


def _ensemble(data: TrainingData, sop: float, progress: Progress) -> tuple[NetworkModel, list[float]]:
    """Train the members for one preictal period. Return the model, and each member's score on its validation rows."""
    settings = data.settings
    phase = data.phases[sop]
    eeg = data.patient.eeg()
    samples = [_draw_sample(data, sop, number) for number in range(MEMBERS)]
    channels = tuple(dict.fromkeys(Column.parse(name).channel for name in data.columns))
    rate = max(eeg.extraction.rates[channel] for channel in channels)
    rows = np.unique(np.concatenate([np.r_[sample.training_rows, sample.validation_rows] for sample in samples]))
    blocks = eeg.windows(range(rows[0], rows[-1] + 1), channels, rate)

    with _spooled(blocks, rows, between(progress, 0, _READING_SHARE)) as read:
        members: list[Any] = []
        model = NetworkModel(channels, rate, _typical_amplitudes(read, rows), members)
        window_samples = read(rows[:1]).shape[1]

        def read_scaled(wanted: NDArray[np.intp]) -> Windows:
            return model.scaled(read(wanted))

        scores = []
        for number, sample in enumerate(samples):
            seed = settings.seed * MEMBERS + number
            network = networks.build(settings.architecture, window_samples, len(channels), rate, seed)
            member_progress = within(between(progress, _READING_SHARE, 1), number, MEMBERS)
            margins = _train(network, read_scaled, phase, sample, settings, seed, member_progress)
            members.append(network)
            scores.append(float(window_score(margins > 0, phase[sample.validation_rows])))
    return model, scores


def _draw_sample(data: TrainingData, sop: float, member: int) -> _Sample:
    """Hold out one training seizure's stretch for a member, and draw a balanced sample from it and from the rest."""
    phase = data.phases[sop]
    seed = data.settings.seed
    held_out = np.zeros(len(phase), dtype=bool)
    held_out[data.stretches[member % len(data.stretches)]] = True
    training_phase = np.where(held_out, Phase.EXCLUDED, phase)
    validation_phase = np.where(held_out, phase, Phase.EXCLUDED)
    check_both_classes(training_phase[training_phase != Phase.EXCLUDED], sop)
    if Phase.PREICTAL in validation_phase and Phase.INTERICTAL in validation_phase:
        validation_rows = balanced_sample(validation_phase, seed, member)
    else:
        validation_rows = np.flatnonzero(validation_phase != Phase.EXCLUDED)
    return _Sample(balanced_sample(training_phase, seed, member), validation_rows)


def _typical_amplitudes(read: Reader, rows: NDArray[np.intp]) -> Floats:
    """Return each channel's median standard deviation in µV over its windows that are not flat, or 1 if all are."""
    spacing = math.ceil(len(rows) / _AMPLITUDE_WINDOWS)
    deviations_by_channel = read(rows[::spacing]).std(axis=1).T
    amplitudes = np.ones(len(deviations_by_channel))
    for channel, deviations in enumerate(deviations_by_channel):
        if deviations.any():
            amplitudes[channel] = np.median(deviations[deviations > 0])
    return amplitudes


@contextmanager
def _spooled(blocks: Iterator[Windows], rows: NDArray[np.intp], progress: Progress) -> Iterator[Reader]:
    """Keep the windows at the sorted `rows` in a temporary file, and give a function that reads them in any order.

    `blocks` yields consecutive windows, from the first of those rows on.
    """
    with tempfile.TemporaryFile() as file:
        first_row = rows[0]
        for block in blocks:
            rows_in_block = rows[(first_row <= rows) & (rows < first_row + len(block))]
            file.write(block[rows_in_block - first_row].tobytes())
            first_row += len(block)
            progress((first_row - rows[0]) / (rows[-1] + 1 - rows[0]))
        window_shape = block.shape[1:]

        def read(wanted: NDArray[np.intp]) -> Windows:
            batch = np.empty((len(wanted), *window_shape), dtype=np.float32)
            for window, position in zip(batch, np.searchsorted(rows, wanted).tolist(), strict=True):
                file.seek(position * window.nbytes)
                file.readinto(window.data)
            return batch

        yield read


def _train(
    network: Any,
    read: Reader,
    phase: NDArray[np.int8],
    sample: _Sample,
    settings: Settings,
    seed: int,
    progress: Progress,
) -> Floats:
    """Train a network until its validation loss stops falling. Leave it at its best epoch.

    Returns:
        The network's log-odds on the sample's validation rows, at that epoch.
    """
    rng = np.random.default_rng(seed)
    validation_rows = sample.validation_rows
    validation_batches = [validation_rows[first : first + BATCH] for first in range(0, len(validation_rows), BATCH)]
    signs = np.where(phase[validation_rows] == Phase.PREICTAL, 1, -1)
    steps = max(len(sample.training_rows) // BATCH, 1)

    best_epoch = 0
    best_loss = np.inf
    best_weights = network.get_weights()
    best_margins = np.zeros(len(validation_rows))
    for epoch in range(settings.epochs):
        batches = rng.permutation(sample.training_rows)[: steps * BATCH].reshape(steps, -1)
        for step, batch in enumerate(batches):
            network.train_on_batch(read(batch), (phase[batch] == Phase.PREICTAL).astype(np.float32))
            progress((epoch + step / steps) / settings.epochs)
        settling_rows = rng.permutation(sample.training_rows)[: _SETTLING_BATCHES * BATCH]
        networks.settle(network, map(read, np.array_split(settling_rows, min(_SETTLING_BATCHES, steps))))

        margins = np.concatenate([_predict(network, read(batch)) for batch in validation_batches])
        cross_entropy = np.logaddexp(0, -signs * margins).mean()
        if cross_entropy < best_loss - _LEAST_IMPROVEMENT:
            best_epoch = epoch
            best_loss = cross_entropy
            best_weights = network.get_weights()
            best_margins = margins
        elif epoch - best_epoch >= networks.PATIENCE[settings.architecture]:
            break
    network.set_weights(best_weights)
    return best_margins
