"""This module writes times on an interview's clock, for templates and forms."""

from django import template

register = template.Library()


@register.filter
def clock(seconds: float | None) -> str:
    """Return seconds as a clock shows them, such as 1:05, -0:30 or 1:02:03. None gives an empty string."""
    if seconds is None:
        return ""
    sign = "-" if round(seconds) < 0 else ""
    minutes, whole_seconds = divmod(round(abs(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{sign}{hours}:{minutes:02}:{whole_seconds:02}"
    return f"{sign}{minutes}:{whole_seconds:02}"
