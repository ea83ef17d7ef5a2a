"""These functions put the rows of a patient's tables in time order, and refuse times that cannot be right."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Times
from pipeline.tables import Table
from pipeline.timeline import Span


def time_order(table: Table, key: str, times: Times, if_repeated: str) -> NDArray[np.intp]:
    """Return the positions of a table's rows in time order, and refuse a time that appears twice.

    Args:
        table: The table.
        key: The column that `times` were read from.
        times: One time for each row.
        if_repeated: What the message says about a repeated time, such as “is listed twice.”
    """
    order = np.argsort(times, kind="stable")
    repeats = np.flatnonzero(np.diff(times[order]) == np.timedelta64(0))
    if repeats.size:
        second_appearance = int(order[repeats[0] + 1])
        raise table.error(second_appearance, key, if_repeated)
    return order


def read_spans(table: Table, ends: Times, labels: Sequence[str | None]) -> tuple[Span, ...]:
    """Return a table's rows as spans, in time order.

    Args:
        table: A table with a `start` column.
        ends: Each row's end. A row with NaT is a moment, which ends when it starts.
        labels: Each row's label. A row with None is left out.
    """
    starts = table.times("start")
    table.refuse(ends < starts, "end", "is before the start. Correct one of them.")
    ends = np.where(np.isnat(ends), starts, ends)
    spans = []
    for row in np.argsort(starts, kind="stable"):
        label = labels[row]
        if label is not None:
            spans.append(Span(starts[row], ends[row], label))
    return tuple(spans)
