"""Creating and upgrading the database."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from studyapp import home
from studyapp.core.backups import rows, saving


def create_file() -> None:
    """SQLite gives its side files the same mode."""
    if connection.vendor == "sqlite" and not (path := settings.HOME / connection.settings_dict["NAME"]).exists():
        path.touch(mode=0o600)


def back_up_if_outdated() -> bool:
    """Whether migrations are due. They change no stored file, so the backup is of the database alone."""
    home.create(settings.HOME)
    home.check_format(settings.HOME)
    create_file()
    executor = MigrationExecutor(connection)
    exists, due = rows.applied(executor.loader), executor.migration_plan(executor.loader.graph.leaf_nodes())
    if exists and due:
        saving.automatic("migration", files=False)
    return bool(due)


def migrate_if_needed() -> None:
    home.create(settings.HOME)
    with FileLock(settings.HOME / "migrate.lock"):
        if back_up_if_outdated():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
