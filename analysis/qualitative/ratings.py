"""This module summarises ratings on a five-point scale, by explanation and by group of participants.

Each participant counts once for each explanation, with the median of their ratings of it. The permutation tests are
written here because `scipy.stats.permutation_test` draws its permutations one at a time, and cannot handle participants
who rated only some explanations. The tests check them against it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from analysis.inference import CONFIDENCE, exact_interval
from analysis.qualitative.rating_scale import MIDDLE_POINT, POINTS
from explanations.drawing import palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PERMUTATIONS = 9999
EVERYONE = "Everyone"
_POINT_LABELS = ("1 (lowest)", "2", "3", "4", "5 (highest)")
_TIE = 1e-9

Floats = NDArray[np.float64]


class _Participant(NamedTuple):
    group: str
    name: str


@dataclass(frozen=True)
class Row:
    """How one group, or everyone, rated one kind of explanation."""

    kind: str
    group: str
    participants: int
    shares: list[float]
    """The share of each point of the scale, with every participant weighing the same."""
    median: float
    interval: list[float] | None
    """An interval of at least 95% for the median, from order statistics. It needs six or more participants."""
    favourable: int
    """The number of participants whose median is above the middle of the scale."""
    favourable_interval: list[float]
    """The exact 95% interval of those participants' share."""
    p_groups: float | None
    """On the row for everyone: whether groups differ, by a permutation test of Kruskal and Wallis's statistic."""


@dataclass(frozen=True)
class Ratings:
    """The summary of all ratings in a study."""

    rows: list[Row]
    p_kinds: float | None
    """Whether explanations differ, by permuting each participant's own ranks (Friedman's test)."""

    def draw(self) -> "Figure":
        """Draw one stacked bar for each row, centred on the middle of the scale."""
        from matplotlib.ticker import FuncFormatter

        from explanations.drawing.figures import new_figure, wrapped

        figure = new_figure(10, 1.3 + 0.3 * len(self.rows))
        axes = figure.subplots()
        places = range(len(self.rows))
        shares = np.array([row.shares for row in self.rows])
        middle = MIDDLE_POINT - 1
        left_of_centre = shares[:, :middle].sum(axis=1) + shares[:, middle] / 2
        lefts = shares.cumsum(axis=1) - shares - left_of_centre[:, None]
        for point, colour in enumerate(palette.RATINGS):
            axes.barh(places, shares[:, point], 0.7, lefts[:, point], color=colour, label=_POINT_LABELS[point])

        labels = []
        for row in self.rows:
            name = row.kind if row.group == EVERYONE else row.group
            labels.append(f"{wrapped(name, 44)} ({row.participants})")
        axes.set_yticks(places, labels)
        for text, row in zip(axes.get_yticklabels(), self.rows, strict=True):
            text.set_fontweight("bold" if row.group == EVERYONE else "normal")
        axes.set(xlim=(-1, 1), ylim=(len(self.rows) - 0.4, -0.6), xlabel="Share of participants")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):.0%}"))
        axes.axvline(0, color=palette.INK, linewidth=0.8)
        figure.legend(loc="outside upper center", ncols=POINTS)
        return figure


def summarise(ratings: Iterable[tuple[str, str, str, int]]) -> Ratings:
    """Summarise ratings for everyone and for each group, and test whether groups and explanations differ.

    Args:
        ratings: Each rating's participant, their group, the kind of explanation, and the value from 1 to 5.
    """
    by_kind: dict[str, dict[_Participant, list[int]]] = defaultdict(lambda: defaultdict(list))
    for name, group, kind, value in ratings:
        by_kind[kind][_Participant(group, name)].append(value)
    rows = []
    for kind, by_participant in by_kind.items():
        rows += _rows_for_kind(kind, by_participant)
    return Ratings(rows, p_kinds_differ(_medians_table(by_kind)))


