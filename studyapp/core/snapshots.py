"""Putting rows back as they were, for any change that remembered them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.db import IntegrityError, models

from pipeline.errors import InputError
from pipeline.storage import checksum
from studyapp.core.models import Change, Snapshot, image_of

KEPT = 200
"""For each member of a study."""
_BOOKKEEPING = ("revision", "editor")
"""These move on even when a text goes back, so that open pages notice."""
_SINCE = "Someone has built on that change since, so it cannot be undone."
Key = tuple[str, int]


def _current(keys: Iterable[Key]) -> dict[Key, Any]:
    wanted = defaultdict(list)
    for label, pk in keys:
        wanted[label].append(pk)
    return {
        (label, pk): row
        for label, pks in wanted.items()
        for pk, row in apps.get_model(label).unscoped.in_bulk(pks).items()
    }


def _state(row: models.Model | None) -> str:
    return checksum({k: v for k, v in image_of(row).items() if k not in _BOOKKEEPING})[:16] if row else ""


def keep_snapshot(entry: Change) -> None:
    now, snapshots = _current(entry.before), Snapshot.objects.of(entry.study)
    snapshots.create(
        study=entry.study, change=entry, rows=[[*key, was, _state(now.get(key))] for key, was in entry.before.items()]
    )
    for oldest in (
        snapshots.filter(change__user=entry.user).order_by("-pk").values_list("pk", flat=True)[KEPT : KEPT + 1]
    ):
        snapshots.filter(change__user=entry.user, pk__lte=oldest).delete()


def restore(snapshot: Snapshot) -> None:
    """Inside a transaction. Raises if that would lose or contradict anything that was done later."""
    before = {(label, pk): was for label, pk, was, _ in snapshot.rows}
    now = _current(before)
    if any(_state(now.get((label, pk))) != after for label, pk, _, after in snapshot.rows):
        raise InputError(_SINCE)
    made = [now[key] for key, was in before.items() if was is None and key in now]
    if any((other._meta.label_lower, other.pk) not in before for row in made for other in _referrers(row)):
        raise InputError(_SINCE)
    restored = []
    for key, was in before.items():
        if was is not None:
            model = apps.get_model(key[0])
            row = model(**{f.attname: f.to_python(was[f.attname]) for f in model._meta.concrete_fields})
            if key in now and hasattr(row, "revision"):
                row.revision, row.editor = now[key].revision + 1, ""
            restored.append(row)
    needed = {
        (f.related_model._meta.label_lower, getattr(row, f.attname))
        for row in restored
        for f in row._meta.concrete_fields
        if f.is_relation
    }
    needed = {key for key in needed if key[1] is not None and hasattr(apps.get_model(key[0]), "unscoped")} - set(before)
    if len(_current(needed)) < len(needed):
        raise InputError(_SINCE)
    try:
        for row in restored:
            row.save_base(raw=True)  # As it was, with its own dates.
    except IntegrityError:
        raise InputError(_SINCE) from None
    for row in reversed(made):
        type(row).unscoped.filter(pk=row.pk).delete()
    if not all(row.is_sound() for row in restored):
        raise InputError(_SINCE)


def _referrers(row: models.Model) -> Iterable[models.Model]:
    for relation in row._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            yield from relation.related_model._base_manager.filter(**{relation.field.name: row})
