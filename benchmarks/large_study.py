"""A large study of invented words, coded by two coders."""

import uuid
from itertools import product

import numpy as np

from analysis.qualitative.refi.project import Case, Code, Coding, Note, Project, Selection, Source
from analysis.qualitative.refi.writing import write_project
from benchmarks.people import name_of
from benchmarks.tools import measured, set_up

INTERVIEWS = 200
CODES = 500
THEMES = 20
"""The first codes are themes, which hold the others and are not applied themselves."""
CODINGS_PER_INTERVIEW = 250
CHARACTERS = 40_000
LONGEST = 300_000
"""The first interview has this many characters, and the others have `CHARACTERS`."""
_VOCABULARY = 8000
_WORDS_PER_LINE = 60
_SHORTEST_LINE = 150
_SHORTEST_QUOTATION = 20
_LONGEST_QUOTATION = 200
"""These three are in characters."""


def invented_project(rng, interviews=INTERVIEWS):
    """Return the study as a REFI-QDA project. Each interview names two people, and a memo copies a passage of it."""
    words = _vocabulary(rng)
    project = Project("Large", users={_guid(rng): "First coder", _guid(rng): "Second coder"})
    for number in range(CODES):
        theme = project.codes[number % THEMES].guid if number >= THEMES else ""
        project.codes.append(Code(_guid(rng), f"{words[number]} {number}", theme))

    sizes = np.full(interviews, CHARACTERS)
    sizes[0] = LONGEST
    coding_counts = rng.multinomial(CODINGS_PER_INTERVIEW * interviews, sizes / sizes.sum())
    first_coder = next(iter(project.users))
    for number, (size, coding_count) in enumerate(zip(sizes, coding_counts, strict=True)):
        greeting = f"My name is {name_of(number)}, and I work with {name_of((number + 1) % interviews)}.\n"
        text = greeting + _speech(rng, words, size - len(greeting))
        source = Source(_guid(rng), f"Interview {number}", text)
        source.selections += _selections(rng, project, size, coding_count)
        project.sources.append(source)
        project.cases.append(Case(_guid(rng), f"P{number}", {"Group": f"Group {number % 3}"}, [source.guid]))
        memo = f"This is worth a second look: {text[-_LONGEST_QUOTATION:]}"
        project.notes.append(Note(_guid(rng), f"Memo {number}", memo, user=first_coder))
    return project


def _guid(rng):
    return str(uuid.UUID(bytes=rng.bytes(16)))


def _vocabulary(rng):
    """Return an array of words of one to three syllables."""
    syllables = ["".join(letters) for letters in product("bdfgklmnprst", "aeiou")]
    return np.array(["".join(rng.choice(syllables, rng.integers(1, 4))) for _ in range(_VOCABULARY)])


def _speech(rng, words, characters):
    """Return lines of words whose frequencies follow Zipf's law, as those of real speech do."""
    ranks = rng.zipf(1.2, (characters // _SHORTEST_LINE, _WORDS_PER_LINE)) - 1
    lines = words[ranks % len(words)]
    return "\n".join(" ".join(line) for line in lines)[:characters]


def _selections(rng, project, characters, count):
    """Return random passages of a text of this length, each with one code by one coder."""
    coders = list(project.users)
    selections = []
    for start in rng.integers(0, characters - _LONGEST_QUOTATION, count).tolist():
        code = project.codes[rng.integers(THEMES, CODES)]
        coding = Coding(_guid(rng), code.guid, rng.choice(coders), None)
        end = start + int(rng.integers(_SHORTEST_QUOTATION, _LONGEST_QUOTATION))
        selections.append(Selection(_guid(rng), start, end, [coding]))
    return selections


def import_study(home, rng, interviews=INTERVIEWS):
    """Import the study as a data folder's first, and return the `Cost` of the import."""
    path = home.with_suffix(".qdpx")
    path.write_bytes(write_project(invented_project(rng, interviews)))
    cost = measured(home, "import_qdpx", path)
    set_up(home, "prepare_study()")
    return cost