def _rows_for_kind(kind: str, by_participant: Mapping[_Participant, list[int]]) -> list[Row]:
    """Return the row for everyone and, if there is more than one group, a row for each."""
    by_group = defaultdict(list)
    for participant, values in by_participant.items():
        by_group[participant.group].append(values)
    groups = sorted(by_group)
    p_groups = p_groups_differ([_medians(by_group[group]) for group in groups])
    rows = [_row(kind, EVERYONE, list(by_participant.values()), p_groups)]
    if len(groups) > 1:
        rows += [_row(kind, group, by_group[group], None) for group in groups]
    return rows


def _row(kind: str, group: str, ratings_by_participant: list[list[int]], p_groups: float | None) -> Row:
    medians = _medians(ratings_by_participant)
    shares = [np.bincount(values, minlength=POINTS + 1)[1:] / len(values) for values in ratings_by_participant]
    favourable = int((medians > MIDDLE_POINT).sum())
    return Row(
        kind=kind,
        group=group,
        participants=len(medians),
        shares=np.mean(shares, axis=0).tolist(),
        median=float(np.median(medians)),
        interval=_median_interval(medians),
        favourable=favourable,
        favourable_interval=exact_interval(favourable, len(medians)),
        p_groups=p_groups,
    )


def _medians(ratings_by_participant: list[list[int]]) -> Floats:
    return np.array([np.median(values) for values in ratings_by_participant])


def _median_interval(values: Floats) -> list[float] | None:
    low, high = stats.quantile_test(values).confidence_interval(CONFIDENCE)
    return None if np.isnan(low) else [float(low), float(high)]


def _medians_table(by_kind: Mapping[str, Mapping[_Participant, list[int]]]) -> Floats:
    """Return each participant's median rating of each kind, or NaN, with shape (participants, kinds)."""
    participants = sorted({participant for rated in by_kind.values() for participant in rated})
    medians = np.full((len(participants), len(by_kind)), np.nan)
    for column, by_participant in enumerate(by_kind.values()):
        for row, participant in enumerate(participants):
            if participant in by_participant:
                medians[row, column] = np.median(by_participant[participant])
    return medians


def p_groups_differ(groups: list[Floats]) -> float | None:
    """Test whether groups of values differ, by permuting their ranks (Kruskal and Wallis). It needs two groups."""
    if len(groups) < 2:
        return None
    sizes = np.array([len(group) for group in groups])
    ranks = _with_permutations(stats.rankdata(np.concatenate(groups)), np.random.default_rng(0))
    group_starts = sizes.cumsum() - sizes
    rank_sums = np.add.reduceat(ranks, group_starts, axis=1)  # One sum for each group, in each permutation.
    return _permutation_p_value((rank_sums**2 / sizes).sum(axis=1))


def p_kinds_differ(medians: Floats) -> float | None:
    """Test whether explanations differ, by permuting each participant's ranks among those that they rated (Friedman).

    Args:
        medians: Each participant's rating of each explanation, or NaN, with shape (participants, explanations).

    Returns:
        The p-value, or None unless two participants have each rated two explanations.
    """
    comparing = [row for row in medians if np.count_nonzero(~np.isnan(row)) > 1]
    if len(comparing) < 2:
        return None
    rng = np.random.default_rng(0)
    rank_sums = np.zeros((PERMUTATIONS + 1, medians.shape[1]))
    for row in comparing:
        rated = ~np.isnan(row)
        ranks = stats.rankdata(row[rated])
        rank_sums[:, rated] += _with_permutations(ranks - ranks.mean(), rng)
    return _permutation_p_value((rank_sums**2).sum(axis=1))


def _with_permutations(values: Floats, rng: np.random.Generator) -> Floats:
    """Return the values as the first row, and a random permutation of them in each further row."""
    return np.vstack([values, rng.permuted(np.tile(values, (PERMUTATIONS, 1)), axis=1)])


def _permutation_p_value(statistics: Floats) -> float:
    """Return the share of the statistics that are at least as large as the first, which is the observed one."""
    return float((statistics >= statistics[0] - _TIE).mean())
