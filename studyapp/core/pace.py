"""This module estimates how long slow work still needs, for commands and jobs alike."""

from pipeline.progress import in_words

_LEAST_SECONDS_SPENT = 2
_LEAST_SHARE_DONE = 0.02


def time_left_at_pace(seconds_spent: float, done: float, remaining: float) -> str:
    """Return the time left in words, or an empty string while it is too early to tell.

    `done` and `remaining` are amounts of work, where one whole job is 1.
    """
    if seconds_spent <= _LEAST_SECONDS_SPENT or done <= _LEAST_SHARE_DONE:
        return ""
    return in_words(seconds_spent * remaining / done)
