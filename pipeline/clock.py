"""Times in this project are wall-clock times in microseconds, without a time zone."""

from datetime import datetime

import numpy as np
from numpy.typing import NDArray

Time = np.datetime64
Times = NDArray[np.datetime64]
TIME_DTYPE = np.dtype("datetime64[us]")


def to_time(value: str | datetime | Time) -> Time:
    return np.datetime64(value).astype(TIME_DTYPE)


def seconds(count: float) -> np.timedelta64:
    return np.timedelta64(round(count * 1_000_000), "us")


def minutes(count: float) -> np.timedelta64:
    return seconds(count * 60)


def seconds_between(earlier: Time, later: Time) -> float:
    return float((later - earlier) / seconds(1))


def iso(time: Time) -> str:
    """Format a time in ISO 8601, with a fraction of a second only where there is one."""
    return str(to_time(time)).removesuffix(".000000")


def plain(time: Time) -> str:
    """Format a time as messages and pages show it: `2000-01-10 07:08:33`."""
    return iso(time)[:19].replace("T", " ")


def between(times: Times, start: Time, end: Time) -> slice:
    """Return the positions of the sorted `times` that lie in [start, end]."""
    return slice(int(np.searchsorted(times, start)), int(np.searchsorted(times, end, "right")))


def after(times: Times, start: Time, end: Time) -> slice:
    """Return the positions of the sorted `times` that lie in (start, end]."""
    return slice(int(np.searchsorted(times, start, "right")), int(np.searchsorted(times, end, "right")))
