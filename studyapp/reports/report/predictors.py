"""This part of the report gives the methods and scores of the models that a study showed or tested."""

from collections.abc import Iterator

from analysis.documents import Block, Heading, Table
from pipeline.predictors import model_title
from studyapp.conjectures.models import Conjecture
from studyapp.core.models import Study
from studyapp.interviews.models import Step
from studyapp.runs import cohorts, formatting
from studyapp.runs.models import Run, SegmentSet


def predictors_part(study: Study) -> Iterator[Block]:
    """Yield a section for each model and each set of segments that a step or a conjecture refers to."""
    used_run_ids = [
        *Step.objects.of(study).values_list("run", flat=True),
        *Conjecture.objects.of(study).values_list("run", flat=True),
    ]
    yield Heading("Predictors")
    yield from _cohorts(study, used_run_ids)
    yield from _segment_classifiers(used_run_ids)


def _cohorts(study: Study, used_run_ids: list[int]) -> Iterator[Block]:
    """Yield each used model's scores on all of the study's patients, with simulated and real ones apart."""
    used = set(Run.objects.filter(pk__in=used_run_ids).values_list("model", "patient__simulated"))
    for group in cohorts.groups(study.patients.all()):
        if (group.model, group.simulated) not in used:
            continue
        title = model_title(group.model)
        if group.simulated:
            title += ", simulated patients"
        yield from _methods_and_scores(title, [run for run, _ in group.rows])
        yield formatting.cohort_sentences(group.summary)


def _segment_classifiers(used_run_ids: list[int]) -> Iterator[Block]:
    for segments in SegmentSet.objects.filter(runs__in=used_run_ids).distinct().order_by("name"):
        used_runs = segments.runs.filter(pk__in=used_run_ids).order_by("pk")
        scored_runs = [run for run in used_runs if run.score]
        if scored_runs:
            yield from _methods_and_scores(f"Classifiers of {segments.title}", scored_runs)


def _methods_and_scores(title: str, runs: list[Run]) -> Iterator[Block]:
    """Yield a heading, a paragraph for each different method among the runs, and a table of their scores."""
    yield Heading(title, 3)
    yield from dict.fromkeys(run.kind.method() for run in runs)
    yield Table(formatting.score_rows(runs))
