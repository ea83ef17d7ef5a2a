"""The one exception that stands for a problem the user can fix."""

import logging
from importlib import import_module
from typing import Any


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the place and the remedy."""


def missing_extra(what: str, extra: str) -> InputError:
    return InputError(
        f'{what} needs packages that are not installed. In the Ictalens folder, run: pip install ".[{extra}]"'
    )


def extra(module: str, what: str, name: str) -> Any:
    """Import a module that comes with the extra `name`."""
    try:
        return import_module(module)
    except ImportError:
        raise missing_extra(what, name) from None


def readable(error: Exception, logger: logging.Logger) -> str:
    """Why some work failed, for its user. What they cannot fix is logged in full."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}. Check the path, its rights and the room on the disk."
    if isinstance(error, MemoryError):
        return "There is not enough memory. Close other programs, or import fewer channels."
    logger.error("Unexpected failure", exc_info=error)
    return f"Ictalens met an unexpected {type(error).__name__}. The log has the details."
