"""These views show a study's change log, and undo the user's latest change."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from studyapp.coding.codebook import Tree
from studyapp.coding.index import is_blind
from studyapp.coding.listings import ROWS_PER_PAGE, requested_page
from studyapp.coding.models import Code
from studyapp.coding.responses import redirect_back
from studyapp.core import actions
from studyapp.core.access import Request, in_study
from studyapp.core.forms import numbers
from studyapp.core.models import Action, Change, Study

_ROUTINE_ACTIONS = (Action.CONDUCT, Action.SAVE_TEXT, Action.SAVE_RESPONSE, Action.RECORD_AUDIO)
_DETAILS_SHOWN = ("role", "action", "replaced", "blind", "consents", "offset")


@in_study
def history(request: Request, study: Study) -> HttpResponse:
    """List a study's changes, the newest first. Typing and screen events are shown only on request."""
    changes = Change.objects.of(study).select_related("user").order_by("-pk")
    if "everything" not in request.GET:
        changes = changes.exclude(action__in=_ROUTINE_ACTIONS)
    page = requested_page(request, changes, ROWS_PER_PAGE)
    tree = Tree(study)
    blind = is_blind(study, request.user)

    rows = []
    for entry in page:
        reveals_coding = blind and entry.user != request.user and "code" in entry.details
        codes = [] if reveals_coding else _codes_named(entry, tree)
        rows.append((entry, entry.in_words.capitalize(), codes, _summary(entry, with_subject=not codes)))
    context = {
        "study": study,
        "tab": "history",
        "rows": rows,
        "page": page,
        "undoable": actions.undoable(request.user, study),
    }
    return render(request, "coding/history.html", context)


def _codes_named(entry: Change, tree: Tree) -> list[Code]:
    """Return the codes that a change was about, as far as they still exist."""
    ids = [entry.details.get("code"), entry.details.get("other"), *entry.details.get("more", [])]
    if entry.subject == Code._meta.label_lower:
        ids.insert(0, entry.subject_id)
    return [tree.codes[pk] for pk in ids if pk in tree.codes]


def _summary(entry: Change, *, with_subject: bool) -> str:
    """Describe a change by its subject and details, as in “membership 3; role: coder”."""
    parts = []
    if with_subject:
        model_name = entry.subject.rpartition(".")[2]
        parts.append(f"{model_name} {entry.subject_id}")
    for key, value in entry.details.items():
        if key in _DETAILS_SHOWN:
            parts.append(f"{key}: {value}".replace("_", " "))
    return "; ".join(parts)


@require_POST
@in_study
def undo(request: Request, study: Study) -> HttpResponse:
    """Undo the user's latest change. The form may name the change that its page showed, so that no other is undone."""
    ids = numbers([request.POST.get("change", "")])
    undone = actions.undo(request.user, study, expected=ids[0] if ids else None)
    return redirect_back(request, study, f"Undone: {undone.in_words}.")
