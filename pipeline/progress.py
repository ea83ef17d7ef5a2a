"""How slow work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Receives the finished share of the work, from 0 to 1. It may raise to stop the work."""


def silent(share: float) -> None:
    """Report nothing."""


def between(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that makes up this part of the whole."""
    return lambda share: progress(start + share * (end - start))


def within(progress: Progress, done: int, total: int) -> Progress:
    """The progress of the next of `total` equal steps."""
    return between(progress, done / total, (done + 1) / total)


def in_words(seconds_left: float) -> str:
    if seconds_left < 90:
        return f"about {max(5 * round(seconds_left / 5), 5)} s left"
    return (
        f"about {seconds_left / 60:.0f} min left" if seconds_left < 5400 else f"about {seconds_left / 3600:.1f} h left"
    )
