"""This module cleans, finds and sorts the names that people type, such as those of patients, codes and themes."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar

from pipeline.errors import InputError

MAX_NAME_LENGTH = 120
Named = TypeVar("Named")

_CONTROLS_AND_SURROGATES = ("Cc", "Cs")
"""The Unicode categories that a name must not hold."""


def clean_name(name: str, what: str, longest: int = MAX_NAME_LENGTH) -> str:
    """Return a name in Unicode's composed form, with single spaces between its words and none around them.

    Args:
        name: The name as it was typed.
        what: What is being named, for the message, such as "a study".
        longest: The most characters allowed.

    Raises:
        InputError: The name is empty, too long or cannot be printed.
    """
    name = " ".join(unicodedata.normalize("NFC", name).split())
    is_unprintable = any(unicodedata.category(character) in _CONTROLS_AND_SURROGATES for character in name)
    if is_unprintable or not 0 < len(name) <= longest:
        raise InputError(f"The name of {what} needs 1 to {longest} characters that can be printed.")
    return name


def find_named(rows: Iterable[Named], name: str) -> Named | None:
    """Return the first row that is called `name` in any letter case. A query cannot: SQLite folds only ASCII."""
    return next((row for row in rows if str(row).casefold() == name.casefold()), None)


def natural_order(name: str) -> list[tuple[int, str]]:
    """Return a sort key that compares digits as numbers, so that 402 comes before 8902, and that before 11002."""
    texts_and_numbers = re.split(r"(\d+)", name.casefold())
    return [(len(part) if part.isdigit() else 0, part) for part in texts_and_numbers]
