"""This module has the base class of our management commands, and their helpers for printing.

`--help` loads the commands, so they import heavy libraries only when they run.
"""

import json
import logging
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError

from pipeline.errors import InputError, readable
from pipeline.progress import Progress
from studyapp.core.pace import time_left_at_pace

logger = logging.getLogger(__name__)

_ROOM_FOR_PROGRESS = 30
"""The characters after a step's title that its percentage and time left may take."""


class Command(BaseCommand):
    """A management command that takes `--json`, and ends with one readable message on bad input."""

    needs_database = True
    """Whether the home folder and the database are set up before the command runs."""
    requires_system_checks: Any = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **options)
        parser.add_argument("--json", action="store_true", help="print one JSON document on standard output")
        return parser

    def execute(self, *arguments: Any, **options: Any) -> Any:
        """Run the command, and turn each failure that a user can mend into a message without a traceback."""
        self._json = options.get("json", False)
        self.stderr.style_func = None  # Notes and progress go there too, and should not be red.
        try:
            return super().execute(*arguments, **options)
        except InputError as error:
            raise CommandError(printable(str(error))) from error
        except OperationalError as error:
            raise CommandError(f"The database failed ({error}). Check the disk, and DATABASE_URL.") from error
        except OSError as error:
            raise CommandError(printable(readable(error, logger))) from error

    def report(self, document: dict[str, Any], text: str) -> None:
        """Print the result: `document` with `--json`, and otherwise `text` after the document's `warnings`."""
        if self._json:
            self.stdout.write(json.dumps(document, indent=2, allow_nan=False))
        else:
            for warning in document.get("warnings", ()):
                self.stderr.write(printable(f"Note: {warning}"))
            self.stdout.write(printable(text))
        self.stdout.flush()

    @contextmanager
    def step(self, title: str) -> Iterator[Progress]:
        """Yield a function that shows the share done of a slow step, if standard error is a terminal."""
        start = time.monotonic()

        def show(text: str) -> None:
            if sys.stderr.isatty():
                line = printable(text).ljust(len(title) + _ROOM_FOR_PROGRESS)  # It must cover the line before.
                self.stderr.write(f"\r{line}\r", ending="")

        def progress(share: float) -> None:
            text = f"{title} {share:4.0%}"
            if time_left := time_left_at_pace(time.monotonic() - start, done=share, remaining=1 - share):
                text += f", {time_left}"
            show(text)

        try:
            progress(0)
            yield progress
        finally:
            show("")


def add_port(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="8000 by default; 0 takes any free port")


def printable(text: str) -> str:
    """Return text with its control characters escaped, so that words from a user's file cannot steer the terminal."""
    return "".join(map(_escaped, text))


def _escaped(character: str) -> str:
    if character.isprintable() or character == "\n":
        return character
    return ascii(character).strip("'")


def as_table(rows: Sequence[Sequence[str]]) -> str:
    """Return rows of equal length as lines of text, with their columns aligned on the left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)
