"""Reading transcripts in each format into turns."""

import io
import json
import re
import textwrap

import docx
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from analysis.qualitative.transcripts import read_transcript
from explanations.drawing.figures import styled
from pipeline.errors import InputError


def turns(content, name="t"):
    content = content.encode() if isinstance(content, str) else content
    return [(turn.speaker, turn.start, turn.text) for turn in read_transcript(name, content).turns]


def as_word(text):
    document = docx.Document()
    file = io.BytesIO()
    for line in text.splitlines():
        document.add_paragraph(line)
    document.save(file)
    return file.getvalue()


def as_pdf(text):
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, 90, break_on_hyphens=False)]
    file = io.BytesIO()
    with styled(), PdfPages(file) as pages:
        for first in range(0, len(lines), 50):
            figure = Figure((8, 11))
            figure.text(0.05, 0.95, "\n".join(lines[first : first + 50]), size=8, va="top")
            pages.savefig(figure)
    return file.getvalue()


def saved_on_windows(text):
    return [*(text.replace("\n", "\r\n").encode(code) for code in ("utf-8-sig", "utf-16", "cp1252")), as_word(text)]


@pytest.mark.parametrize("number", range(1, 6))
def test_real_interviews_keep_every_word_and_have_two_speakers(real_data, number):
    text = (real_data / "interviews" / f"P{number}.txt").read_text("utf-8")
    labelled = (line.split(":", 1) for line in text.splitlines() if line.strip())
    expected = [(who.replace("Particpant", "Participant"), None, " ".join(words.split())) for who, words in labelled]
    versions = [text, *saved_on_windows(text)]
    if number == 5:
        versions.append(as_pdf(text))
    for content in versions:
        assert turns(content) == expected


def test_real_subtitles(real_data):
    files = {path.stem: path.read_text("utf-8-sig") for path in (real_data / "transcripts").iterdir()}
    voices = re.findall(r"<v (.*?)>(.*?)</v>", files["teams_lorem"], re.DOTALL)
    assert [(who, words) for who, _, words in turns(files["teams_lorem"])] == [
        (who, " ".join(words.split())) for who, words in voices
    ]
    assert turns(files["teams_no_speakers"])[1] == (
        "",
        4.388,
        "I think that automatically starts transcription. Yes, it",
    )
    assert turns(files["plain_sample"])[::4] == [("", 0.5, "Caption text #1"), ("", 21.58, "Caption text #5")]
    for text in files.values():
        assert [turns(content) for content in saved_on_windows(text)] == [turns(text)] * 4


@pytest.mark.parametrize(
    "content",
    [
        "WEBVTT\n\n1\n00:00:05.000 --> 00:00:07.000\nAna Sá: One thing: it’s 3 < 4.\n\n2\n00:01:10.000 --> 00:01:12.000\nP 2: 42\n",
        "WEBVTT\n\nNOTE made up\n\n0:1:10.0 --> 0:1:12.0\n<v P 2>42</v>\n\nx\n0:0:5.0 --> 0:0:7.0\n<v Ana\nSá>One thing: it’s\n3 &lt; 4.</v>",
        "1\n00:00:05,000 --> 00:00:07,000\nAna Sá: One thing: <i>it’s</i> 3 < 4.\n\n2\n00:01:10,000 --> 00:01:12,000\nP 2: 42\n",
        "Ana Sá  0:05\nOne thing: it’s\n3 < 4.\n\nP 2  1:10  \n42\n",
        "[00:00:05] Ana Sá: One thing: it’s 3 < 4.\n[00:01:10] P 2: 42",
        "**Ana Sá** (0:05): One thing: it’s 3 < 4.\n\n\n**P 2** (1:10): 42",
        json.dumps(
            {
                "segments": [
                    {"start": 5, "speaker": "Ana Sá", "text": " One thing: it’s 3 < 4."},
                    {"start": 70, "speaker": "P 2", "text": "42"},
                ]
            }
        ),
    ],
)
def test_each_format_gives_the_same_turns(content):
    for saved in (content, *saved_on_windows(content)[:3]):
        assert turns(saved) == [("Ana Sá", 5, "One thing: it’s 3 < 4."), ("P 2", 70, "42")]


def test_teams_odd_times():
    cues = "WEBVTT\n\n0:0:10.20 --> 0:0:11.0\nLater\n\n0:0:-6.-820 --> 0:0:-5.-1\nEarlier\n"
    assert turns(cues) == [("", -6.82, "Earlier"), ("", 10.02, "Later")]


def test_a_title_stays_and_alike_speakers_are_not_merged():
    read = turns(
        "Round one\n\n" + "Participant A: Yes.\n\n" * 12 + "Participant B: No.\n\nAnd more.\n\nPARTICIPANT A: So."
    )
    assert [read[0], *read[-2:]] == [
        ("", None, "Round one"),
        ("Participant B", None, "No.\nAnd more."),
        ("Participant A", None, "So."),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no text"),
        (b"WEBVTT\n", "has no text"),
        (b"PK\3\4junk", "not a Word"),
        (b"%PDF-1.4 junk", "damaged"),
        (b'{"segments": [1]}', "Whisper"),
    ],
)
def test_what_is_no_transcript_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        turns(content)
