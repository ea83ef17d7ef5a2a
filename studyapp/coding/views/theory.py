"""These views show the theory: the links between categories, and the lessons of the themes."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studyapp.coding import codebook, forms
from studyapp.coding.codebook import Tree
from studyapp.coding.models import Code, Link
from studyapp.core.access import Request, in_study
from studyapp.core.actions import undoable
from studyapp.core.forms import numbers
from studyapp.core.models import Study

_MOST_LINKS_DRAWN = 200


@in_study
def theory(request: Request, study: Study) -> HttpResponse:
    """Show the theory map. A POST removes a link, or adds one."""
    if "remove" in request.POST:
        link = get_object_or_404(Link.objects.of(study), pk__in=numbers([request.POST["remove"]]))
        codebook.unlink(request.user, link)
        return redirect("theory", study.pk)
    if request.method == "POST":
        codebook.link(request.user, **forms.LinkForm(request, study).require())
        return redirect("theory", study.pk)

    context = {
        "study": study,
        "tab": "codebook",
        "options": forms.code_options(Tree(study)),
        "kinds": Link.KINDS,
        "links": Link.objects.of(study).select_related("origin", "target"),
        "lessons": Code.objects.of(study).exclude(lesson=""),
        "undoable": undoable(request.user, study),
    }
    return render(request, "coding/theory.html", context)


@in_study
def theory_figure(request: Request, study: Study) -> HttpResponse:
    """Draw the links around the core category, or around the most linked code if the study has chosen none."""
    from analysis.qualitative.theory_map import TheoryMap  # These two load matplotlib.
    from explanations.drawing import figures

    links = list(Link.objects.of(study).select_related("origin", "target")[:_MOST_LINKS_DRAWN])
    if not links:
        raise Http404
    linked_codes = [code for link in links for code in (link.origin, link.target)]
    core = Code.objects.of(study).filter(core=True).first()
    if core is None:
        core = max(linked_codes, key=linked_codes.count)
    theory_map = TheoryMap(
        names={code.pk: code.name for code in [core, *linked_codes]},
        links=[(link.origin_id, link.target_id, link.kind) for link in links],
        core=core.pk,
    )
    return HttpResponse(figures.render(theory_map, "svg"), "image/svg+xml")
