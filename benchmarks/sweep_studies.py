"""The sweep's features of a study, from transcripts to backups."""

from functools import partial

import krippendorff
import numpy as np

from analysis.qualitative import agreement
from analysis.qualitative.refi.reading import read_project
from analysis.qualitative.refi.writing import write_project
from analysis.qualitative.transcripts import read_transcript
from benchmarks.large_study import THEMES, invented_project
from benchmarks.people import name_of
from benchmarks.tools import measured, set_up
from benchmarks.workbench import PAGES

_UNIT_LENGTH = 300
"""Agreement is measured on units of this many characters."""


def studies(bench):
    """Time a study that usually has 20 interviews of 40,000 characters, with 5,000 codings."""
    project = invented_project(bench.rng, 20 * bench.scale)
    created = bench.user.post("studies/", {"name": "Large"})
    study = created.headers["Location"].removeprefix("/")
    _import_project(bench, study, project)
    _import_transcript(bench, study, project)
    _analysis(bench, study, project)
    _privacy(bench, study)
    _exports(bench, study, project)


def _import_project(bench, study, project):
    path = bench.folder / "study.qdpx"
    path.write_bytes(write_project(project))

    def read():
        with path.open("rb") as file:
            read_project(path.name, file)

    bench.row(
        "Import REFI-QDA",
        library=read,
        command=bench.command("import_qdpx", path),
        page=bench.submit(f"{study}exchange/", {}, {"file": (path.name, path.read_bytes())}),
    )
    for home in (bench.home, bench.server.home):
        set_up(home, "prepare_study()")


def _import_transcript(bench, study, project):
    """Time a transcript that is usually as long as one interview."""
    sources = project.sources[1 : 1 + bench.scale]
    lines = " ".join(source.text for source in sources).split("\n")
    path = bench.folder / "P900.txt"
    path.write_text("".join(f"Speaker {number % 2}: {line}\n\n" for number, line in enumerate(lines)))
    bench.row(
        "Import a transcript",
        library=partial(read_transcript, path.name, path.read_bytes()),
        command=bench.command("import_transcript", path, "--study", "Large"),
        page=bench.submit(f"{study}transcripts/new/", {}, {"file": (path.name, path.read_bytes())}),
    )


def _analysis(bench, study, project):
    """Time the coding page's text, the searches and the tables."""
    open_transcript = partial(bench.user.get, f"{study}interviews/1/coding/", headers={"Accept": "application/json"})
    bench.row("Open a transcript", page=open_transcript)
    bench.user.get(f"{study}search/?q=a&any=1")  # The first search loads what all the others use.
    ours, theirs = _agreement(project, range(THEMES, THEMES + 10))
    for name, address in PAGES.items():
        page = bench.page(study + address)
        if name == "Agreement":
            bench.row(name, library=ours, page=page, peer=theirs, peer_name="krippendorff", peer_is_slow=True)
        else:
            bench.row(name, page=page)


def _coded_spans(project):
    """Return a row of code, coder, start and end for each coding, with the texts laid end to end, and their length."""
    coders = list(project.users)
    code_numbers = {code.guid: number for number, code in enumerate(project.codes)}
    spans = []
    offset = 0
    for source in project.sources:
        for selection in source.selections:
            (coding,) = selection.codings
            start = offset + selection.start
            end = offset + selection.end
            spans.append((code_numbers[coding.code], coders.index(coding.user), start, end))
        offset += len(source.text)
    return np.array(spans), offset


def _agreement(project, codes):
    """Return two functions: our measures with their intervals, and the usual alpha alone with as many resamples."""
    spans, length = _coded_spans(project)
    edges = np.arange(0, length + _UNIT_LENGTH, _UNIT_LENGTH)
    units = len(edges) - 1
    coders = len(project.users)
    material = agreement.Material(edges[:-1], edges[1:], np.ones((units, coders), dtype=bool), spans)

    @np.errstate(invalid="ignore")
    def theirs():
        rng = np.random.default_rng(0)
        for code in codes:
            _, coder, start, _ = spans[spans[:, 0] == code].T
            applied = np.zeros((coders, units))
            applied[coder, start // _UNIT_LENGTH] = 1
            for _ in range(agreement.RESAMPLES):
                resample = applied[:, rng.integers(0, units, units)]
                krippendorff.alpha(resample, value_domain=[0, 1], level_of_measurement="nominal")

    return partial(agreement.measure, material, len(project.codes), list(codes)), theirs


def _privacy(bench, study):
    """Time the pages that search the whole study for the second participant's traces. They change nothing."""
    anonymise = f"{study}interviews/2/anonymise/"
    bench.row("Suggest names to anonymise", page=bench.page(anonymise))
    named_people = [name_of(1), name_of(2)]
    ticked_names = {
        "do": "check",
        "chosen": [0, 1],
        "words": ["; ".join([name, *name.split()]) for name in named_people],
        "replacement": ["[Person 1]", "[Person 2]"],
    }

    def before_and_after():
        answer = bench.submit(anonymise, ticked_names)()
        assert 'name="erase"' in answer.text, "The page lists no occurrence to replace."

    bench.row("Anonymise: before and after", page=before_and_after)
    bench.row("Withdrawal: before and after", page=bench.page(f"{study}participants/2/withdraw/"))


def _exports(bench, study, project):
    """Time the files that pass the privacy gate, which leaves out two interviews in ten."""
    for file_format in ("qdpx", "xlsx"):
        bench.row(
            f"Export {file_format}",
            library=partial(write_project, project) if file_format == "qdpx" else None,
            command=bench.command("export", "Large", "--out", bench.folder / f"out.{file_format}"),
            page=bench.page(f"{study}export/{file_format}/"),
        )
    for file_format in ("html", "docx"):
        bench.row(
            f"Report as {file_format}",
            command=bench.command("report", "Large", "--out", bench.folder / f"out.{file_format}"),
            page=bench.page(f"{study}report.{file_format}"),
        )


def backups(bench):
    """Time the backup and the restoring of all that the sweep's commands have stored."""
    backup = bench.folder / "backup.zip"
    bench.row("Back up", command=bench.command("backup", backup))
    bench.row("Restore", command=partial(measured, bench.folder / "restored", "restore", backup))


PARTS = (studies, backups)
