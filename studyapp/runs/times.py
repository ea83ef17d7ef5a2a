"""Wall-clock times as they are written in the addresses and forms of pages."""

from django.http import HttpRequest

from pipeline.clock import Time, iso, to_time
from pipeline.errors import InputError
from studyapp.runs.options import wall_clock


def time_in(request: HttpRequest, name: str) -> Time | None:
    """Read the time that a query parameter gives, or return None if the parameter is absent or empty."""
    text = request.GET.get(name)
    if not text:
        return None
    try:
        return to_time(wall_clock(text))
    except ValueError:
        raise InputError("Give a date and time, such as 2024-01-31 14:05:00.") from None


def to_the_second(time: Time) -> str:
    """Write a time in ISO 8601, without any fraction of a second."""
    return iso(time).partition(".")[0]
