"""This module holds the tree of codes and every write to it. Each write can be undone, and logs its reason."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from analysis.qualitative.refi.project import MAX_DEPTH
from pipeline.errors import InputError
from studyapp.coding.actions import change_with_reason, code_named, discard
from studyapp.coding.models import Code, Link, memos_on
from studyapp.core.access import change
from studyapp.core.models import Action, Change, Study
from studyapp.core.names import clean_name, natural_order
from studyapp.interviews.marks import copy_marks, marks_on

_KIND_ORDER: dict[str, int] = {Code.Kind.THEME: 0, Code.Kind.CATEGORY: 1, Code.Kind.CODE: 2}
_DEFINITION_FIELDS = ("description", "examples", "lesson")


class Tree:
    """A tree holds a study's codes for reading. Requests share those objects, so a write must fetch its own.

    Attributes:
        codes: Every code, by its ID.
        children: The codes directly under each ID, with the top level under None. Themes come first, then categories,
            then codes, each in the order of their names.
    """

    def __init__(self, study: Study) -> None:
        rows = tuple(Code.objects.of(study).values_list())
        self.codes, self.children = _arrange(rows)

    def walk(self, parent: int | None = None, depth: int = 0) -> Iterable[tuple[Code, int]]:
        """Yield every code under `parent` with its depth, each one followed by those under it."""
        for code in self.children.get(parent, ()):
            yield code, depth
            yield from self.walk(code.pk, depth + 1)

    def family(self, code_id: int) -> list[int]:
        """Return the IDs of a code and of all the codes under it."""
        descendants = [code.pk for code, _ in self.walk(code_id)]
        return [code_id, *descendants]


@lru_cache(maxsize=8)
def _arrange(rows: tuple[tuple[Any, ...], ...]) -> tuple[dict[int, Code], dict[int | None, list[Code]]]:
    """Turn database rows into a tree's `codes` and `children`.

    Most pages need the tree, and making its objects takes several times as long as reading its rows, hence the cache.
    """
    codes = [Code.from_db("default", (), row) for row in rows]
    children = defaultdict(list)
    for code in sorted(codes, key=lambda code: (_KIND_ORDER[code.kind], natural_order(code.name))):
        children[code.parent_id].append(code)
    return {code.pk: code for code in codes}, children


def _with_former_name(code: Code, reason: str) -> str:
    """Return the reason to log when a code loses its name. An in-vivo name is someone's words, so it is left out."""
    if marks_on(code).filter(field="name").exists():
        return f"It had an in-vivo name. {reason}".strip()
    return f"It was called “{code.name}”. {reason}".strip()


def _create_code(entry: Change, name: str, **values: Any) -> Code:
    """Create a code, and refuse a name that is taken."""
    code = code_named(entry, name, **values)
    if not entry.has_made(code):
        raise InputError(f"There is a code called “{code}” already. Choose another name, or merge them.")
    return code


def _put_under(entry: Change, code: Code, parent: Code | None) -> None:
    """Give a code its parent, and refuse if that makes a loop or too deep a tree."""
    entry.remember(code)
    code.parent = parent
    code.save()
    if not code.is_sound() or _greatest_depth(code.study) >= MAX_DEPTH:
        raise InputError(f"A code cannot go under itself, or more than {MAX_DEPTH} levels deep.")


def _greatest_depth(study: Study) -> int:
    return max(depth for _, depth in Tree(study).walk())


def create(
    user: User, study: Study, name: str, kind: str = "code", parent: Code | None = None, description: str = ""
) -> Code:
    """Add a code, a category or a theme to the codebook, under `parent` or at the top level."""
    with change(user, study, Action(f"create_{kind}")) as entry:
        code = _create_code(entry, name, kind=kind, description=description)
        _put_under(entry, code, parent)
        return entry.about(code)


def describe(user: User, code: Code, name: str, reason: str = "", **values: Any) -> Code:
    """Set a code's name, and any of its kind, description, examples, lesson, colour and core among the `values`.

    Raises:
        InputError: Another code has that name.
    """
    is_renamed = name != code.name
    action = Action.DESCRIBE_CODE
    if is_renamed:
        action = Action.RENAME_CODE
        reason = _with_former_name(code, reason)
    with change_with_reason(user, code.study, action, reason, [code]) as entry:
        others = Code.objects.of(code.study).exclude(pk=code.pk)
        if is_renamed:
            name = clean_name(name, "a code")
            taken_names = {other.casefold() for other in others.values_list("name", flat=True)}
            if name.casefold() in taken_names:
                raise InputError("Another code has that name. Choose a different one, or merge them.")
        entry.remember(code)
        if values.get("core"):  # A study has only one core category.
            _update(entry, others.filter(core=True), core=False)
        code.name = name
        for field, value in values.items():
            setattr(code, field, value)
        code.save()
        return entry.about(code)


