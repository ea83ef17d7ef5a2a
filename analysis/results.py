"""The typed results of this package share this base class."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Result:
    """A result whose fields can also be read by name, as in the JSON that commands print for it."""

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
