"""`InputError` stands for any problem that the user can fix, and `readable` words any failure for them."""

import logging
from importlib import import_module
from typing import Any


class InputError(ValueError):
    """The input cannot be used. The message names the file, the place and the remedy."""


def missing_extra(what: str, extra: str) -> InputError:
    """Return the error which says that `what`, such as “LightGBM”, needs the optional install `extra`."""
    return InputError(
        f'{what} needs packages that are not installed. In the Ictalens folder, run: pip install ".[{extra}]"'
    )


def extra(module: str, what: str, name: str) -> Any:
    """Import and return `module`. If it is absent, tell the user that `what` needs the optional install `name`."""
    try:
        return import_module(module)
    except ImportError:
        raise missing_extra(what, name) from None


def readable(error: Exception, logger: logging.Logger) -> str:
    """Return a sentence that tells the user why their work failed. A failure that they cannot fix is also logged."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}. Check the path, its rights and the room on the disk."
    if isinstance(error, MemoryError):
        return "There is not enough memory. Close other programs, or import fewer channels."
    logger.error("Unexpected failure", exc_info=error)
    return f"Ictalens met an unexpected {type(error).__name__}. The log has the details."
