"""Markup, formulas and odd Unicode go into every field, file name and channel name, and come out as text."""

import csv
import io
import re
import zipfile
from html import unescape
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from explanations.kinds import KINDS
from studyapp.coding import codebook
from studyapp.interviews import people
from studyapp.privacy.anonymising import approve
from studyapp.privacy.people import save_identity
from studyapp.reports import exports
from studyapp.runs.models import MarkedMoment, Run
from tests.builders import ONSET_HOURS, at, feature_frame, noise, table_patient, write_edf
from tests.studyapp.test_access import read, urls
from tests.world import make_world

HOSTILE = '=1+<blink x="1">{{7}}$\\x$&amp;\u202eא😀'


def hostile(plain):
    return HOSTILE + plain


@pytest.fixture
def world(client, tmp_path):
    folder = table_patient(
        tmp_path / "input", feature_frame().rename(columns=lambda name: name.replace("T7", hostile("T7")))
    )
    onsets = list(map(at, ONSET_HOURS))
    pd.DataFrame({"onset": onsets, "type": hostile("type")}).to_csv(folder / "seizures.csv", index=False)
    pd.DataFrame({"start": onsets, "label": hostile("event")}).to_csv(folder / "events.csv", index=False)
    made = make_world(folder, hostile)
    attributes = {hostile("key"): hostile("value")}
    people.save_participant(
        made.owner, made.participant, made.participant.pseudonym, made.participant.group, attributes=attributes
    )
    codebook.describe(
        made.owner, made.theme, made.theme.name, hostile("why"), examples=hostile("e"), lesson=hostile("l")
    )
    MarkedMoment.objects.create(
        run=made.run, start=str(at(23)), end=str(at(24)), label=hostile("label"), note=hostile("n")
    )
    approve(made.owner, made.interview)
    client.force_login(made.owner)
    return made


def xml_texts(content):
    """It must parse, and have no element of ours."""
    root = ElementTree.fromstring(content)
    assert not any(element.tag.endswith("blink") for element in root.iter())
    return " ".join([*root.itertext(), *(value for element in root.iter() for value in element.attrib.values())])


def check_file(content, suffix):
    """Whether the text is in it."""
    if suffix == "xlsx":
        cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(content)) for row in sheet for cell in row]
        assert not any(cell.data_type == "f" for cell in cells)
        return any(HOSTILE in str(cell.value) for cell in cells)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return HOSTILE in " ".join(
                xml_texts(archive.read(n)) for n in archive.namelist() if n.endswith((".xml", ".qde"))
            )
    text = content.decode("utf-8-sig")
    if suffix == "csv":
        cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
        assert not any(cell.startswith("=") for cell in cells)
        return any(cell.startswith(f"'{HOSTILE}") for cell in cells)
    if suffix == "tex":
        return r"\{\{7\}\}\$\textbackslash{}x\$\&amp;" in text and "$\\x" not in text
    assert "<blink" not in text
    return HOSTILE in unescape(text)


def test_pages_and_figures(world, admins_world, client, work, command, tmp_path):
    save_identity(world.owner, world.participant, hostile("name"), hostile("contact"))
    name = hostile("file").replace("\\", "")
    for url, content in (("/import/", b"junk"), ("/segments/", b"junk")):
        client.post(url, {"upload": SimpleUploadedFile(f"{name}.csv", content), "name": hostile("upload")})
    edf = write_edf(tmp_path / "a.edf", {"<blink>$\\x$": noise(30)})
    seizures = SimpleUploadedFile("seizures.csv", b"onset\n")
    client.post("/import/", {"upload": [SimpleUploadedFile(f"{name}.edf", edf.read_bytes()), seizures], "name": "eeg"})
    work()
    table = pd.DataFrame({hostile("column"): range(40), "b": range(40, 0, -1), "y": [hostile("a"), hostile("b")] * 20})
    table.to_csv(tmp_path / "t.csv", index=False)
    classified = Run.objects.get(
        pk=command("classify", tmp_path / "t.csv", "--model", "knn", "--selection", "none")["run"]
    )
    eeg = type(world.patient).objects.get(name="eeg").get_absolute_url()
    pages = [url for url, *_ in urls(world)] + [
        eeg,
        f"{eeg}eeg/",
        classified.get_absolute_url(),
        classified.segments.get_absolute_url(),
    ]
    pages += [reverse("search", args=[world.study.pk]) + "?q=<blink", "/import/"]
    for run in (world.run, classified):
        kinds = [key for key, kind in KINDS.items() if not (kind.slow or kind.why_not(run.traits))]
        pages += [reverse("figure", args=[run.pk, key, "svg"]) for key in kinds]
    shown = {"text/html": 0, "image/svg+xml": 0}
    for url in pages:
        response = client.get(url)
        assert response.status_code < 500, url
        if (kind := response["Content-Type"].partition(";")[0]) in shown:
            text = read(response)
            assert "<blink" not in text, url
            if kind != "text/html":
                xml_texts(text)
            shown[kind] += bool(re.search(r"(?i)&lt;blink", text))
    assert (shown["text/html"] >= 40, shown["image/svg+xml"] >= 20) == (True, True), shown


def test_exports(world, client):
    study = world.study.pk
    files = {reverse("export", args=[study, key]): each.suffix for key, each in exports.FORMATS.items()}
    files |= {reverse("export_report", args=[study, suffix]): suffix for suffix in ("html", "docx")}
    files |= {reverse("cohort_table", args=[suffix]): suffix for suffix in ("csv", "xlsx", "tex")}
    files[reverse("export_guide", args=[study, world.guide.pk, "pptx"])] = "pptx"
    for url, suffix in files.items():
        response = client.get(url)
        assert check_file(response.content, suffix.rpartition(".")[2]), url
        assert re.fullmatch(r"""attachment; filename(="[\w.]+"|\*=utf-8''[\w%.~-]+)""", response["Content-Disposition"])
    assert client.get(reverse("export_guide", args=[study, world.guide.pk, "pdf"])).content.startswith(b"%PDF")


def test_a_nul_in_any_address_or_field_is_no_server_error(world, client):
    fields = "q at name text claim words value by group code reason speaker was pseudonym username label feature"
    for url, *_ in urls(world):
        odd = dict.fromkeys(fields.split(), "a\0b")
        assert max(client.get(url, odd).status_code, client.post(url, odd).status_code) < 500, url
        client.force_login(world.owner)
