"""Creating and upgrading the database, and getting the data folder ready for a command."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from studyapp import home
from studyapp.core import locks, moving
from studyapp.core.backups import drafts, rows, saving


def create_file() -> None:
    """Make SQLite's file, for this user alone. SQLite gives its side files the same mode."""
    if connection.vendor != "sqlite":
        return
    path = settings.HOME / connection.settings_dict["NAME"]
    if not path.exists():
        path.touch(mode=0o600)


def migrate() -> None:
    """Apply the migrations that are due, without any output."""
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def in_use(*, upgrade: bool = True) -> Iterator[None]:
    """Get the data folder ready, and keep a restore from replacing it meanwhile.

    Args:
        upgrade: Whether to apply the migrations that are due. The database is backed up for them either way.
    """
    home.create(settings.HOME)
    with locks.running_command(settings.HOME):
        with locks.entrance(settings.HOME):
            _get_ready(upgrade)
        yield


def _get_ready(upgrade: bool) -> None:
    home.check_format(settings.HOME)
    home.secret_key(settings.HOME)  # A new folder gets its key now, rather than in the middle of a request.
    create_file()
    drafts.remove_abandoned()
    executor = MigrationExecutor(connection)
    applied = rows.applied(executor.loader)
    due = executor.migration_plan(executor.loader.graph.leaf_nodes())
    moving.relink_if_moved(settings.HOME)
    if applied and due:
        saving.automatic("migration", files=False)  # Migrations change no stored file.
    if upgrade and due:
        migrate()
