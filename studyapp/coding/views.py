"""Coding an interview's answers."""

from dataclasses import dataclass
from itertools import groupby, pairwise

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from studyapp.coding import actions
from studyapp.coding.forms import CodingForm
from studyapp.coding.models import Code, Coding
from studyapp.core.access import Request, in_study
from studyapp.core.models import Study
from studyapp.interviews.models import Answer, Interview


@dataclass(frozen=True)
class CodedAnswer:
    answer: Answer

    def pieces(self) -> list[tuple[str, list[str]]]:
        """The text, cut wherever a quotation starts or ends, with the codes on each piece."""
        text, quotations = self.answer.text, [q for q in self.answer.quotations.all() if not q.detached]
        cuts = sorted({0, len(text), *(edge for q in quotations for edge in (q.start, q.end))})
        return [
            (
                text[a:b],
                [c.code.name for q in quotations if q.start <= a and b <= q.end for c in q.codings.all()],
            )
            for a, b in pairwise(cuts)
        ]


def _answers(study: Study) -> QuerySet[Answer]:
    answers = Answer.objects.of(study).select_related("question__step__run__patient")
    return answers.prefetch_related("quotations__codings__code", "quotations__conjectures")


def _answer_block(request: Request, study: Study, answer_id: int) -> HttpResponse:
    context = {
        "study": study,
        "coded": CodedAnswer(_answers(study).get(pk=answer_id)),
        "codes": Code.objects.of(study),
    }
    return render(request, "coding/answer_update.html", context)


@in_study
def coding(request: Request, study: Study, interview_id: int) -> HttpResponse:
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    answers = _answers(study).filter(interview=interview).order_by("question__step__position", "question")
    given = (answer for answer in answers if answer.text or answer.quotations.all())
    steps = [(step, list(map(CodedAnswer, own))) for step, own in groupby(given, lambda a: a.question.step)]
    context = {
        "study": study,
        "tab": "interviews",
        "interview": interview,
        "steps": steps,
        "codes": Code.objects.of(study),
    }
    return render(request, "coding/coding.html", context)


@require_POST
@in_study
def apply_code(request: Request, study: Study, answer_id: int) -> HttpResponse:
    answer = get_object_or_404(Answer.objects.of(study), pk=answer_id)
    actions.apply_code(request.user, answer, **CodingForm(request).require())
    return _answer_block(request, study, answer_id)


@require_POST
@in_study
def remove_coding(request: Request, study: Study, coding_id: int) -> HttpResponse:
    coding = get_object_or_404(Coding.objects.of(study), pk=coding_id)
    answer_id = coding.quotation.answer_id
    actions.remove_coding(request.user, coding)
    return _answer_block(request, study, answer_id)
