"""Applying a test to stored runs, and deciding whether its data is new."""

from dataclasses import asdict
from typing import Any

from analysis.conjectures import Plan
from pipeline.errors import InputError
from pipeline.progress import Progress, within
from pipeline.storage import checksum
from studyapp.conjectures.models import Conjecture
from studyapp.runs import cohorts
from studyapp.runs.models import SEALED, Patient, Run, Seal, SegmentSet


def seen_so_far() -> dict[str, str]:
    """By patient, the end of the data that someone could have looked at."""
    from pipeline.clock import iso

    seen = {}
    for patient in Patient.objects.prefetch_related("seals", "datasets"):
        stored = [*patient.datasets.all(), *patient.runs.filter(dataset=None)]
        ends = [iso(each.open(sealed_too=True).timeline.end) for each in stored]  # type: ignore[attr-defined]
        unseen = [seal.after for seal in patient.seals.all() if not (seal.opened or seal.seen)]
        seen[str(patient.pk)] = min([max(ends, default=Seal.EVERYTHING), *unseen])
    return seen


def _runs(conjecture: Conjecture) -> list[Run]:
    """A registered conjecture goes on to a patient's later data, with the settings that it was raised on."""
    from studyapp.runs.training import train

    run = conjecture.run
    if conjecture.cohort:
        return cohorts.in_order(cohorts.latest_runs().filter(model=run.model, patient__simulated=run.whose.simulated))
    if conjecture.registered and not run.parent_id and run.dataset != run.whose.dataset and run.has_model:
        return [train(run.whose, run.model, run.open(sealed_too=True).settings)]
    if conjecture.registered and not run.has_model:
        return [cohorts.latest_runs().filter(model=run.model, patient=run.whose).first() or run]
    return [run]


def evaluate(conjecture: Conjecture, plan: Plan, progress: Progress) -> dict[str, Any]:
    """The values of an attempt. If any data is new since registering, only that is judged."""
    from pipeline.clock import iso

    if conjecture.run.segments:
        return _of_segments(conjecture.run, conjecture.run.segments, plan, progress)
    runs = [run for run in _runs(conjecture) if run.score]
    if not runs:
        raise InputError(SEALED)
    seen = {run: conjecture.seen.get(str(run.patient_id), Seal.EVERYTHING) for run in runs}
    new = [run for run in runs if conjecture.registered and iso(run.open().timeline.end) > seen[run]]
    runs = new or runs
    rows = [
        _row(run, plan, seen[run] if new else None, conjecture.cohort, within(progress, n, len(runs)))
        for n, run in enumerate(runs)
    ]
    scope = "cohort" if conjecture.cohort else conjecture.run.patient_id
    return {
        "rows": rows,
        "confirmatory": bool(new),
        "family": f"{plan.test} {scope} {bool(new)}",
        "fingerprint": checksum(
            asdict(plan), [(r.fingerprint, row["after"], row["until"]) for r, row in zip(runs, rows, strict=True)]
        ),
    }


def _of_segments(run: Run, segments: SegmentSet, plan: Plan, progress: Progress) -> dict[str, Any]:
    """Every segment has been scored already, so the result is exploratory."""
    from analysis.conjectures.segments import test
    from studyapp.segments.actions import add_run

    finding, retrains = test(run.classified(), plan, progress)
    row = {"run": run.pk, "patient": None, "name": segments.title, "after": None, "until": None}
    return {
        "rows": [
            row | {"finding": asdict(finding), "retrains": [add_run(segments, each, run).pk for each in retrains]}
        ],
        "family": f"{plan.test} segments {segments.pk}",
        "fingerprint": checksum(asdict(plan), run.fingerprint),
    }


def _row(run: Run, plan: Plan, after: str | None, in_cohort: bool, progress: Progress) -> dict[str, Any]:
    from analysis.conjectures.finding import Finding
    from analysis.conjectures.material import Material
    from pipeline.clock import iso, to_time
    from studyapp.runs.actions import add_retrain

    progress(0)
    # Nothing is fitted on test data, and what the retrains say of sealed data stays as hidden as the parent's.
    patient = run.dataset.open(sealed_too=True) if run.dataset else None
    first, last = (to_time(time) if time else None for time in (after, run.whose.sealed_after))
    material = Material(run.open(sealed_too=True), patient, run.model, first, last, progress)
    until = material.run.timeline.end
    try:
        finding = plan.apply(material)
    except InputError as error:
        if not in_cohort:
            raise
        finding = Finding("", needs=str(error))
    retrains = []
    for label, result in material.retrains.items():
        stood_in = not material.reads_features and result.model and result.model.features
        retrains.append(add_retrain(run, label, plan.model or ("logistic" if stood_in else run.model), result).pk)
    row = {"run": run.pk, "patient": run.patient_id, "name": run.whose.title, "after": after, "until": iso(until)}
    return row | {"finding": asdict(finding), "retrains": retrains}
