"""How slow work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Receives the finished share of the work, from 0 to 1. It may raise to stop the work."""


def silent(share: float) -> None:
    """Report nothing."""
