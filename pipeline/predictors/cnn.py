"""An ensemble of networks on raw windows, each stopped early on a training seizure of its own."""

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
from pipeline.predictors.search import averaged, balanced_sample, best_of, both_classes, window_score
from pipeline.progress import Progress, between, within
from pipeline.summaries import counted, summary

if TYPE_CHECKING:
    from pipeline.patient import Patient

MEMBERS = 3
BATCH = 64
CLIP = 20
"""In typical amplitudes, so that one artefact cannot wreck a step."""
Windows = NDArray[np.float32]
"""Of the shape (windows, samples, channels), filtered, in µV."""
Reader = Callable[[NDArray[np.intp]], Windows]


@dataclass(frozen=True, eq=False)
class NetworkModel:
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
        return np.asarray((windows / self.amplitudes.astype(np.float32)).clip(-CLIP, CLIP))

    def margins(self, windows: Windows) -> Floats:
        """The log-odds, with one column a member."""
        batches = (self.scaled(windows[first : first + BATCH]) for first in range(0, len(windows), BATCH))
        return np.vstack([np.column_stack([_predict(each, batch) for each in self.networks]) for batch in batches])

    def score(self, windows: Windows) -> Floats:
        """The middle member's log-odds, which is above 0 exactly when the majority's is."""
        return np.asarray(np.median(self.margins(windows), axis=1))

    def votes(self, patient: "Patient", rows: slice, progress: Progress) -> NDArray[np.bool_]:
        wanted, votes = range(len(patient.timeline.times))[rows], list[NDArray[np.bool_]]()
        for windows in patient.eeg().windows(wanted, self.channels, self.rate):
            votes.append((self.margins(windows) > 0) & windows.any(axis=(1, 2), keepdims=True).reshape(-1, 1))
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
    # Every batch has the same size, so that a window's score does not depend on how many came with it.
    full = np.concatenate([batch, np.zeros((BATCH - len(batch), *batch.shape[1:]), np.float32)])
    return np.asarray(network.predict_on_batch(full), dtype=np.float64)[: len(batch)]


def fit(data: TrainingData, progress: Progress) -> Fit:
    """The channels are those of the columns. The preictal period is the logistic search's unless `own_sop`."""
    data.patient.eeg(verify=True)
    networks.load_keras()
    sops = list(data.phases)
    if len(sops) > 1 and not data.settings.own_sop:
        sops = [logistic.fit(data, between(progress, 0, 0.05)).chosen.sop_minutes]
    fitted = [_ensemble(data, sop, within(between(progress, 0.05, 1), n, len(sops))) for n, sop in enumerate(sops)]
    trials = averaged(
        Trial(sop, None, score) for sop, (_, scores) in zip(sops, fitted, strict=True) for score in scores
    )
    chosen = best_of(trials)
    return Fit(fitted[sops.index(chosen.sop_minutes)][0], chosen, trials if len(sops) > 1 else ())


def _ensemble(data: TrainingData, sop: float, progress: Progress) -> tuple[NetworkModel, list[float]]:
    """Also returns each member's score on a balanced sample of its held-out stretch."""
    settings, phase, eeg = data.settings, data.phases[sop], data.patient.eeg()
    samples = []
    for number in range(MEMBERS):
        held = np.zeros(len(phase), dtype=bool)
        held[data.stretches[number % len(data.stretches)]] = True
        own, checked = (np.where(side, phase, Phase.EXCLUDED) for side in (~held, held))
        both_classes(own[own != Phase.EXCLUDED], sop)
        mixed = {Phase.PREICTAL, Phase.INTERICTAL} <= set(checked.tolist())
        checks = balanced_sample(checked, settings.seed, number) if mixed else np.flatnonzero(checked != Phase.EXCLUDED)
        samples.append((balanced_sample(own, settings.seed, number), checks))
    channels = tuple(dict.fromkeys(Column.parse(name).channel for name in data.columns))
    rate = max(eeg.extraction.rates[channel] for channel in channels)
    rows = np.unique(np.concatenate([part for pair in samples for part in pair]))
    stream = eeg.windows(range(rows[0], rows[-1] + 1), channels, rate)
    with _spooled(stream, rows, between(progress, 0, 0.3)) as read:
        spread = read(rows[:: -(-len(rows) // 300)]).std(axis=1)
        amplitudes = np.array([np.median(each[each > 0]) if each.any() else 1 for each in spread.T], dtype=np.float64)
        members: list[Any] = []
        model, scores = NetworkModel(channels, rate, amplitudes, members), []
        for number, (own_rows, checks) in enumerate(samples):
            shape, seed = read(rows[:1]).shape[1:], settings.seed * MEMBERS + number
            members.append(networks.build(settings.architecture, shape[0], shape[1], rate, seed))
            step = within(between(progress, 0.3, 1), number, MEMBERS)
            margins = _train(members[-1], lambda r: model.scaled(read(r)), phase, own_rows, checks, data, seed, step)
            scores.append(float(window_score(margins > 0, phase[checks])))
    return model, scores


@contextmanager
def _spooled(stream: Iterator[Windows], rows: NDArray[np.intp], progress: Progress) -> Iterator[Reader]:
    """Keep `rows` of a stream that begins with the first of them in a nameless file, to read in any order."""
    with tempfile.TemporaryFile() as file:
        first = rows[0]
        for windows in stream:
            file.write(windows[rows[(first <= rows) & (rows < first + len(windows))] - first].tobytes())
            first += len(windows)
            progress((first - rows[0]) / (rows[-1] + 1 - rows[0]))

        def read(wanted: NDArray[np.intp]) -> Windows:
            batch = np.empty((len(wanted), *windows.shape[1:]), dtype=np.float32)
            for window, position in zip(batch, np.searchsorted(rows, wanted).tolist(), strict=True):
                file.seek(position * window.nbytes)
                file.readinto(window.data)
            return batch

        yield read


def _train(
    network: Any,
    read: Reader,
    phase: NDArray[np.int8],
    rows: NDArray[np.intp],
    checks: NDArray[np.intp],
    data: TrainingData,
    seed: int,
    progress: Progress,
) -> Floats:
    """Leave the network at its best epoch, and return its log-odds on the `checks` then."""
    rng, epochs = np.random.default_rng(seed), data.settings.epochs
    signs, steps = np.where(phase[checks] == Phase.PREICTAL, 1, -1), max(len(rows) // BATCH, 1)
    best, best_epoch = (np.inf, network.get_weights(), np.zeros(len(checks))), 0
    for epoch in range(epochs):
        for step, batch in enumerate(rng.permutation(rows)[: steps * BATCH].reshape(steps, -1)):
            network.train_on_batch(read(batch), (phase[batch] == Phase.PREICTAL).astype(np.float32))
            progress((epoch + step / steps) / epochs)
        networks.settle(network, map(read, np.array_split(rng.permutation(rows)[: 6 * BATCH], min(6, steps))))
        margins = np.concatenate([_predict(network, read(checks[n : n + BATCH])) for n in range(0, len(checks), BATCH)])
        loss = np.logaddexp(0, -signs * margins).mean()
        if loss < best[0] - 1e-3:
            best, best_epoch = (loss, network.get_weights(), margins), epoch
        elif epoch - best_epoch >= networks.PATIENCE[data.settings.architecture]:
            break
    network.set_weights(best[1])
    return best[2]
