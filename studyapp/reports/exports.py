"""The formats in which a study's codebook, quotations and whole project can be exported."""

from collections.abc import Callable
from dataclasses import dataclass

from django.contrib.auth.models import User

from pipeline.errors import InputError
from studyapp.core.models import Study
from studyapp.privacy.consent import Use
from studyapp.privacy.gate import Gate, Release, release
from studyapp.reports import coded_tables, refi_export


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    use: Use
    """The consent that it needs."""
    write: Callable[[Gate], bytes]


FORMATS = {
    "qdpx": Format("REFI-QDA project", "qdpx", Use.SHARE, refi_export.project),
    "nvivo": Format("REFI-QDA project, for NVivo", "qdpx", Use.SHARE, refi_export.project_for_nvivo),
    "qdc": Format("REFI-QDA codebook", "qdc", Use.QUOTE, refi_export.codebook),
    "xlsx": Format("Codebook and quotations, for Excel", "xlsx", Use.QUOTE, coded_tables.as_xlsx),
    "docx": Format("Codebook and quotations, for Word", "docx", Use.QUOTE, coded_tables.as_word),
    "csv": Format("Quotations, as CSV", "csv", Use.QUOTE, coded_tables.quotations_as_csv),
    "codebook-csv": Format("Codebook, as CSV", "csv", Use.QUOTE, coded_tables.codebook_as_csv),
}


def export(user: User, study: Study, file_format: str) -> Release:
    if file_format not in FORMATS:
        raise InputError(f"Choose one of these formats: {', '.join(FORMATS)}.")
    return release(user, study, FORMATS[file_format].use, file_format, FORMATS[file_format].write)
