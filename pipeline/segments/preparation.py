"""This module fills, scales, selects and resamples what a classifier sees. All of it is fitted on training rows."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import chi2
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from pipeline.errors import InputError, extra
from pipeline.segments.data import Rows, Values
from pipeline.segments.settings import SegmentSettings

SELECTED = 23
"""The forest keeps this many features, of which no two correlate by more than `MOST_CORRELATION`."""
MOST_CORRELATION = 0.95
SELECTION_ROWS = 20_000
MEDIAN_ROWS = 100_000
SMOTE_NEIGHBOURS = 5
UMAP_DIMENSIONS = 3
_SCALERS = {"robust": RobustScaler, "standard": StandardScaler, "minmax": MinMaxScaler}


@dataclass(frozen=True, eq=False)
class Preparation:
    """A preparation turns a problem's rows into those that its estimator reads.

    Attributes:
        median: The training median of each column, which stands in for a missing value.
        scaler: A fitted scikit-learn scaler, or None to leave the values as they are.
        kept: The positions of the selected columns.
        mixer: A fitted PCA or `UmapFft`. Without one, each output is one of the `kept` columns.
    """

    median: Values
    scaler: Any
    kept: Rows
    mixer: Any = None

    def fill_missing(self, values: Values) -> Values:
        """Put the training median where a value is missing."""
        return np.where(np.isnan(values), self.median, values)

    def __call__(self, values: Values) -> Values:
        values = self.fill_missing(values)
        if self.scaler:
            values = self.scaler.transform(values)
        values = values[:, self.kept]
        if self.mixer:
            values = self.mixer.transform(values)
        return np.ascontiguousarray(values, dtype=np.float32)


class UmapFft:
    """This mixer extends each row by its UMAP embedding, and by the magnitudes of its Fourier transform."""

    def __init__(self, scaled: Values, seed: int) -> None:
        with warnings.catch_warnings(action="ignore"):
            umap = extra("umap", "UMAP", "segments").UMAP
            self._umap = umap(n_components=UMAP_DIMENSIONS, random_state=seed).fit(scaled)

    def transform(self, scaled: Values) -> Values:
        with warnings.catch_warnings(action="ignore"):
            return np.hstack([scaled, self._umap.transform(scaled), np.abs(np.fft.rfft(scaled))])


def prepare(values: Values, labels: Rows, settings: SegmentSettings) -> Preparation:
    """Fit the settings' scaling and selection on training rows, of the shape (rows, columns), and their labels."""
    spacing = math.ceil(len(values) / MEDIAN_ROWS)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # A column may be missing altogether.
        median = np.nan_to_num(np.nanmedian(values[::spacing], axis=0))
    all_columns = np.arange(values.shape[1])
    filled = Preparation(median, None, all_columns).fill_missing(values)
    if (filled == filled[0]).all():
        raise InputError("Every feature is constant or missing in the training segments. Check the columns.")

    scaler = None
    scaled = filled
    if settings.scaling != "none":
        scaler = _SCALERS[settings.scaling]().fit(filled)
        scaled = scaler.transform(filled)

    count = max(round(len(all_columns) * settings.keep / 100), 1)
    kept = all_columns
    mixer = None
    if settings.selection == "forest":
        kept = _best_by_forest(scaled, labels, settings.seed)
    elif settings.selection == "chi2":
        kept = _best_by_chi2(filled, labels, count)
    elif settings.selection == "pca":
        mixer = PCA(min(count, len(scaled)), random_state=settings.seed).fit(scaled)
    elif settings.selection == "umap-fft":
        mixer = UmapFft(scaled, settings.seed)
    return Preparation(median, scaler, kept, mixer)


def _best_by_forest(values: Values, labels: Rows, seed: int) -> Rows:
    """Return the sorted positions of the distinct columns that a random forest finds most important."""
    rows = np.random.default_rng(seed).permutation(len(values))[:SELECTION_ROWS]
    sample = values[rows]
    forest = RandomForestClassifier(50, max_depth=10, max_samples=(len(rows) + 1) // 2, random_state=seed, n_jobs=-1)
    importance = forest.fit(sample, labels[rows]).feature_importances_
    return np.sort(distinct(sample, importance, SELECTED))


def _best_by_chi2(values: Values, labels: Rows, count: int) -> Rows:
    """Return the sorted positions of the `count` columns with the highest χ² statistic."""
    statistics, _ = chi2(MinMaxScaler().fit_transform(values), labels)  # It takes no negative values.
    return np.sort(np.argsort(-np.nan_to_num(statistics), kind="stable")[:count])


def distinct(values: NDArray[np.floating], merit: NDArray[np.floating], count: int) -> list[int]:
    """Return up to `count` columns, from the highest `merit` down, without any that nearly repeats a better one."""
    centred = values - values.mean(axis=0, dtype=np.float64)
    unit_columns = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-30)
    kept: list[int] = []
    for column in np.argsort(-merit, kind="stable").tolist():
        if len(kept) >= count:
            break
        correlations = unit_columns[:, column] @ unit_columns[:, kept]
        if (np.abs(correlations) <= MOST_CORRELATION).all():
            kept.append(column)
    return kept


def resample(values: Values, labels: Rows, settings: SegmentSettings) -> tuple[Values, Rows]:
    """Make the classes of some training rows equal in size, if the settings' `sampling` says so.

    Returns:
        The new rows, and for each the position of the row that it came from. A row that SMOTE made counts as coming
        from the nearest real row of its class.
    """
    positions = np.arange(len(labels))
    if settings.sampling == "none":
        return values, positions
    imblearn = extra("imblearn", "Resampling", "segments")
    if settings.sampling == "smote":
        return _smote(imblearn, values, labels, settings.seed)
    if settings.sampling == "under":
        sampler = imblearn.under_sampling.RandomUnderSampler(random_state=settings.seed)
    else:
        sampler = imblearn.over_sampling.RandomOverSampler(random_state=settings.seed)
    drawn, _ = sampler.fit_resample(positions[:, None], labels)
    origins = np.sort(drawn[:, 0])
    return values[origins], origins


def _smote(imblearn: Any, values: Values, labels: Rows, seed: int) -> tuple[Values, Rows]:
    """Add rows between the neighbours of each smaller class. Return all rows and their origins, sorted by origin."""
    smallest_class = np.bincount(labels).min()
    if smallest_class < 2:
        raise InputError("SMOTE needs two training segments of each class. Use over-sampling instead.")
    smote = imblearn.over_sampling.SMOTE(k_neighbors=min(SMOTE_NEIGHBOURS, smallest_class - 1), random_state=seed)
    all_values, all_labels = smote.fit_resample(values, labels)  # The real rows come first.
    origins = np.arange(len(all_labels))
    is_made = origins >= len(labels)
    for label in np.unique(all_labels[is_made]):
        made = np.flatnonzero(is_made & (all_labels == label))
        real = np.flatnonzero(labels == label)
        origins[made] = real[pairwise_distances_argmin(all_values[made], all_values[real])]
    order = np.argsort(origins, kind="stable")
    return all_values[order], origins[order]
