"""The database as lines of JSON, which either SQLite or PostgreSQL can take back.

Models come from the migrations that were applied, not from today's code, so a database can be saved before it is
upgraded, and an old backup is loaded as it was and then upgraded.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from pipeline.errors import InputError

Key = tuple[str, str]
Table = type[models.Model]
_NOT_KEPT = ("sessions.session", "core.loginattempt")


def applied(loader: MigrationLoader) -> list[Key]:
    return check_known(loader, loader.applied_migrations)


def check_known(loader: MigrationLoader, migrations: Iterable[Key]) -> list[Key]:
    ours = [key for key in migrations if key[0] in loader.migrated_apps]
    if any(key not in loader.graph.nodes for key in ours):
        raise InputError("This data was written by a newer Ictalens. Upgrade to open it.")
    return ours


def tables(loader: MigrationLoader, migrations: list[Key]) -> dict[str, Table]:
    found = loader.project_state(migrations).apps.get_models(include_auto_created=True) if migrations else []
    return {model._meta.db_table: model for model in found if not model._meta.proxy}


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the database at one instant, and no writer waits."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _encoded(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def dump(model: Table, file: IO[bytes]) -> None:
    """The names of the columns, and then one line a row."""
    names, last = [field.attname for field in model._meta.concrete_fields], None
    file.write(json.dumps(names).encode() + b"\n")
    rows = model._base_manager.order_by("pk").values_list("pk", *names)
    while model._meta.label_lower not in _NOT_KEPT and (
        some := list((rows if last is None else rows.filter(pk__gt=last))[:500])
    ):
        file.write("".join(json.dumps(row[1:], default=_encoded) + "\n" for row in some).encode())
        last = some[-1][0]


def load(model: Table, file: IO[bytes]) -> None:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        field.auto_now = field.auto_now_add = False  # type: ignore[attr-defined]  # Rows keep their own dates.
    own = [fields[name] for name in json.loads(file.readline())]
    while some := list(islice(file, 2000)):
        rows = (zip(own, json.loads(line), strict=True) for line in some)
        model._base_manager.bulk_create(model(**{f.attname: f.to_python(value) for f, value in row}) for row in rows)


def counters(found: dict[str, Table]) -> dict[str, int]:
    """The last ID that each table gave out. The log and undo refer to deleted rows, so no ID may come twice."""
    numbered = [name for name, model in found.items() if isinstance(model._meta.pk, models.AutoField)]
    last = {}
    with connection.cursor() as cursor:
        for name in numbered:
            if connection.vendor == "sqlite":
                cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [name])
            else:
                cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id')::regclass)", [name])
            last[name] = cursor.fetchone()[0] or 0
    return last


def set_counters(last: dict[str, int]) -> None:
    with connection.cursor() as cursor:
        for name, number in ((name, number) for name, number in last.items() if number):
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
                cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [name, number])
            else:
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [name, number])


def start_afresh(migrations: list[Key]) -> None:
    """Drop our tables, and make empty ones as these migrations have them."""
    loader, present = MigrationLoader(connection), connection.introspection.table_names()
    doomed = {*tables(loader, applied(loader)), MigrationRecorder.Migration._meta.db_table} & set(present)
    with connection.constraint_checks_disabled(), transaction.atomic(), connection.cursor() as cursor:
        for name in doomed:
            cursor.execute(
                f"DROP TABLE {connection.ops.quote_name(name)}" + " CASCADE" * (connection.vendor != "sqlite")
            )
    MigrationExecutor(connection).migrate(migrations)
