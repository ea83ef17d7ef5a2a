"""Ratings on a five-point scale, by explanation and group. Each participant counts once for each explanation."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import stats

from analysis.inference import exact_interval
from explanations.drawing import palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure

POINTS = 5
PERMUTATIONS = 9999
EVERYONE = "Everyone"


@dataclass(frozen=True)
class Row:
    kind: str
    group: str
    participants: int
    shares: list[float]
    median: float
    interval: list[float] | None
    """At least 95%, from order statistics. It takes six participants."""
    favourable: int
    """Participants whose median is above the middle."""
    favourable_interval: list[float]
    p_groups: float | None
    """On the row for everyone: whether groups differ, by a permutation test of Kruskal and Wallis's statistic."""


@dataclass(frozen=True)
class Ratings:
    rows: list[Row]
    p_kinds: float | None
    """Whether explanations differ, by permuting each participant's own ranks (Friedman's test)."""

    def draw(self) -> "Figure":
        from matplotlib.ticker import FuncFormatter

        from explanations.drawing.figures import new_figure, wrapped

        figure = new_figure(10, 1.3 + 0.3 * len(self.rows))
        axes = figure.subplots()
        shares = np.array([row.shares for row in self.rows])
        lefts = shares.cumsum(axis=1) - shares - (shares[:, :2].sum(axis=1) + shares[:, 2] / 2)[:, None]
        for point, colour in enumerate(palette.RATINGS):
            label = f"{point + 1}" + {0: " (lowest)", POINTS - 1: " (highest)"}.get(point, "")
            axes.barh(range(len(shares)), shares[:, point], 0.7, lefts[:, point], color=colour, label=label)
        names = [row.kind if row.group == EVERYONE else row.group for row in self.rows]
        axes.set_yticks(
            range(len(shares)), [f"{wrapped(n, 44)} ({r.participants})" for n, r in zip(names, self.rows, strict=True)]
        )
        for text, row in zip(axes.get_yticklabels(), self.rows, strict=True):
            text.set_fontweight("bold" if row.group == EVERYONE else "normal")
        axes.set(xlim=(-1, 1), ylim=(len(shares) - 0.4, -0.6), xlabel="Share of participants")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):.0%}"))
        axes.axvline(0, color=palette.INK, linewidth=0.8)
        figure.legend(loc="outside upper center", ncols=POINTS)
        return figure


def summarise(ratings: Iterable[tuple[str, str, str, int]]) -> Ratings:
    """From each rating's participant, their group, the kind of explanation, and its value from 1 to 5."""
    given: dict[str, dict[tuple[str, str], list[int]]] = defaultdict(lambda: defaultdict(list))
    for participant, group, kind, value in ratings:
        given[kind][group, participant].append(value)
    rows = []
    for kind, people in given.items():
        groups = {name: [v for (own, _), v in people.items() if own == name] for name in sorted({g for g, _ in people})}
        p_value = _between([[float(np.median(values)) for values in group] for group in groups.values()])
        rows.append(_row(kind, EVERYONE, list(people.values()), p_value))
        rows += [_row(kind, name, group, None) for name, group in groups.items() if len(groups) > 1]
    everyone = sorted({person for people in given.values() for person in people})
    medians = [[np.median(people[p]) if p in people else np.nan for people in given.values()] for p in everyone]
    return Ratings(rows, _within(np.array(medians)))


def _row(kind: str, group: str, people: list[list[int]], p_value: float | None) -> Row:
    medians, count = np.sort([np.median(values) for values in people]), len(people)
    shares = np.mean([np.bincount(values, minlength=POINTS + 1)[1:] / len(values) for values in people], axis=0)
    outside = int((stats.binom.cdf(np.arange(count), count, 0.5) <= 0.025).sum())
    interval = [float(medians[outside - 1]), float(medians[-outside])] if outside else None
    above = int((medians > (POINTS + 1) / 2).sum())
    return Row(
        kind,
        group,
        count,
        shares.tolist(),
        float(np.median(medians)),
        interval,
        above,
        exact_interval(above, count),
        p_value,
    )


def _between(groups: list[list[float]]) -> float | None:
    if len(groups) < 2:
        return None
    ranks, sizes = stats.rankdata(np.concatenate(groups)), np.array([len(group) for group in groups])
    shuffled = np.vstack([ranks, np.random.default_rng(0).permuted(np.tile(ranks, (PERMUTATIONS, 1)), axis=1)])
    return _tail((np.add.reduceat(shuffled, sizes.cumsum() - sizes, axis=1) ** 2 / sizes).sum(axis=1))


def _within(medians: np.ndarray) -> float | None:
    """A participant's ranks move only among the explanations that they rated."""
    usable = [row for row in medians if np.count_nonzero(~np.isnan(row)) > 1]
    if len(usable) < 2:
        return None
    sums, rng = np.zeros((PERMUTATIONS + 1, medians.shape[1])), np.random.default_rng(0)
    for row in usable:
        ranks = stats.rankdata(row[~np.isnan(row)])
        ranks -= ranks.mean()
        sums[:, ~np.isnan(row)] += np.vstack([ranks, rng.permuted(np.tile(ranks, (PERMUTATIONS, 1)), axis=1)])
    return _tail((sums**2).sum(axis=1))


def _tail(statistics: np.ndarray) -> float:
    """The first is the observed one."""
    return float((statistics >= statistics[0] - 1e-9).mean())
