"""Figures of all the segments: where the calls went, and how the classes lie among the features."""

from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri
from scipy.stats import rankdata

from explanations import palette
from explanations.figures import new_figure, wrapped
from explanations.inputs import evenly, label_of
from pipeline.errors import InputError
from pipeline.predictors.protocol import Floats
from pipeline.segments.data import Rows
from pipeline.segments.preparation import distinct
from pipeline.segments.run import SegmentRun, confusion_counts

DOTS = 1500
FEATURES_DRAWN = 14


def _styles(classes: list[str]) -> list[dict[str, Any]]:
    """A colour and a marker for each class."""
    others = zip(cycle(palette.CLASSES), cycle("o^sDvP"))
    known = {"seizure": palette.SEIZURE, "pre-seizure": palette.PREICTAL}
    known |= dict.fromkeys(("normal", "no seizure"), palette.INTERICTAL)
    return [
        {"color": known.get(name, colour), "marker": marker}
        for name, (colour, marker) in zip(classes, others, strict=False)
    ]


def _legend(figure: Figure, handles: list, classes: list[str]) -> None:
    figure.legend(handles, [wrapped(name, 24) for name in classes], loc="outside right upper")


def _grid(axes: Axes, values: Floats, across: list[str], down: list[str], **style: Any) -> Any:
    axes.set_xticks(range(len(across)), across, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(down)), down)
    return axes.imshow(values, aspect="auto", **style)


@dataclass(frozen=True, eq=False)
class Confusion:
    classes: list[str]
    counts: Rows
    """One row a true class, and one column a called one."""
    note: str

    def draw(self) -> Figure:
        shares, names = (
            self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1),
            [wrapped(c, 26) for c in self.classes],
        )
        figure = new_figure(7, 3 + 0.35 * len(names))
        axes = figure.subplots()
        _grid(axes, shares, names, names, cmap=palette.POWER_MAP, vmin=0, vmax=1.2)
        for (down, across), count in np.ndenumerate(self.counts):
            colour = "white" if shares[down, across] > 0.55 else palette.INK
            axes.text(
                across, down, f"{count:,}", ha="center", va="center", color=colour, size=min(12, 130 / len(names))
            )
        axes.set(xlabel="The model's call", ylabel="The label")
        axes.set_title(
            f"{np.trace(self.counts) / self.counts.sum():.1%} of segments were called right", loc="left", fontsize=11
        )
        return figure


def confusion(run: SegmentRun) -> Confusion:
    counts = confusion_counts(run.labels, run.probabilities.argmax(axis=1), len(run.classes))
    return Confusion(run.classes, counts, run.split_note)


def _ranked(run: SegmentRun) -> tuple[list[str], Floats, Rows]:
    """A sample's features as normal scores of their ranks, so that no artefact or unit rules, and its labels."""
    labels = run.segments.target(run.settings.task)[1]
    rows = evenly(labels, DOTS)
    ranks = rankdata(run.segments.features[rows], axis=0, nan_policy="omit")
    scores = np.nan_to_num(ndtri(ranks / ((~np.isnan(ranks)).sum(axis=0) + 1)))
    varied = np.flatnonzero(scores.std(axis=0) > 1e-9)
    if len(varied) < 2 or len(rows) < 5:
        raise InputError("This figure needs five segments, and two features that vary.")
    return [run.segments.columns[n] for n in varied], scores[:, varied], labels[rows]


@dataclass(frozen=True, eq=False)
class Embedding:
    classes: list[str]
    labels: Rows
    points: Floats
    axes: list[str]
    note: str = f"Up to {DOTS:,} segments, with features as normal scores. This describes the data, not the model."

    def draw(self) -> Figure:
        figure = new_figure(10, 5.2)
        axes = figure.subplots()
        styles = enumerate(_styles(self.classes))
        dots = [
            axes.plot(*self.points[self.labels == n].T, ls="", ms=4, mew=0, alpha=0.7, rasterized=True, **style)[0]
            for n, style in styles
        ]
        axes.set(xlabel=self.axes[0], ylabel=self.axes[1])
        _legend(figure, dots, self.classes)
        return figure


def pca(run: SegmentRun) -> Embedding:
    from sklearn.decomposition import PCA

    _, scores, labels = _ranked(run)
    found = PCA(2, random_state=0).fit(scores)
    names = [
        f"Component {n + 1} ({share:.0%} of the variance)" for n, share in enumerate(found.explained_variance_ratio_)
    ]
    return Embedding(run.classes, labels, found.transform(scores), names)


def tsne(run: SegmentRun) -> Embedding:
    from sklearn.manifold import TSNE

    _, scores, labels = _ranked(run)
    points = TSNE(perplexity=min(30, (len(scores) - 1) / 3), max_iter=500, random_state=0).fit_transform(scores)
    return Embedding(run.classes, labels, points, ["t-SNE 1 (no unit)", "t-SNE 2 (no unit)"])


def _telling(run: SegmentRun) -> tuple[list[str], Floats, Floats]:
    """The features on which the classes differ most, their scores, and each class's mean of those."""
    columns, scores, labels = _ranked(run)
    means = np.array([scores[labels == n].mean(axis=0) for n in range(len(run.classes))])
    top = distinct(scores, means.var(axis=0), FEATURES_DRAWN)
    return [columns[n] for n in top], scores[:, top], means[:, top]


@dataclass(frozen=True, eq=False)
class Correlation:
    columns: list[str]
    values: Floats

    def draw(self) -> Figure:
        figure, names = new_figure(10, 6.8), [label_of(column)[:44] for column in self.columns]
        axes = figure.subplots()
        image = _grid(axes, self.values, names, names, cmap=palette.CORRELATION_MAP, vmin=-1, vmax=1)
        figure.colorbar(image, label="Correlation of normal scores")
        return figure


def correlation(run: SegmentRun) -> Correlation:
    columns, scores, _ = _telling(run)
    return Correlation(columns, np.atleast_2d(np.corrcoef(scores.T)))


@dataclass(frozen=True, eq=False)
class Profiles:
    classes: list[str]
    columns: list[str]
    means: Floats

    def draw(self) -> Figure:
        figure, places = new_figure(10, 1.4 + 0.3 * len(self.columns)), range(len(self.columns))
        axes = figure.subplots()
        lines = [
            axes.plot(own, places, lw=1, **style)[0]
            for own, style in zip(self.means, _styles(self.classes), strict=True)
        ]
        axes.set_yticks(places, [label_of(column)[:44] for column in self.columns])
        axes.invert_yaxis()
        axes.axvline(0, color=palette.MUTED, linewidth=0.8)
        axes.grid(axis="y")
        axes.set_xlabel("The class's mean (normal score; 0 is the median of all)")
        _legend(figure, lines, self.classes)
        return figure


def profiles(run: SegmentRun) -> Profiles:
    columns, _, means = _telling(run)
    return Profiles(run.classes, columns, means)
