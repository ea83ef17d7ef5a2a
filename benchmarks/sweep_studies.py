"""The sweep's features of a study, from transcripts to backups."""

from functools import partial

import krippendorff
import numpy as np

from analysis.qualitative import agreement
from analysis.qualitative.refi.reading import read_project
from analysis.qualitative.refi.writing import write_project
from analysis.qualitative.transcripts import read_transcript
from benchmarks.large_study import ALL_FINISHED, invented_project
from benchmarks.tools import measured
from benchmarks.workbench import PAGES


def _agreement(project, codes):
    """Our measures with their intervals, and the usual way of getting alpha alone with as many resamples."""
    coders, numbers = list(project.users), {code.guid: n for n, code in enumerate(project.codes)}
    starts = np.cumsum([0, *(len(source.text) for source in project.sources)])
    spans = np.array(
        [
            (numbers[coding.code], coders.index(coding.user), first + selection.start, first + selection.end)
            for source, first in zip(project.sources, starts, strict=False)
            for selection in source.selections
            for coding in selection.codings
        ]
    )
    edges = np.arange(0, starts[-1] + 300, 300)
    material = agreement.Material(edges[:-1], edges[1:], np.ones((len(edges) - 1, 2), dtype=bool), spans)

    @np.errstate(invalid="ignore")
    def theirs():
        rng = np.random.default_rng(0)
        for code in codes:
            said, own = np.zeros((2, len(edges) - 1)), spans[spans[:, 0] == code]
            said[own[:, 1], own[:, 2] // 300] = 1
            for _ in range(agreement.RESAMPLES):
                krippendorff.alpha(
                    said[:, rng.integers(0, said.shape[1], said.shape[1])],
                    value_domain=[0, 1],
                    level_of_measurement="nominal",
                )

    return partial(agreement.measure, material, len(project.codes), list(codes)), theirs


def studies(bench):
    """Usually 20 interviews of 40,000 characters, with 5,000 codings."""
    project, path, user = invented_project(bench.rng, 20 * bench.scale), bench.folder / "study.qdpx", bench.user
    path.write_bytes(write_project(project))
    study = user.post("studies/", {"name": "Large"}).headers["Location"][1:]

    def read():
        with path.open("rb") as file:
            read_project(path.name, file)

    upload = bench.submit(f"{study}exchange/", {}, {"file": (path.name, path.read_bytes())})
    bench.row("Import REFI-QDA", read, bench.command("import_qdpx", path), upload)
    for home in (bench.home, bench.server.home):
        measured(home, "shell", "-c", ALL_FINISHED)
    lines = " ".join(source.text for source in project.sources[1 : 1 + bench.scale]).split("\n")
    (spoken := bench.folder / "P900.txt").write_text(
        "".join(f"Speaker {n % 2}: {line}\n\n" for n, line in enumerate(lines))
    )
    bench.row(
        "Import a transcript",
        partial(read_transcript, spoken.name, spoken.read_bytes()),
        bench.command("import_transcript", spoken, "--study", "Large"),
        bench.submit(f"{study}transcripts/new/", {}, {"file": (spoken.name, spoken.read_bytes())}),
    )
    bench.row(
        "Open a transcript",
        page=partial(user.get, f"{study}interviews/1/coding/", headers={"Accept": "application/json"}),
    )
    user.get(f"{study}search/?q=a&any=1")
    ours, theirs = _agreement(project, range(20, 30))
    for name, address in PAGES.items():
        peers = {"library": ours, "peer": theirs, "peer_name": "krippendorff", "at_any_size": False}
        bench.row(name, page=bench.page(study + address), **peers if name == "Agreement" else {})
    bench.row("Suggest names to anonymise", page=bench.page(f"{study}interviews/2/anonymise/"))
    out = bench.folder / "out"
    for name in ("qdpx", "xlsx"):
        library = partial(write_project, project) if name == "qdpx" else None
        bench.row(
            f"Export {name}",
            library,
            bench.command("export", "Large", "--out", out.with_suffix(f".{name}")),
            bench.page(f"{study}export/{name}/"),
        )
    for name in ("html", "docx"):
        bench.row(
            f"Report as {name}",
            None,
            bench.command("report", "Large", "--out", out.with_suffix(f".{name}")),
            bench.page(f"{study}report.{name}"),
        )


def backups(bench):
    """Of all that the sweep has stored."""
    bench.row("Back up", command=bench.command("backup", bench.folder / "backup.zip"))
    bench.row("Restore", command=partial(measured, bench.folder / "restored", "restore", bench.folder / "backup.zip"))


PARTS = studies, backups
