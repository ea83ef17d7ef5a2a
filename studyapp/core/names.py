"""Names that people type, such as those of patients, codes and themes."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar

from pipeline.errors import InputError

MAX_NAME_LENGTH = 120
Named = TypeVar("Named")


def clean_name(name: str, what: str, longest: int = MAX_NAME_LENGTH) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= longest or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise InputError(f"The name of {what} needs 1 to {longest} characters that can be printed.")
    return name


def find_named(rows: Iterable[Named], name: str) -> Named | None:
    """The row that is called `name` in any letter case. SQLite itself folds only ASCII."""
    return next((row for row in rows if str(row).casefold() == name.casefold()), None)


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts 402 before 8902, and that before 11002."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", name.casefold())]
