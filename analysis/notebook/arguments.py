"""Turning what is typed in a notebook into the paths and settings that the library takes."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from pipeline.errors import InputError

PathLike = str | os.PathLike[str]


def to_path(path: PathLike) -> Path:
    """Return a string or a path as a `Path`, with any leading ~ expanded."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"This takes the path of a file or folder, not a {type(path).__name__}.")
    return Path(path).expanduser()


def options_for(options: Mapping[str, Any], *settings_classes: type) -> list[dict[str, Any]]:
    """Share keyword options among the dataclasses that have fields of those names.

    Returns:
        The arguments of each dataclass in turn, in the forms that its fields take.

    Raises:
        InputError: If none of them has such a field. The message lists the fields that they have.
    """
    defaults_by_class = [{field.name: field.default for field in fields(cls)} for cls in settings_classes]
    known = [name for defaults in defaults_by_class for name in defaults]
    for name in options:
        if name not in known:
            raise InputError(f"There is no option called “{name}”. Choose from: {', '.join(known)}.")
    return [
        {name: _shaped_like(defaults[name], value) for name, value in options.items() if name in defaults}
        for defaults in defaults_by_class
    ]


def _shaped_like(default: Any, value: Any) -> Any:
    """Let one value stand for a tuple of one, and a list of names for those names with commas between them."""
    if isinstance(default, tuple):
        return as_tuple(value)
    if isinstance(default, str) and _is_several(value):
        return ",".join(value)
    return value


def as_tuple(value: Any) -> tuple[Any, ...]:
    """Return several values, or a single one, as a tuple of plain Python values that can be saved as JSON."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return tuple(value) if _is_several(value) else (value,)


def _is_several(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
