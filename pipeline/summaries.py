"""The one-line summaries that a notebook shows for patients, runs and models."""


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as “1 seizure” or “1,200 windows”."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def summary(subject: object, *facts: str) -> str:
    """Return a repr such as `<Timeline: 27.5 h, 5 seizures>`."""
    return f"<{type(subject).__name__}: {', '.join(facts)}>"
