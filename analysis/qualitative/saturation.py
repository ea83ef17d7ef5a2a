"""Code saturation by the method of Guest, Namey and Chen (2020), and how much the order of interviews decides it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from explanations.drawing import palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ORDERS = 200


@dataclass(frozen=True)
class Saturation:
    new: list[int]
    """Codes that first came up in each interview."""
    base_codes: int
    new_in_runs: list[int]
    run: int
    reached: int | None
    """After this many interviews, the next run added no more than the threshold."""
    reached_in_other_orders: float
    other_orders: list[int] | None
    """The 5th, 50th and 95th percentile of `reached`, over the random orders that reach it."""
    band: list[list[float]]
    """The 5th and 95th percentile of the running count of codes, over random orders."""

    @property
    def report(self) -> str:
        if not self.new_in_runs:
            return "too few interviews"
        return "not reached" if self.reached is None else f"{self.reached}+{self.run}"

    def draw(self) -> "Figure":
        from matplotlib.ticker import MaxNLocator

        from explanations.drawing.figures import new_figure

        figure = new_figure(10, 3.4)
        axes, x = figure.subplots(), np.arange(1, len(self.new) + 1)
        axes.fill_between(x, self.band[0], self.band[1], color=palette.GAP, label="In 90% of random orders")
        axes.stairs(self.new, np.r_[x - 0.5, len(x) + 0.5], fill=True, color=palette.INTERICTAL, label="New codes")
        axes.plot(x, np.cumsum(self.new), ".-", color=palette.INK, label="All codes so far")
        axes.set(xlabel="Interview, in the order they were added", ylabel="Codes")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))
        figure.legend(loc="outside upper center", ncols=3)
        return figure


def assess(present: NDArray[np.bool_], base: int = 4, run: int = 2, threshold: float = 0.05) -> Saturation:
    """`present` has one row for each of at least one interview, in order, and one column a code."""
    count, rng = len(present), np.random.default_rng(0)
    orders = np.vstack([np.arange(count), rng.permuted(np.tile(np.arange(count), (ORDERS, 1)), axis=1)])
    so_far = np.bitwise_count(np.bitwise_or.accumulate(np.packbits(present, axis=1)[orders], axis=1)).sum(
        axis=2, dtype=int
    )
    base_codes = so_far[:, min(base, count) - 1]
    runs = so_far[:, base - 1 + run :] - so_far[:, base - 1 : max(count - run, 0)]
    met = (runs <= threshold * base_codes[:, None] + 1e-9) & (base_codes[:, None] > 0)
    reached = [base + int(row.argmax()) if row.any() else None for row in met]
    others = [each for each in reached[1:] if each is not None]
    return Saturation(
        new=np.diff(so_far[0], prepend=0).tolist(),
        base_codes=int(base_codes[0]),
        new_in_runs=runs[0].tolist(),
        run=run,
        reached=reached[0],
        reached_in_other_orders=len(others) / ORDERS,
        other_orders=np.quantile(others, [0.05, 0.5, 0.95], method="nearest").tolist() if others else None,
        band=np.quantile(so_far[1:], [0.05, 0.95], axis=0).tolist(),
    )
