"""What all of our management commands share. They import heavy libraries only when they run."""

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
from pipeline.progress import Progress, in_words


class Command(BaseCommand):
    needs_database = True
    requires_system_checks: Any = []
    suppressed_base_arguments = {
        *(
            "--version",
            "--verbosity",
            "--settings",
            "--pythonpath",
            "--traceback",
            "--no-color",
            "--force-color",
        )
    }

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **options)
        parser.add_argument("--json", action="store_true", help="print one JSON document on standard output")
        return parser

    def execute(self, *arguments: Any, **options: Any) -> Any:
        self._json = options.get("json", False)
        self.stderr.style_func = None
        try:
            return super().execute(*arguments, **options)
        except InputError as error:
            raise CommandError(printable(str(error))) from error
        except OperationalError as error:
            raise CommandError(f"The database failed ({error}). Check the disk, and DATABASE_URL.") from error
        except OSError as error:
            raise CommandError(printable(readable(error, logging.getLogger(__name__)))) from error

    def report(self, document: dict[str, Any], text: str) -> None:
        """Print the result, as JSON if that was asked for."""
        if self._json:
            self.stdout.write(json.dumps(document, indent=2, allow_nan=False))
        else:
            for warning in document.get("warnings", ()):
                self.stderr.write(printable(f"Note: {warning}"))
            self.stdout.write(printable(text))
        self.stdout.flush()

    @contextmanager
    def step(self, title: str) -> Iterator[Progress]:
        """Report progress on standard error, if someone is watching it."""

        start = time.monotonic()

        def show(text: str) -> None:
            if sys.stderr.isatty():
                self.stderr.write(f"\r{printable(text):<{len(title) + 30}}\r", ending="")

        def progress(share: float) -> None:
            spent = time.monotonic() - start
            left = f", {in_words(spent * (1 - share) / share)}" if spent > 2 and share > 0.02 else ""
            show(f"{title} {share:4.0%}{left}")

        try:
            progress(0)
            yield progress
        finally:
            show("")


def add_port(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="8000 by default; 0 takes any free port")


def printable(text: str) -> str:
    """Text from a user's file must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def as_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
