from functools import partial

from django.db.models import Count, Q
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studyapp.core.access import Request, in_study
from studyapp.core.models import Study
from studyapp.interviews import actions
from studyapp.interviews.forms import AnswerForm, InterviewForm
from studyapp.interviews.models import Guide, Interview, Question


@in_study
def study(request: Request, study: Study) -> HttpResponse:
    form = InterviewForm(request, study)
    if interview := form.submit(partial(actions.start_interview, request.user)):
        return redirect(interview)
    interviews = Interview.objects.of(study).select_related("participant", "guide")
    context = {
        "study": study,
        "tab": "interviews",
        "form": form,
        "guides": Guide.objects.of(study).annotate(length=Count("steps")).order_by("pk"),
        "interviews": interviews.annotate(answered=Count("answers", filter=~Q(answers__text=""))).order_by("pk"),
    }
    return render(request, "interviews/study.html", context)


@in_study
def interview(request: Request, study: Study, interview_id: int, number: int) -> HttpResponse:
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    steps = list(interview.guide.steps.all())
    if not 1 <= number <= len(steps):
        raise Http404
    step = steps[number - 1]
    answers = {answer.question_id: answer for answer in interview.answers.filter(question__step=step)}
    context = {
        "study": study,
        "interview": interview,
        "steps": steps,
        "step": step,
        "number": number,
        "questions": [(question, answers.get(question.pk)) for question in step.questions.all()],
    }
    return render(request, "interviews/interview.html", context)


@require_POST
@in_study
def save_answer(request: Request, study: Study, interview_id: int, question_id: int) -> HttpResponse:
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    question = get_object_or_404(Question.objects.of(study), pk=question_id, step__guide=interview.guide_id)
    try:
        answer = actions.save_answer(request.user, interview, question, **AnswerForm(request).require())
    except actions.StaleAnswer as stale:
        return JsonResponse({"revision": stale.answer.revision, "text": stale.answer.text}, status=409)
    return JsonResponse({"revision": answer.revision})


@require_POST
@in_study
def finish(request: Request, study: Study, interview_id: int) -> HttpResponse:
    actions.finish_interview(request.user, get_object_or_404(Interview.objects.of(study), pk=interview_id))
    return redirect(study)
