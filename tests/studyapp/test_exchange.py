import csv
import io
import json
import zipfile

import docx
import openpyxl
import pytest
import xmlschema
from django.core.management import CommandError

from analysis.qualitative.refi.offsets import converted
from studyapp.coding import actions
from studyapp.coding.models import Code, Coding, Link, Memo, Quotation
from studyapp.core.models import Study
from studyapp.interviews.models import Participant, Source
from studyapp.privacy.anonymising import approve
from studyapp.reports.exports import export

GUID = "00000000-0000-0000-0000-00000000000"


def content_of(study):
    return [
        set(model.objects.of(study).values_list(*fields))
        for model, *fields in (
            (Source, "guid", "title", "text"),
            (Code, "guid", "name", "parent__guid", "description", "colour", "kind"),
            (
                Coding,
                "guid",
                "code__guid",
                "coder__name",
                "created",
                "quotation__guid",
                "quotation__start",
                "quotation__end",
            ),
        )
    ]


def valid(real_data, path):
    if path.suffix == ".qdc":
        xmlschema.validate(path, real_data / "refi" / "Codebook.xsd")
    else:
        xmlschema.validate(zipfile.ZipFile(path).read("project.qde").decode(), real_data / "refi" / "Project.xsd")
    return path


def test_the_nvivo_export_imports_at_the_right_offsets_and_survives_a_round_trip(real_data, command, tmp_path):
    imported = command("import_qdpx", real_data / "refi" / "nvivo12_win_masked.qdpx")
    assert imported == {"study": "Untitled", "sources": 2, "codes": 152, "codings": 303, "warnings": []}
    expected = json.loads((real_data / "refi" / "nvivo12_win_masked.expected.json").read_text())["selections"]
    first = Study.objects.get()
    assert {(str(q.guid), q.start, q.end) for q in Quotation.objects.of(first)} == {
        (s["guid"], s["start"], s["end"]) for s in expected
    }
    for file_format in ("qdpx", "nvivo"):
        command("export", "untitled", "--format", file_format, "--out", tmp_path / "p.qdpx")
        again = command("import_qdpx", valid(real_data, tmp_path / "p.qdpx"))
        assert content_of(Study.objects.get(name=again["study"])) == content_of(first)


def test_our_own_study_travels_with_users_cases_attributes_notes_and_links(real_data, world, command, tmp_path):
    world.participant.attributes = {"Years": "12"}
    world.participant.save()
    actions.apply_code(world.teammate, world.source, 0, 5, "Words", world.code)
    approve(world.owner, world.interview)
    for name in ("p.qdpx", "b.qdc"):
        command("export", "Study", "--out", tmp_path / name)
    copy = Study.objects.get(name=command("import_qdpx", valid(real_data, tmp_path / "p.qdpx"))["study"])
    assert set(Coding.objects.of(copy).values_list("coder__name", "quotation__text")) == {
        ("own", "That looks like muscle"),
        ("mate", "Words"),
    }
    assert list(Participant.objects.of(copy).values_list("pseudonym", "group", "attributes")) == [
        ("P1", "Neurologist", {"Years": "12"})
    ]
    assert (str(Link.objects.of(copy).get()), Memo.objects.of(copy).get().subject) == (
        "artefact causes Doubt",
        "coding.code",
    )
    book = Study.objects.get(name=command("import_qdpx", valid(real_data, tmp_path / "b.qdc"))["study"])
    assert content_of(book)[1] == content_of(copy)[1] == content_of(world.study)[1]
    assert command("import_qdpx", tmp_path / "p.qdpx", "--study", copy.name)["codings"] == 0


@pytest.mark.parametrize(("utf16", "crlf"), [(False, 1), (False, 2), (True, 1), (True, 2)])
def test_each_way_of_counting_is_recognised(utf16, crlf):
    raw = "😀😀😀 one\r\ntwo\r\nmuscle artefact here"
    start = 3 * (1 + utf16) + 7 + 2 * crlf
    assert converted(raw, "Other", [(start, start + 6, ""), (start + 7, start + 15, "")]) == [(12, 18), (19, 27)]


def test_an_odd_project_imports_and_says_what_it_left_out(command, tmp_path):
    selection = '<PlainTextSelection guid="x" startPosition="{}" endPosition="{}"><Coding><CodeRef targetGUID="{}"/></Coding></PlainTextSelection>'
    coded = "".join(
        selection.format(*each) for each in ((0, 4, f"{{{GUID}A}}"), (0, 4, "unknown"), (90, 99, f"{GUID}a"))
    )
    xml = f"""<Project name="Odd"><CodeBook><Codes><Code guid="{GUID}a" name="same"/><Code guid="{GUID}a" name="same" color="#F00"/></Codes></CodeBook>
        <Sources><TextSource name="A" plainTextPath="internal://A.TXT">{coded}</TextSource><TextSource name="Lost" plainTextPath="../../x"/>
        <AudioSource name="Tape"/></Sources></Project>"""
    with zipfile.ZipFile(tmp_path / "p.qdpx", "w") as archive:
        archive.writestr("folder/Any Name.QDE", xml)
        archive.writestr("folder/Sources/a.txt", "Some words")
    imported = command("import_qdpx", tmp_path / "p.qdpx")
    assert [imported[key] for key in ("sources", "codes", "codings")] == [1, 2, 1]
    assert [word in warning for word, warning in zip(("Lost", "Tape", ": 2."), imported["warnings"], strict=True)] == [
        True
    ] * 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<Project", "damaged"),
        ("<html/>", "no REFI-QDA"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><Project name="&b;"/>', "damaged"),
        ("<CodeBook><Codes>" + "<Code>" * 60 + "</Code>" * 60 + "</Codes></CodeBook>", "levels deep"),
    ],
)
def test_a_bad_file_stores_nothing(command, tmp_path, content, message):
    (tmp_path / "b.qdc").write_text(content)
    with pytest.raises(CommandError, match=message):
        command("import_qdpx", tmp_path / "b.qdc", "--study", "New")
    assert not Study.objects.exists()


def test_quotations_leave_only_when_approved_and_consented_to_and_stay_text(world):
    actions.apply_code(world.owner, world.answer, 2, 24, world.quotation.text, None)
    actions.apply_code(world.owner, world.answer, 2, 24, world.quotation.text, "=1+1")

    def texts():
        book = openpyxl.load_workbook(io.BytesIO(export(world.owner, world.study, "xlsx").content))
        cells = [cell for sheet in book for row in sheet for cell in row]
        assert "f" not in {cell.data_type for cell in cells}
        table = list(csv.reader(export(world.owner, world.study, "csv").content.decode().splitlines()))
        paragraphs = docx.Document(io.BytesIO(export(world.owner, world.study, "docx").content)).paragraphs
        return ["like muscle" in str(each) for each in ([c.value for c in cells], table, [p.text for p in paragraphs])]

    assert texts() == [False] * 3
    approve(world.owner, world.interview)
    assert texts() == [True] * 3
    Participant.objects.of(world.study).update(may_quote=False)
    assert (texts(), export(world.owner, world.study, "csv").warnings) == (
        [False] * 3,
        ["Left out, without consent to quote: P1."],
    )