def move(user: User, study: Study, codes: Sequence[Code], parent: Code | None, reason: str = "") -> None:
    """Put all of the codes under `parent`, or none of them, as one change."""
    with change_with_reason(user, study, Action.MOVE_CODE, reason, codes) as entry:
        if not codes:
            raise InputError("Tick the codes to move.")
        for code in codes:
            _put_under(entry, code, parent)
        first, *rest = codes
        parent_id = parent.pk if parent else None
        entry.about(first, more=[code.pk for code in rest], other=parent_id)


def merge(user: User, code: Code, into: Code, reason: str = "") -> Code:
    """Hand a code's codings, children, links, memos and definition to another, delete it, and return the other."""
    reason = _with_former_name(code, reason)
    with change_with_reason(user, code.study, Action.MERGE_CODES, reason, [code, into]) as entry:
        if into.pk in Tree(code.study).family(code.pk):
            raise InputError("A code cannot be merged into itself, or into one that is under it.")
        _discard_duplicate_codings(entry, code, into)
        links = Link.objects.of(code.study)
        _update(entry, code.codings.all(), code=into.pk)
        _update(entry, links.filter(origin=code).exclude(target=into), origin=into.pk)
        _update(entry, links.filter(target=code).exclude(origin=into), target=into.pk)
        _update(entry, memos_on(code), subject_id=into.pk)
        _append_definition(entry, code, into)
        _delete_code(entry, code, into)
        return entry.about(into)


def _discard_duplicate_codings(entry: Change, code: Code, into: Code) -> None:
    """Delete the codings of `code` whose coder gave `into` to the same quotation."""
    already_coded = set(into.codings.values_list("quotation", "coder"))
    duplicates = [coding for coding in code.codings.all() if (coding.quotation_id, coding.coder_id) in already_coded]
    discard(entry, duplicates)


def _update(entry: Change, rows: QuerySet, **values: Any) -> None:
    """Update the rows in a way that can be undone."""
    entry.remember(*rows)
    rows.update(**values)


def _append_definition(entry: Change, code: Code, into: Code) -> None:
    """Add a code's description, examples and lesson to another's, with the marks that say whose words they hold."""
    entry.remember(into)
    filled_fields = [field for field in _DEFINITION_FIELDS if getattr(code, field)]
    for field in filled_fields:
        paragraphs = [getattr(into, field), getattr(code, field)]
        setattr(into, field, "\n\n".join(filter(None, paragraphs)))
    into.save()
    copy_marks(code, into, filled_fields)


def split(user: User, code: Code, name: str, quotations: Collection[int], reason: str = "") -> Code:
    """Move the quotations with these IDs from a code to a new one beside it, and return the new code."""
    codings = code.codings.filter(quotation__in=quotations)
    with change_with_reason(user, code.study, Action.SPLIT_CODE, reason, [code, *codings]) as entry:
        if not codings:
            raise InputError("Tick the quotations that belong to the new code.")
        new_code = _create_code(entry, name, parent=code.parent)
        _update(entry, codings, code=new_code)
        return entry.about(new_code, other=code.pk)


def delete(user: User, code: Code, reason: str = "") -> None:
    """Delete a code with its codings. The codes under it move up a level."""
    reason = _with_former_name(code, reason)
    with change_with_reason(user, code.study, Action.DELETE_CODE, reason, [code]) as entry:
        entry.about(code)
        discard(entry, code.codings.all())
        _delete_code(entry, code, code.parent)


def _delete_code(entry: Change, code: Code, new_parent: Code | None) -> None:
    """Delete a code and its links, after moving its children under `new_parent`."""
    for child in code.children.all():
        _put_under(entry, child, new_parent)
    links = Link.objects.of(code.study).filter(Q(origin=code) | Q(target=code))
    entry.remember(code, *links)
    Code.objects.of(code.study).filter(pk=code.pk).delete()


def link(user: User, origin: Code, kind: str, target: Code) -> Link:
    """Link two codes on the theory map with words such as “causes”, unless they have that link already."""
    study = origin.study
    with change(user, study, Action.LINK_CODES) as entry:
        if origin == target:
            raise InputError("Choose two different categories.")
        kind = clean_name(kind, "a link")
        links = Link.objects.of(study)
        row = links.filter(origin=origin, target=target, kind=kind).first()
        if row is None:
            row = entry.made(links.create(study=study, origin=origin, target=target, kind=kind))
        entry.about(origin, other=target.pk)
        return row


def unlink(user: User, row: Link) -> None:
    """Remove a link from the theory map."""
    with change(user, row.study, Action.UNLINK_CODES) as entry:
        entry.remember(row)
        entry.about(row.origin, other=row.target_id)
        row.delete()
