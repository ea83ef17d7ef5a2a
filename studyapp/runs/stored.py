"""Explanations as files. A run never changes, so each is made once.

Every command loads this module, so whatever loads NumPy or matplotlib is imported only where it is used.
"""

import json
from collections.abc import Iterable
from importlib import metadata
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

from django.utils.text import capfirst

from explanations.kinds import Explanation, Kind
from pipeline.storage import atomic, checksum, remove
from studyapp.runs.models import Run

if TYPE_CHECKING:
    from explanations.overview.time_plot import Overlay

TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf", "json": "application/json"}
"""The content type of each format in which an explanation can be downloaded."""
SECTIONS = "sections"
"""The format of an explanation that pages show as text."""


def key_of(run: Run, kind: Kind, at: str) -> str:
    """Return a checksum of all that an explanation depends on, so that a new seal or an upgrade makes it afresh."""
    place = at if kind.takes_place else ""
    return checksum(run.key.hex, run.subject.sealed_after, kind.key, place, metadata.version("ictalens"))


def path_of(run: Run, kind: Kind, at: str, file_format: str) -> Path:
    """Return where an explanation at the place `at` is kept, whether or not it has been made."""
    return _figures_of(run) / f"{key_of(run, kind, at)}.{file_format}"


def _figures_of(run: Run) -> Path:
    return run.folder.parent / "figures" / run.key.hex


def forget(run: Run) -> None:
    """Delete a run's stored explanations. Loose ones, which do not say whose they are, go too."""
    remove(_figures_of(run))
    for path in _figures_of(run).parent.glob("[!.]*.*"):
        path.unlink(missing_ok=True)


def as_bytes(run: Run, explanation: Explanation, file_format: str) -> bytes:
    """Write one of the run's explanations in a format of `TYPES`, or as its `SECTIONS`."""
    if file_format == SECTIONS:
        return json.dumps(getattr(explanation, "sections", None)).encode()
    if file_format == "json":
        from explanations.data import to_json

        return to_json(explanation).encode()
    from explanations.drawing.figures import render

    return render(explanation, file_format, str(run))


def make(run: Run, kind: Kind, at: str, *file_formats: str) -> None:
    """Compute an explanation once, and store it in each of these formats."""
    paths = {file_format: path_of(run, kind, at, file_format) for file_format in file_formats}
    explanation = run.kind.explain(kind, at)
    for file_format, path in paths.items():
        with atomic(path) as draft:
            draft.write_bytes(as_bytes(run, explanation, file_format))


def read(run: Run, kind: Kind, at: str, file_format: str) -> bytes | None:
    """Return an explanation's file. A quick kind is made if need be; a slow one is None until a job has made it."""
    path = path_of(run, kind, at, file_format)
    if not path.exists() and not kind.slow:
        make(run, kind, at, file_format)
    return path.read_bytes() if path.exists() else None


def overlays(run: Run, others: Iterable[int | str]) -> list["Overlay"]:
    """Return the patient's runs with the IDs `others`, each with a label and a colour, to draw behind this run."""
    from explanations.drawing.palette import OTHER_RUNS
    from explanations.overview.time_plot import Overlay

    wanted_ids = {str(other_id) for other_id in others}
    chosen = [other for other in run.subject.runs.order_by("pk") if str(other.pk) in wanted_ids]
    layers = []
    for other, colour in zip(chosen, cycle(OTHER_RUNS)):
        is_retrain = other.parent_id == run.pk
        label = capfirst(other.variant) if is_retrain else other.short
        layers.append(Overlay(label, colour, other.kind.with_timeline().open()))
    return layers


def overlaid(run: Run, others: Iterable[int]) -> bytes:
    """Draw the run's time plot as PNG, with the runs that have the IDs `others` behind it."""
    from explanations.overview import time_plot

    chart = time_plot.explain(run.kind.with_timeline().open(), overlays(run, others))
    return as_bytes(run, chart, "png")
