"""What happens to the columns before a model sees them. All of it is fitted on training rows."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from pipeline.errors import InputError, extra
from pipeline.segments.data import Rows, Values
from pipeline.segments.settings import SegmentSettings

SELECTED = 23
MOST_CORRELATION = 0.95
SELECTION_ROWS = 20_000
UMAP_DIMENSIONS = 3
_SCALERS = {"robust": RobustScaler, "standard": StandardScaler, "minmax": MinMaxScaler}


@dataclass(frozen=True, eq=False)
class Preparation:
    median: Values
    scaler: Any
    kept: Rows
    mixer: Any = None
    """PCA, or UMAP and FFT. Without one, each output is one of the `kept` columns."""

    def fill(self, values: Values) -> Values:
        return np.where(np.isnan(values), self.median, values)

    def __call__(self, values: Values) -> Values:
        filled = self.fill(values)
        chosen = (self.scaler.transform(filled) if self.scaler else filled)[:, self.kept]
        return np.ascontiguousarray(self.mixer.transform(chosen) if self.mixer else chosen, dtype=np.float32)


class UmapFft:
    """The scaled columns, their UMAP embedding, and the magnitudes of the Fourier transform along each row."""

    def __init__(self, scaled: Values, seed: int) -> None:
        with warnings.catch_warnings(action="ignore"):
            umap = extra("umap", "UMAP", "segments").UMAP
            self._umap = umap(n_components=UMAP_DIMENSIONS, random_state=seed).fit(scaled)

    def transform(self, scaled: Values) -> Values:
        with warnings.catch_warnings(action="ignore"):
            return np.hstack([scaled, self._umap.transform(scaled), np.abs(np.fft.rfft(scaled))])


def prepare(values: Values, labels: Rows, settings: SegmentSettings) -> Preparation:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Of a column that is all missing.
        median = np.nan_to_num(np.nanmedian(values[:: -(-len(values) // 100_000)], axis=0))
    everything = np.arange(values.shape[1])
    filled = Preparation(median, None, everything).fill(values)
    if (filled == filled[0]).all():
        raise InputError("Every feature is constant or missing in the training segments. Check the columns.")
    scaler = None if settings.scaling == "none" else _SCALERS[settings.scaling]().fit(filled)
    scaled, count = scaler.transform(filled) if scaler else filled, max(round(len(everything) * settings.keep / 100), 1)
    kept, mixer = everything, None
    if settings.selection == "forest":
        kept = by_forest(scaled, labels, settings.seed)
    elif settings.selection == "chi2":
        from sklearn.feature_selection import chi2

        scores = np.nan_to_num(chi2(MinMaxScaler().fit_transform(filled), labels)[0])  # It takes no negative values.
        kept = np.sort(np.argsort(-scores, kind="stable")[:count])
    elif settings.selection == "pca":
        from sklearn.decomposition import PCA

        mixer = PCA(min(count, len(scaled)), random_state=settings.seed).fit(scaled)
    elif settings.selection == "umap-fft":
        mixer = UmapFft(scaled, settings.seed)
    return Preparation(median, scaler, kept, mixer)


def by_forest(values: Values, labels: Rows, seed: int) -> Rows:
    from sklearn.ensemble import RandomForestClassifier

    rows = np.random.default_rng(seed).permutation(len(values))[:SELECTION_ROWS]
    values, forest = (
        values[rows],
        RandomForestClassifier(50, max_depth=10, max_samples=(len(rows) + 1) // 2, random_state=seed, n_jobs=-1),
    )
    importance = forest.fit(values, labels[rows]).feature_importances_
    return np.sort(distinct(values, importance, SELECTED))


def distinct(values: NDArray[np.floating], merit: NDArray[np.floating], count: int) -> list[int]:
    """The best columns in order, passing over any that nearly repeats a better one."""
    centred = values - values.mean(axis=0, dtype=np.float64)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-30)
    kept: list[int] = []
    for column in np.argsort(-merit, kind="stable").tolist():
        if len(kept) < count and (np.abs(unit[:, column] @ unit[:, kept]) <= MOST_CORRELATION).all():
            kept.append(column)
    return kept


def resample(values: Values, labels: Rows, settings: SegmentSettings) -> tuple[Values, Rows]:
    """The training rows with equal classes, and for each the row that it came from, or the nearest to a made one."""
    rows = np.arange(len(labels))
    if settings.sampling == "none":
        return values, rows
    imblearn = extra("imblearn", "Resampling", "segments")
    if settings.sampling != "smote":
        kinds = {"under": imblearn.under_sampling.RandomUnderSampler, "over": imblearn.over_sampling.RandomOverSampler}
        rows = np.sort(
            kinds[settings.sampling](random_state=settings.seed).fit_resample(rows[:, None], labels)[0][:, 0]
        )
        return values[rows], rows
    from sklearn.metrics import pairwise_distances_argmin

    if (fewest := np.bincount(labels).min()) < 2:
        raise InputError("SMOTE needs two training segments of each class. Use over-sampling instead.")
    smote = imblearn.over_sampling.SMOTE(k_neighbors=min(5, fewest - 1), random_state=settings.seed)
    values, made = smote.fit_resample(values, labels)
    origins = np.r_[rows, np.empty(len(made) - len(rows), dtype=np.intp)]
    for label in np.unique(made[len(rows) :]):
        new, own = len(rows) + np.flatnonzero(made[len(rows) :] == label), np.flatnonzero(labels == label)
        origins[new] = own[pairwise_distances_argmin(values[new], values[own])]
    order = np.argsort(origins, kind="stable")
    return values[order], origins[order]
