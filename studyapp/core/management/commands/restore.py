from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from studyapp.core import accounts, command
from studyapp.core.backups.restoring import restore


class Command(command.Command):
    help = "Bring a backup back, into SQLite or PostgreSQL. The server must be stopped."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="F")
        parser.add_argument(
            "--replace", action="store_true", help="over the data that is here, which is backed up first"
        )

    def handle(self, file: Path, replace: bool, **options: Any) -> None:
        with self.step("Restoring") as progress:
            restored = restore(file, replace, progress)
        sentences = [f"Restored {settings.HOME} as it was at {restored.made}."]
        if restored.replaced:
            sentences.append(f"What was here is in {restored.replaced}.")
        if accounts.any_generated_password():
            sentences.append("An administrator has no password of their own yet. `ictalens serve` prints one for them.")
        warnings = []
        if restored.missing:
            warnings.append(
                f"Linked EEG files that are missing: {len(restored.missing)}. "
                "Import their folders again to relink them."
            )
        document = {
            "home": str(settings.HOME),
            "made": restored.made,
            "replaced": str(restored.replaced) if restored.replaced else None,
            "missing": restored.missing,
            "warnings": warnings,
        }
        self.report(document, " ".join(sentences))
