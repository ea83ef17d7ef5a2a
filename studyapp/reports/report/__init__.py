"""This package writes a study as one document. People's words and particulars appear only as far as the gate allows.

Each module writes one part. A part yields the document's blocks, and may add to `answers` what it knows of the COREQ
checklist, which ends the report.
"""

from importlib import metadata

from django.contrib.auth.models import User

from analysis.documents import Block, Heading, as_docx, as_html
from analysis.qualitative import coreq
from pipeline.errors import InputError
from studyapp.core.models import Study
from studyapp.privacy.consent import Use
from studyapp.privacy.gate import Gate, Release, release
from studyapp.reports.report.coding import coding_part
from studyapp.reports.report.conjectures import conjectures_part
from studyapp.reports.report.participants import participants_part
from studyapp.reports.report.predictors import predictors_part
from studyapp.reports.report.themes import themes_part

WRITERS = {"html": as_html, "docx": as_docx}


def write(user: User, study: Study, file_format: str) -> Release:
    """Write a study's report as `html` or `docx`, and log that it left the server."""
    if file_format not in WRITERS:
        raise InputError("A report can be written as .html or .docx.")

    def as_file(gate: Gate) -> bytes:
        return WRITERS[file_format](study.name, _blocks(gate))

    return release(user, study, Use.QUOTE, f"report as {file_format}", as_file)


def _blocks(gate: Gate) -> list[Block]:
    answers = {"orientation": "Grounded theory.", "software": f"Ictalens {metadata.version('ictalens')}."}
    blocks = [
        *predictors_part(gate.study),
        *participants_part(gate, answers),
        *coding_part(gate.study, answers),
        *themes_part(gate, answers),
        *conjectures_part(gate),
    ]
    return [*blocks, Heading("COREQ checklist"), "After Tong, Sainsbury and Craig (2007).", coreq.checklist(answers)]
