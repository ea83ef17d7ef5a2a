from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from studyapp.core import command


class Command(command.Command):
    help = "Bring a backup back, into SQLite or PostgreSQL. The server must be stopped."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="F")
        parser.add_argument(
            "--replace", action="store_true", help="over the data that is here, which is backed up first"
        )

    def handle(self, file: Path, replace: bool, **options: Any) -> None:
        from studyapp.core.backups.restoring import restore

        with self.step("Restoring") as progress:
            found = restore(file, replace, progress)
        missing = [path for path in found["left_out"] if not Path(path).exists()]
        warnings = [f"Linked EEG files that are missing: {len(missing)}. Import their folders again to relink them."]
        text = f"Restored {settings.HOME} as it was at {found['made']}."
        text += f" What was here is in {found['replaced']}." * bool(found["replaced"])
        document = {
            "home": str(settings.HOME),
            "made": found["made"],
            "replaced": found["replaced"],
            "missing": missing,
        }
        self.report(document | {"warnings": warnings * bool(missing)}, text)
