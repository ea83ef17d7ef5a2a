"""Spoiling valid files at random. A reader may accept or refuse the result, and must do nothing else."""

import io
import json
import random
import re
import shutil
import warnings
import zipfile

import edfio
import numpy as np

from analysis.qualitative.refi.project import Case, Code, Coding, Project, Selection, Source
from analysis.qualitative.refi.reading import read_project
from analysis.qualitative.refi.writing import write_project
from analysis.qualitative.transcripts import read_transcript
from pipeline.errors import InputError
from pipeline.recordings.folders import read_patient
from pipeline.recordings.inspection import describe
from pipeline.recordings.outputs import read_outputs
from pipeline.segments.reading import read_segments
from tests.builders import noise, write_edf

ODD = [
    *(b"", b"\0", b"\xff", b"\n", b"\r", b'"', b",", b";", b"\t", b" ", b"-", b":", b".", b"<", b"&", b"\x14"),
    *(b"0", b"-1", b"24", b"99", b"9999", b"9" * 30, b"1e308", b"1e-308", b"nan", b"inf", b"null", b"[]"),
    *(text.encode() for text in ("²", "٣", "😀", "\u2028", "İ")),
]
TIMES = [f"2020-03-28 20:00:{second:02}" for second in range(5, 60, 5)]
SEIZURES = "onset,end,type\n2020-03-28 20:00:20,2020-03-28 20:00:30,focal\n"


def spoiled(content, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        if not (places := [found.span() for found in re.finditer(rb"\d+|\w+|[^ \0]", content[:3000])]):
            break
        (start, end), odd, how = rng.choice(places), rng.choice(ODD), rng.random()
        if how < 0.45:
            content = content[:start] + odd + content[end:]
        elif how < 0.8:  # In place, for formats whose fields have a fixed width.
            content = content[:start] + odd.ljust(end - start) + content[max(end, start + len(odd)) :]
        elif how < 0.97:
            first, last = sorted((start, rng.choice(places)[0]))
            content = content[:first] + content[first:last] * rng.choice([0, 2]) + content[last:]
        else:
            content = content[:start]
    return content


def _project():
    guids = [f"{n}" * 8 + "-0000-4000-8000-" + "0" * 12 for n in range(8)]
    selection = Selection(guids[0], 2, 6, [Coding(guids[1], guids[2], guids[3], None)])
    project = Project("P", users={guids[3]: "Coder"}, codes=[Code(guids[2], "a"), Code(guids[4], "b", guids[2])])
    project.sources.append(Source(guids[5], "One", "😀 Some words.\nMore.", [selection]))
    project.cases.append(Case(guids[6], "P1", {"Group": "A"}, [guids[5]]))
    with zipfile.ZipFile(io.BytesIO(write_project(project))) as archive:
        return {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}


def _read_zipped(folder):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path in folder.iterdir():
            archive.write(path, path.name)
    return read_project("p.qdpx", file)


def _read_eeg(folder):
    (path,) = folder.glob("*.edf")
    describe(path)
    read_patient(folder).store(folder / "stored")


def targets(scratch):
    """By name: the reader of a folder, the files to spoil, and the files to leave."""
    notes = [edfio.EdfAnnotation(2, 3, "Seizure")]
    annotated = write_edf(scratch / "a.edf", {"C3": noise(10, rate=32)}, rate=32, annotations=notes).read_bytes()
    edf = write_edf(scratch / "b.edf", {"C3": noise(60, rate=32)}, rate=32).read_bytes()
    spans = "start,end,{}\n2020-03-28 20:00:00,28.03.2020 20:00:30,{}\n"
    history = {
        "seizures.csv": SEIZURES,
        "vigilance.csv": spans.format("state", "N2"),
        "events.csv": spans.format("label", "meal"),
    }
    segments = {
        "segments": [{"start": 1.5, "text": "Some words.", "speaker": "A"}, {"timestamp": [3, 4], "text": "More."}]
    }
    transcripts = {
        "a.vtt": "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.500\n<v A>Some words.</v>\n\n0:0:3.20 --> 0:0:4.0\nB: More.\n",
        "b.txt": "[00:01] Ann: Some words.\n\nBo (1:02:03): More.\n\nAnn  0:15\nAnd more.\n",
        "c.json": json.dumps(segments),
    }
    chbmit = (
        "File Name: chb01_01.edf\nFile Start Time: 20:00:00\nFile End Time: 20:01:00\nNumber of Seizures in File: 1\n"
    )
    chbmit += "Seizure Start Time: 10 seconds\nSeizure End Time: 20 seconds\n"
    siena = "Seizure n 1\nFile name: PN00-1.edf\nRegistration start time: 20.00.00\nRegistration end time: 20.01.00\n"
    siena += "Seizure start time: 20.00.10\nSeizure end time: 20.00.20\n"
    bids = {
        "sub-1_events.tsv": "onset\tduration\teventType\tdateTime\n10.0\t5.0\tsz\t2020-03-28 20:00:00\n",
        "sub-1_scans.tsv": "filename\tacq_time\nsub-1_eeg.edf\t2020-03-28T20:00:00Z\n",
    }
    tuh = "# duration = 60.00 secs\nchannel,start_time,stop_time,label,confidence\nTERM,10.0,20.0,seiz,1.0\n"
    bonn = "\n".join(map(str, np.arange(4097) % 37))
    return {
        "edf": (_read_eeg, {"a.edf": annotated}, {}),
        "features": (
            read_patient,
            history | {"features.csv": "time,C3__activity\n" + "".join(f"{t},1.5\n" for t in TIMES)},
            {},
        ),
        "output": (
            lambda folder: read_outputs(folder, 30),
            {
                "seizures.csv": SEIZURES,
                "output.csv": "time,firing_power,alarm\n" + "".join(f"{t},0.5,0\n" for t in TIMES),
            },
            {},
        ),
        "chbmit": (read_patient, {"chb01-summary.txt": chbmit}, {"chb01_01.edf": edf}),
        "siena": (read_patient, {"Seizures-list-PN00.txt": siena}, {"PN00-1.edf": edf}),
        "bids": (read_patient, bids, {"sub-1_eeg.edf": edf}),
        "tuh": (read_patient, {"a.csv_bi": tuh}, {"a.edf": edf}),
        "segments": (
            lambda folder: read_segments(folder / "t.csv"),
            {"t.csv": ",a,b,patient,y\nr,1.5,2,A,0\ns,3,,B,1\nt,4,5,B,0\n"},
            {},
        ),
        "bonn": (read_segments, {"Z001.txt": bonn}, {"S001.txt": bonn}),
        "transcripts": (
            lambda folder: [read_transcript(p.name, p.read_bytes()) for p in folder.iterdir()],
            transcripts,
            {},
        ),
        "refi": (_read_zipped, _project(), {}),
    }


def fuzz(target, scratch, seeds):
    """The seeds on which the reader broke, with how, and the number that it refused."""
    read, files, fixed = target
    files, fixed = (
        {name: c.encode() if isinstance(c, str) else c for name, c in own.items()} for own in (files, fixed)
    )
    broken, refused, folder = {}, 0, scratch / "P1"
    for seed in (None, *seeds):
        rng = random.Random(seed)
        name = rng.choice(sorted(files))
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for own, content in (files | fixed).items():
            (folder / own).write_bytes(spoiled(content, rng) if own == name and seed is not None else content)
        try:
            with warnings.catch_warnings(action="ignore"):
                read(folder)
        except Exception as error:
            refused += 1
            if seed is None or not isinstance(error, InputError):
                broken[seed] = error
    return broken, refused
