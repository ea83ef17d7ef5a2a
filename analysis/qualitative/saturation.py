"""This module measures code saturation as Guest, Namey and Chen (2020) do, and how much the interviews' order matters.

The first few interviews are the base. Saturation is reached when a run of further interviews adds few new codes,
compared with the number of codes in the base.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from explanations.drawing import palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ORDERS = 200
"""The number of random orders of the interviews that are tried."""
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Saturation:
    """When new interviews stopped bringing new codes."""

    new: list[int]
    """The number of codes that first came up in each interview."""
    base_codes: int
    """The number of codes in the base."""
    new_in_runs: list[int]
    """The number of new codes in each run. The first run follows the base, and each next starts one interview later."""
    run: int
    """The number of interviews in a run."""
    reached: int | None
    """After this many interviews, the next run added no more than the threshold."""
    reached_in_other_orders: float
    """The share of the random orders that reach saturation."""
    other_orders: list[int] | None
    """The 5th, 50th and 95th percentile of `reached`, over the random orders that reach it."""
    band: list[list[float]]
    """The 5th and 95th percentile of the running count of codes, over random orders."""

    @property
    def report(self) -> str:
        """The result in the authors' notation, where "6+2" is six interviews and a run of two that added little."""
        if not self.new_in_runs:
            return "too few interviews"
        if self.reached is None:
            return "not reached"
        return f"{self.reached}+{self.run}"

    def draw(self) -> "Figure":
        from matplotlib.ticker import MaxNLocator

        from explanations.drawing.figures import new_figure

        figure = new_figure(10, 3.4)
        axes = figure.subplots()
        interviews = np.arange(1, len(self.new) + 1)
        bar_edges = np.arange(len(self.new) + 1) + 0.5
        low, high = self.band
        axes.fill_between(interviews, low, high, color=palette.GAP, label="In 90% of random orders")
        axes.stairs(self.new, bar_edges, fill=True, color=palette.INTERICTAL, label="New codes")
        axes.plot(interviews, np.cumsum(self.new), ".-", color=palette.INK, label="All codes so far")
        axes.set(xlabel="Interview, in the order they were added", ylabel="Codes")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))
        figure.legend(loc="outside upper center", ncols=3)
        return figure


def assess(present: NDArray[np.bool_], base: int = 4, run: int = 2, threshold: float = 0.05) -> Saturation:
    """Find when saturation is reached, in the interviews' real order and in random ones.

    Args:
        present: Whether each interview has each code, with shape (interviews, codes). There must be an interview.
        base: The number of interviews in the base.
        run: The number of interviews in a run.
        threshold: The most new codes that a run may add, as a share of the base's codes.
    """
    interviews = len(present)
    real_order = np.arange(interviews)
    random_orders = np.random.default_rng(0).permuted(np.tile(real_order, (ORDERS, 1)), axis=1)
    # From here on, each array has one row for each order, and the first row is for the real one.
    codes_so_far = _running_code_counts(present, np.vstack([real_order, random_orders]))
    base_codes = codes_so_far[:, min(base, interviews) - 1]
    before_runs = codes_so_far[:, base - 1 : max(interviews - run, 0)]
    after_runs = codes_so_far[:, base - 1 + run :]
    new_in_runs = after_runs - before_runs
    adds_little = new_in_runs <= threshold * base_codes[:, None] + _ROUNDING
    saturated = adds_little & (base_codes[:, None] > 0)

    reached = [base + int(runs.argmax()) if runs.any() else None for runs in saturated]
    reached_at_random = [count for count in reached[1:] if count is not None]
    percentiles = None
    if reached_at_random:
        percentiles = np.quantile(reached_at_random, [0.05, 0.5, 0.95], method="nearest").tolist()
    return Saturation(
        new=np.diff(codes_so_far[0], prepend=0).tolist(),
        base_codes=int(base_codes[0]),
        new_in_runs=new_in_runs[0].tolist(),
        run=run,
        reached=reached[0],
        reached_in_other_orders=len(reached_at_random) / ORDERS,
        other_orders=percentiles,
        band=np.quantile(codes_so_far[1:], [0.05, 0.95], axis=0).tolist(),
    )


def _running_code_counts(present: NDArray[np.bool_], orders: NDArray[np.int_]) -> NDArray[np.int_]:
    """Count the different codes up to each interview of each order. Codes are packed eight to a byte, for speed."""
    packed = np.packbits(present, axis=1)
    seen_so_far = np.bitwise_or.accumulate(packed[orders], axis=1)
    return np.bitwise_count(seen_so_far).sum(axis=2, dtype=int)
