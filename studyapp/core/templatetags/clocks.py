from django import template

register = template.Library()


@register.filter
def clock(seconds: float | None) -> str:
    """Such as 1:05, -0:30 or 1:02:03."""
    if seconds is None:
        return ""
    minutes, rest = divmod(round(abs(seconds)), 60)
    front = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{'-' * (round(seconds) < 0)}{front}:{rest:02}"
