"""Slow work reports how far it has come through a `Progress` function."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""A function that receives the finished share of the work, from 0 to 1. It may raise to stop the work."""


def silent(share: float) -> None:
    """Report nothing."""


def between(progress: Progress, start: float, end: float) -> Progress:
    """Return the `Progress` of a step that takes the whole work from the share `start` to the share `end`."""
    return lambda share: progress(start + share * (end - start))


def within(progress: Progress, done: int, total: int) -> Progress:
    """Return the `Progress` of the next step, when `done` of `total` equal steps are finished."""
    return between(progress, done / total, (done + 1) / total)


def in_words(seconds_left: float) -> str:
    """Return a rounded estimate such as “about 3 min left”, in the unit that suits it."""
    if seconds_left < 90:
        to_five_seconds = 5 * round(seconds_left / 5)
        return f"about {max(to_five_seconds, 5)} s left"
    if seconds_left < 90 * 60:
        return f"about {seconds_left / 60:.0f} min left"
    return f"about {seconds_left / 3600:.1f} h left"
