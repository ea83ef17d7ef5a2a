"""How slow work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Receives the finished share of the work, from 0 to 1. It may raise to stop the work."""


def silent(share: float) -> None:
    """Report nothing."""


def within(progress: Progress, done: int, total: int) -> Progress:
    """The progress of the next of `total` equal steps, as a share of them all."""
    return lambda share: progress((done + share) / total)
