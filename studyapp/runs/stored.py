"""Explanations as files. A run never changes, so each is made once."""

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
SECTIONS = "sections"
"""The format of an explanation that pages show as text."""


def key_of(run: Run, kind: Kind, at: str) -> str:
    return checksum(
        run.key.hex, run.subject.sealed_after, kind.key, at if kind.takes_place else "", metadata.version("ictalens")
    )


def path_of(run: Run, kind: Kind, at: str, file_format: str) -> Path:
    return _figures_of(run) / f"{key_of(run, kind, at)}.{file_format}"


def _figures_of(run: Run) -> Path:
    return run.folder.parent / "figures" / run.key.hex


def forget(run: Run) -> None:
    """Delete a run's stored explanations. Loose ones, which do not say whose they are, go too."""
    remove(_figures_of(run))
    for path in _figures_of(run).parent.glob("[!.]*.*"):
        path.unlink(missing_ok=True)


def as_bytes(run: Run, explanation: Explanation, file_format: str) -> bytes:
    if file_format == SECTIONS:
        return json.dumps(getattr(explanation, "sections", None)).encode()
    if file_format == "json":
        from explanations.data import to_json

        return to_json(explanation).encode()
    from explanations.drawing.figures import render

    return render(explanation, file_format, str(run))


def make(run: Run, kind: Kind, at: str, *file_formats: str) -> None:
    paths = {file_format: path_of(run, kind, at, file_format) for file_format in file_formats}
    explanation = run.kind.explain(kind, at)
    for file_format, path in paths.items():
        with atomic(path) as draft:
            draft.write_bytes(as_bytes(run, explanation, file_format))


def read(run: Run, kind: Kind, at: str, file_format: str) -> bytes | None:
    """None for a slow kind that no job has made yet."""
    path = path_of(run, kind, at, file_format)
    if not path.exists() and not kind.slow:
        make(run, kind, at, file_format)
    return path.read_bytes() if path.exists() else None


def overlays(run: Run, others: Iterable[int | str]) -> list["Overlay"]:
    """Those of the patient's runs that have these IDs."""
    from explanations.drawing.palette import OTHER_RUNS
    from explanations.overview.time_plot import Overlay

    wanted = set(map(str, others))
    chosen = [other for other in run.subject.runs.order_by("pk") if str(other.pk) in wanted]
    return [
        Overlay(
            capfirst(other.variant) if other.parent_id == run.pk else other.short,
            colour,
            other.kind.with_timeline().open(),
        )
        for other, colour in zip(chosen, cycle(OTHER_RUNS))
    ]


def overlaid(run: Run, others: Iterable[int]) -> bytes:
    """The time plot with other runs behind it, as PNG."""
    from explanations.overview import time_plot

    return as_bytes(run, time_plot.explain(run.kind.with_timeline().open(), overlays(run, others)), "png")
