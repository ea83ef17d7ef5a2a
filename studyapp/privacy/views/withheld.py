"""The page that lists the researchers' texts which exports withhold."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from pipeline.storage import checksum
from studyapp.core.access import Request, Right, change, requires
from studyapp.core.models import Action, Study
from studyapp.core.submissions import StalePage
from studyapp.interviews.marks import marks_on
from studyapp.interviews.models import Interview
from studyapp.privacy.consent import Use
from studyapp.privacy.gate import Gate
from studyapp.privacy.texts import Text


@requires(Right.MANAGE)
def withheld(request: Request, study: Study) -> HttpResponse:
    """A POST clears the marks of one text, which the owner has found to hold nobody's words."""
    if request.method == "POST":
        with change(request.user, study, Action.CLEAR_MARK, Right.MANAGE) as entry:
            text = _withheld_texts(study).get(request.POST.get("reviewed", ""))
            if text is None:
                raise StalePage("That text has changed, or is no longer withheld. Open the page again.")
            row = entry.about(text.row(study))
            marks = marks_on(row).filter(field=text.field)
            entry.remember(*marks)
            marks.delete()
        return redirect("withheld", study.pk)
    names = {interview.pk: interview.name for interview in Interview.objects.of(study).select_related("participant")}
    rows = [
        (key, text, sorted({names.get(pk or 0, "words that have been deleted") for pk in text.made_from}))
        for key, text in _withheld_texts(study).items()
    ]
    return render(request, "privacy/withheld.html", {"study": study, "tab": "participants", "rows": rows})


def _withheld_texts(study: Study) -> dict[str, Text]:
    """Those that any export withholds, each under a checksum of its place and its words."""
    return {checksum(text.key, text.value): text for use in Use for text in Gate(study, use).withheld_texts()}
