"""The one folder that holds all state."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock

from pipeline.storage import atomic


def locate() -> Path:
    chosen = os.environ.get("ICTALENS_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("ictalens", appauthor=False)


def create(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)


def secret_key(home: Path) -> str:
    """This installation's own key, generated on first use."""
    path = home / "secret_key"
    if not path.exists():
        create(home)
        with FileLock(home / "secret_key.lock"):
            if not path.exists():
                with atomic(path) as draft:
                    draft.touch(mode=0o600)
                    draft.write_text(secrets.token_urlsafe(50), encoding="ascii")
    return path.read_text(encoding="ascii")
