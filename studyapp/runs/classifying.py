"""Storing the runs of classifiers. A run that exists is not made again."""

from dataclasses import asdict

from analysis.classification import score_segments
from pipeline.segments.run import LIBRARIES, SegmentRun
from pipeline.segments.settings import SegmentSettings
from pipeline.storage import checksum, library_versions
from studyapp.runs.actions import storing
from studyapp.runs.models import Run, SegmentSet


def run_for(segments: SegmentSet, settings: SegmentSettings, parent: Run | None = None) -> Run:
    """Return the stored run of these settings, or a new one that is not saved yet."""
    fingerprint = checksum(segments.checksum, asdict(settings), library_versions(*LIBRARIES))
    stored = segments.runs.filter(fingerprint=fingerprint, parent=parent).first()
    if stored:
        return stored
    variant = settings.variant[: Run.MAX_VARIANT_LENGTH]
    return Run(segments=segments, model=settings.model, variant=variant, parent=parent, fingerprint=fingerprint)


def add_run(segments: SegmentSet, result: SegmentRun, parent: Run | None = None) -> Run:
    """Store a classifier's result with its score, unless the same run is stored already."""
    run = run_for(segments, result.settings, parent)
    if not run.pk:
        with storing() as folders:
            result.save(folders.assign(run))
            run.whole_score = score_segments(result).to_json()
            run.save()
    return run
