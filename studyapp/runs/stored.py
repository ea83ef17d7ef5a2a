"""Explanations as files. A run never changes, so each is made once."""

import json
from importlib import metadata
from pathlib import Path

from explanations.kinds import Explanation, Kind
from pipeline.storage import atomic, checksum
from studyapp.runs.models import Run

TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf", "json": "application/json"}
SECTIONS = "sections"
"""The format of an explanation that pages show as text."""


def key_of(run: Run, kind: Kind, at: str) -> str:
    return checksum(
        run.key.hex, run.patient.sealed_after, kind.key, at * ("moment" in kind.takes), metadata.version("ictalens")
    )


def path_of(run: Run, kind: Kind, at: str, file_format: str) -> Path:
    return run.folder.parent / "figures" / f"{key_of(run, kind, at)}.{file_format}"


def explain(run: Run, kind: Kind, at: str) -> Explanation:
    from explanations import moments

    result = run.open()
    patient = run.dataset.open() if run.dataset and "patient" in kind.takes else None
    return kind.explain(result, moments.parse(result, at) if at and "moment" in kind.takes else None, patient)


def as_bytes(run: Run, explanation: Explanation, file_format: str) -> bytes:
    if file_format == SECTIONS:
        return json.dumps(getattr(explanation, "sections", None)).encode()
    if file_format == "json":
        from explanations.data import to_json

        return to_json(explanation).encode()
    from explanations.figures import render

    return render(explanation, file_format, str(run))


def make(run: Run, kind: Kind, at: str, *file_formats: str) -> None:
    paths = {file_format: path_of(run, kind, at, file_format) for file_format in file_formats}
    explanation = explain(run, kind, at)
    for file_format, path in paths.items():
        with atomic(path) as draft:
            draft.write_bytes(as_bytes(run, explanation, file_format))


def read(run: Run, kind: Kind, at: str, file_format: str) -> bytes | None:
    """None for a slow kind that no job has made yet."""
    path = path_of(run, kind, at, file_format)
    if not path.exists() and not kind.slow:
        make(run, kind, at, file_format)
    return path.read_bytes() if path.exists() else None
