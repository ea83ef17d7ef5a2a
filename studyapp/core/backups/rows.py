"""The database as lines of JSON, which either SQLite or PostgreSQL can take back.

Models come from the migrations that were applied, not from today's code, so a database can be saved before it is
upgraded, and an old backup is loaded as it was and then upgraded.
"""

import base64
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from pipeline.errors import InputError

Migration = tuple[str, str]
"""An app's label and a migration's name."""
Table = type[models.Model]
Row = dict[str, Any]
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError)
"""The errors that come of reading a damaged backup."""
_NOT_KEPT = ("sessions.session", "core.loginattempt")


def applied(loader: MigrationLoader) -> list[Migration]:
    """List the migrations that this database has had."""
    return check_known(loader, loader.applied_migrations)


def check_known(loader: MigrationLoader, migrations: Iterable[Migration]) -> list[Migration]:
    """Return the migrations that belong to our apps, and refuse any that this release does not have."""
    ours = [(app, name) for app, name in migrations if app in loader.migrated_apps]
    if any(migration not in loader.graph.nodes for migration in ours):
        raise InputError("This data was written by a newer Ictalens. Upgrade to open it.")
    return ours


def tables(loader: MigrationLoader, migrations: list[Migration]) -> dict[str, Table]:
    """Return the models as these migrations left them, keyed by the name of their table."""
    if not migrations:
        return {}
    found = loader.project_state(migrations).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if not model._meta.proxy}


@contextmanager
def snapshot() -> Iterator[None]:
    """Let every query inside see the database at one instant, without making any writer wait."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(model: Table, file: IO[bytes]) -> None:
    """Write the names of a table's columns, and then one line for each row."""
    columns = [field.attname for field in model._meta.concrete_fields]
    file.write(json.dumps(columns).encode() + b"\n")
    if model._meta.label_lower in _NOT_KEPT:
        return
    everything = model._base_manager.order_by("pk").values_list("pk", *columns)
    remaining = everything
    while batch := list(remaining[:500]):
        lines = [json.dumps(values, default=_as_text) + "\n" for _, *values in batch]
        file.write("".join(lines).encode())
        last_id = batch[-1][0]
        remaining = everything.filter(pk__gt=last_id)


def _as_text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)


def read(file: IO[bytes]) -> Iterator[Row]:
    """Read the rows that `dump` wrote, each as its JSON values keyed by column."""
    columns = json.loads(file.readline())
    for line in file:
        yield dict(zip(columns, json.loads(line), strict=True))


def load(model: Table, saved: Iterator[Row]) -> None:
    """Insert the rows that `read` gives into an empty table."""
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        if isinstance(field, models.DateField):  # Rows keep their own dates.
            field.auto_now = False
            field.auto_now_add = False

    def instance(row: Row) -> models.Model:
        return model(**{column: fields[column].to_python(value) for column, value in row.items()})

    while batch := list(islice(saved, 2000)):
        model._base_manager.bulk_create(map(instance, batch))


def counters(found: dict[str, Table]) -> dict[str, int]:
    """Return the last ID that each table gave out. The log and undo refer to deleted rows, so none may come twice."""
    numbered = [name for name, model in found.items() if isinstance(model._meta.pk, models.AutoField)]
    last_ids = {}
    with connection.cursor() as cursor:
        for name in numbered:
            if connection.vendor == "sqlite":
                cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [name])
            else:
                cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id')::regclass)", [name])
            last_ids[name] = cursor.fetchone()[0] or 0
    return last_ids


def set_counters(last_ids: dict[str, int]) -> None:
    """Make each table carry on from the ID that `counters` gave for it."""
    with connection.cursor() as cursor:
        for name, number in last_ids.items():
            if not number:
                continue
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
                cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [name, number])
            else:
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [name, number])


def start_afresh(migrations: list[Migration]) -> None:
    """Drop our tables, and make empty ones as these migrations have them."""
    loader = MigrationLoader(connection)
    ours = {*tables(loader, applied(loader)), MigrationRecorder.Migration._meta.db_table}
    present = ours.intersection(connection.introspection.table_names())
    statement = "DROP TABLE {}" if connection.vendor == "sqlite" else "DROP TABLE {} CASCADE"
    with connection.constraint_checks_disabled(), transaction.atomic(), connection.cursor() as cursor:
        for name in present:
            cursor.execute(statement.format(connection.ops.quote_name(name)))
    MigrationExecutor(connection).migrate(migrations)
