"""This module undoes a change by putting back the rows that the change remembered.

A snapshot lists each row that its change touched as `[model label, ID, values before, checksum after]`. The values are
None for a row that the change made, and the checksum is empty for one that it deleted.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import Any

from django.apps import apps
from django.db import IntegrityError, models

from pipeline.errors import InputError
from pipeline.storage import checksum
from studyapp.core.models import Change, Snapshot, image_of
from studyapp.core.models.changes import RowKey, RowValues, key_of

SNAPSHOTS_KEPT = 200
"""How many of their latest changes each member of a study can undo."""

_BOOKKEEPING_FIELDS = ("revision", "editor")
"""These fields move on even when a text goes back, so that open pages notice. Checksums leave them out."""
_CHECKSUM_LENGTH = 16
_BUILT_ON_SINCE = "Someone has built on that change since, so it cannot be undone."


def keep_snapshot(entry: Change) -> None:
    """Store what would undo a change that has just been saved, and drop its user's oldest snapshots."""
    current = _current_rows(entry.before)
    rows = [[*key, values, _checksum_of(current.get(key))] for key, values in entry.before.items()]
    Snapshot.objects.of(entry.study).create(study=entry.study, change=entry, rows=rows)

    of_user = Snapshot.objects.of(entry.study).filter(change__user=entry.user)
    newest_to_drop = of_user.order_by("-pk").values_list("pk", flat=True)[SNAPSHOTS_KEPT:].first()
    if newest_to_drop is not None:
        of_user.filter(pk__lte=newest_to_drop).delete()


def restore(snapshot: Snapshot) -> None:
    """Put a snapshot's rows back as they were, and delete those that its change made. Call it in a transaction.

    Raises:
        InputError: That would lose or contradict something that was done later.
    """
    before = {(label, pk): values for label, pk, values, _ in snapshot.rows}
    current = _current_rows(before)
    _refuse_edited_rows(snapshot, current)

    made = [current[key] for key, values in before.items() if values is None and key in current]
    _refuse_later_references(made, before)

    restored = [_row_as_it_was(key, values, current.get(key)) for key, values in before.items() if values is not None]
    _refuse_missing_parents(restored, before)

    try:
        for row in restored:
            row.save_base(raw=True)  # A raw save keeps the row's own dates.
    except IntegrityError:
        raise InputError(_BUILT_ON_SINCE) from None
    for row in reversed(made):
        type(row).unscoped.filter(pk=row.pk).delete()
    if not all(row.is_sound() for row in restored):
        raise InputError(_BUILT_ON_SINCE)


def _current_rows(keys: Iterable[RowKey]) -> dict[RowKey, Any]:
    """Return those of the rows that still exist, with one query for each model."""
    ids_by_model = defaultdict(list)
    for label, pk in keys:
        ids_by_model[label].append(pk)
    rows = {}
    for label, ids in ids_by_model.items():
        for pk, row in apps.get_model(label).unscoped.in_bulk(ids).items():
            rows[label, pk] = row
    return rows


def _checksum_of(row: models.Model | None) -> str:
    if row is None:
        return ""
    content = {name: value for name, value in image_of(row).items() if name not in _BOOKKEEPING_FIELDS}
    return checksum(content)[:_CHECKSUM_LENGTH]


def _refuse_edited_rows(snapshot: Snapshot, current: dict[RowKey, Any]) -> None:
    """Raise if any row is no longer as the change left it."""
    for label, pk, _, checksum_after in snapshot.rows:
        if _checksum_of(current.get((label, pk))) != checksum_after:
            raise InputError(_BUILT_ON_SINCE)


def _refuse_later_references(made: Iterable[models.Model], in_snapshot: Container[RowKey]) -> None:
    """Raise if a row outside the snapshot points to one that the undo would delete."""
    for row in made:
        if any(key_of(referrer) not in in_snapshot for referrer in _rows_pointing_to(row)):
            raise InputError(_BUILT_ON_SINCE)


def _rows_pointing_to(row: models.Model) -> Iterator[models.Model]:
    for relation in row._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            yield from relation.related_model._base_manager.filter(**{relation.field.name: row})


def _row_as_it_was(key: RowKey, values: RowValues, current_row: Any) -> Any:
    """Return an unsaved row with its earlier values. A text gets a new revision, so that open pages notice."""
    label, _ = key
    model = apps.get_model(label)
    row = model(**{field.attname: field.to_python(values[field.attname]) for field in model._meta.concrete_fields})
    if current_row is not None and hasattr(row, "revision"):
        row.revision = current_row.revision + 1
        row.editor = ""
    return row


def _refuse_missing_parents(restored: Iterable[models.Model], in_snapshot: Iterable[RowKey]) -> None:
    """Raise if a restored row would point to study data that has been deleted since."""
    parents: set[RowKey] = set()
    for row in restored:
        parents.update(_parents_of(row))
    parents.difference_update(in_snapshot)
    if len(_current_rows(parents)) < len(parents):
        raise InputError(_BUILT_ON_SINCE)


def _parents_of(row: Any) -> Iterator[RowKey]:
    """Yield the key of each row of study data that this row's foreign keys point to."""
    for field in row._meta.concrete_fields:
        if field.is_relation and hasattr(field.related_model, "unscoped"):
            parent_id = getattr(row, field.attname)
            if parent_id is not None:
                yield field.related_model._meta.label_lower, parent_id
