"""These views show and change the codebook, and each code with its evidence."""

from collections import Counter
from functools import partial

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studyapp.coding import codebook, forms
from studyapp.coding.codebook import Tree
from studyapp.coding.index import Codings, codings_of, distinct_counts, overlapping
from studyapp.coding.listings import quotations_by_group
from studyapp.coding.models import Code
from studyapp.core.access import Request, in_study
from studyapp.core.actions import undoable
from studyapp.core.forms import numbers
from studyapp.core.models import Study

_MOST_COOCCURRING_CODES = 8


@in_study
def codebook_page(request: Request, study: Study) -> HttpResponse:
    """Show the tree of codes with their counts. A POST moves the ticked codes, or creates one."""
    if "move" in request.POST:
        ticked = Code.objects.of(study).filter(pk__in=numbers(request.POST.getlist("code")))
        codebook.move(request.user, study, list(ticked), **forms.MoveForm(request, study).require())
        return redirect("codebook", study.pk)
    if request.method == "POST":
        codebook.create(request.user, study, **forms.NewCodeForm(request, study).require())
        return redirect("codebook", study.pk)

    tree = Tree(study)
    codings = codings_of(study, request.user).not_dropped()
    rows, code_ids = codings.rolled_up(tree)
    people = distinct_counts(code_ids, codings.participant[rows])
    quotations = distinct_counts(code_ids, codings.quotation[rows])
    context = {
        "study": study,
        "tab": "codebook",
        "rows": [(code, depth, people.get(code.pk, 0), quotations.get(code.pk, 0)) for code, depth in tree.walk()],
        "options": forms.code_options(tree),
        "undoable": undoable(request.user, study),
    }
    return render(request, "coding/codebook.html", context)


@in_study
def code_page(request: Request, study: Study, code_id: int) -> HttpResponse:
    """Show a code with its quotations. A POST moves, merges, splits or deletes it, or else saves its description."""
    code = get_object_or_404(Code.objects.of(study), pk=code_id)
    user = request.user
    match request.POST.get("do"):
        case "move":
            codebook.move(user, study, [code], **forms.MoveForm(request, study).require())
            return redirect(code)
        case "merge":
            merged = codebook.merge(user, code, **forms.MergeForm(request, study).require())
            return redirect(merged)
        case "split":
            ticked = numbers(request.POST.getlist("quotation"))
            new_code = codebook.split(user, code, quotations=ticked, **forms.SplitForm(request).require())
            return redirect(new_code)
        case "delete":
            codebook.delete(user, code, forms.posted_reason(request))
            return redirect("codebook", study.pk)
    form = forms.DescriptionForm(request, initial=vars(code))
    if form.submit(partial(codebook.describe, user, code)):
        return redirect(code)

    tree = Tree(study)
    family = tree.family(code.pk)
    all_codings = codings_of(study, user).not_dropped()
    evidence = all_codings.with_codes(family)
    negative_cases = np.unique(evidence.quotation[evidence.negative > 0])
    context = {
        "study": study,
        "tab": "codebook",
        "code": code,
        "form": form,
        "children": tree.children.get(code.pk, []),
        "together": _cooccurring_codes(tree, family, evidence, all_codings),
        "negative": len(negative_cases),
        "options": forms.code_options(tree),
        "undoable": undoable(user, study),
        **quotations_by_group(request, study, evidence),
    }
    return render(request, "coding/code.html", context)


def _cooccurring_codes(
    tree: Tree, family: list[int], evidence: Codings, all_codings: Codings
) -> list[tuple[Code, int]]:
    """Return the codes outside a family that most often overlap its evidence, each with its number of quotations."""
    nearby = all_codings.where(overlapping(all_codings.start, all_codings.end, evidence.start, evidence.end))
    counts = Counter(distinct_counts(nearby.code, nearby.quotation))
    others = [(tree.codes[pk], count) for pk, count in counts.most_common() if pk not in family]
    return others[:_MOST_COOCCURRING_CODES]
