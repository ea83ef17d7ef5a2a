"""Creating and upgrading the database."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from studyapp import home


def migrate_if_needed() -> None:
    home.create(settings.HOME)
    with FileLock(settings.HOME / "migrate.lock"):
        if connection.vendor == "sqlite":
            # The folder may have existed, readable by all. SQLite gives its side files the same mode.
            path = settings.HOME / connection.settings_dict["NAME"]
            if not path.exists():
                path.touch(mode=0o600)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
