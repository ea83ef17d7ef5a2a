"""A large study of invented words."""

import uuid

import numpy as np

from analysis.qualitative.refi.project import Case, Code, Coding, Project, Selection, Source
from analysis.qualitative.refi.writing import write_project
from benchmarks.tools import measured

INTERVIEWS, CODES, CODINGS, CHARACTERS, LONGEST = 200, 500, 50_000, 40_000, 300_000
ALL_FINISHED = """
Study.objects.update(blind=False)
Finished.unscoped.bulk_create(
    Finished(study=c.study, interview=i, coder=c) for c in Coder.unscoped.all() for i in Interview.objects.of(c.study)
)
"""


def invented_project(rng, interviews=INTERVIEWS):
    def guid():
        return str(uuid.UUID(bytes=rng.bytes(16)))

    syllables = [a + b for a in "bdfgklmnprst" for b in "aeiou"]
    words = np.array(["".join(rng.choice(syllables, rng.integers(1, 4))) for _ in range(8000)])
    project = Project("Large", users={guid(): "First coder", guid(): "Second coder"})
    for n in range(CODES):
        project.codes.append(Code(guid(), f"{words[n]} {n}", project.codes[n % 20].guid if n >= 20 else ""))
    sizes = np.array([LONGEST, *[CHARACTERS] * (interviews - 1)])
    for n, (size, count) in enumerate(
        zip(sizes, rng.multinomial(CODINGS * interviews // INTERVIEWS, sizes / sizes.sum()), strict=True)
    ):
        lines = words[(rng.zipf(1.2, (size // 150, 60)) - 1) % len(words)]
        source = Source(guid(), f"Interview {n}", "\n".join(map(" ".join, lines))[:size])
        for start in rng.integers(0, size - 200, count).tolist():
            coding = Coding(guid(), project.codes[rng.integers(20, CODES)].guid, rng.choice(list(project.users)), None)
            source.selections.append(Selection(guid(), start, start + int(rng.integers(20, 200)), [coding]))
        project.sources.append(source)
        project.cases.append(Case(guid(), f"P{n}", {"Group": f"Group {n % 3}"}, [source.guid]))
    return project


def import_study(home, rng, interviews=INTERVIEWS):
    """As the first study, coded twice. Returns the seconds and MB of the import."""
    (project := home.with_suffix(".qdpx")).write_bytes(write_project(invented_project(rng, interviews)))
    found = measured(home, "import_qdpx", project)
    measured(home, "shell", "-c", ALL_FINISHED)
    return found
