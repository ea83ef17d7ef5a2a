"""Writing projects and codebooks that follow the standard's schemas."""

import io
import uuid
import zipfile
from collections import defaultdict
from datetime import datetime
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from analysis.qualitative.refi.offsets import OURS, OURS_FOR_NVIVO, positions
from analysis.qualitative.refi.project import Project
from analysis.qualitative.transcripts.files import plain_text


def _add(parent: Element, tag: str, text: str = "", **attributes: object) -> Element:
    given = {
        k: v.isoformat(timespec="seconds") if isinstance(v, datetime) else plain_text(str(v))
        for k, v in attributes.items()
        if v not in (None, "") or k == "name"
    }
    element = SubElement(parent, tag, given)
    element.text = plain_text(text)
    return element


def _xml(root: Element) -> bytes:
    """The schemas allow no empty list."""
    for section in [
        section for section in root if not len(section) or (section.tag == "CodeBook" and not len(section[0]))
    ]:
        root.remove(section)
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _codes(parent: Element, project: Project, notes: dict[str, list[str]]) -> None:
    elements = {"": _add(parent, "Codes")}
    for code in project.codes:
        elements[code.guid] = element = _add(
            elements[code.parent], "Code", guid=code.guid, name=code.name, isCodable="true", color=code.colour
        )
        if code.description:
            _add(element, "Description", code.description)
        _refer(element, "NoteRef", notes.get(code.guid, []))


def _sets(root: Element, project: Project, reference: str) -> None:
    sets = _add(root, "Sets")
    for kind in ("theme", "category"):
        if members := [code.guid for code in project.codes if code.kind == kind]:
            _refer(_add(sets, "Set", guid=uuid.uuid4(), name=kind), "MemberCode", members, reference)


def _refer(parent: Element, tag: str, guids: list[str], attribute: str = "targetGUID") -> None:
    for guid in guids:
        SubElement(parent, tag, {attribute: guid})


def write_codebook(project: Project) -> bytes:
    root = Element("CodeBook", xmlns="urn:QDA-XML:codebook:1.0", origin=OURS)
    _codes(root, project, {})
    _sets(root, project, "guid")
    return _xml(root)


def write_project(project: Project, for_nvivo: bool = False) -> bytes:
    """Offsets are code points, as the standard says. NVivo needs UTF-16 units, which differ after an emoji."""
    root = Element(
        "Project",
        xmlns="urn:QDA-XML:project:1.0",
        name=plain_text(project.name),
        origin=OURS_FOR_NVIVO if for_nvivo else OURS,
    )
    notes = defaultdict(list)
    for note in project.notes:
        notes[note.about].append(note.guid)
    users = _add(root, "Users")
    for guid, name in project.users.items():
        _add(users, "User", guid=guid, name=name)
    _codes(_add(root, "CodeBook"), project, notes)
    variables, cases = _add(root, "Variables"), _add(root, "Cases")
    guids = {name: str(uuid.uuid4()) for case in project.cases for name in case.attributes}
    for name, guid in guids.items():
        _add(variables, "Variable", guid=guid, name=name, typeOfVariable="Text")
    for case in project.cases:
        element = _add(cases, "Case", guid=case.guid, name=case.name)
        for name, text in case.attributes.items():
            value = _add(element, "VariableValue")
            _refer(value, "VariableRef", [guids[name]])
            _add(value, "TextValue", text)
        _refer(element, "SourceRef", case.sources)
    sources, written = _add(root, "Sources"), _add(root, "Notes")
    for source in project.sources:
        element = _add(
            sources, "TextSource", guid=source.guid, name=source.name, plainTextPath=f"internal://{source.guid}.txt"
        )
        edges = np.searchsorted(
            positions(source.text, for_nvivo, True), [(s.start, s.end) for s in source.selections]
        ).tolist()
        for selection, (start, end) in zip(source.selections, edges, strict=True):
            chosen = _add(element, "PlainTextSelection", guid=selection.guid, startPosition=start, endPosition=end)
            for coding in selection.codings:
                _refer(
                    _add(chosen, "Coding", guid=coding.guid, creatingUser=coding.user, creationDateTime=coding.created),
                    "CodeRef",
                    [coding.code],
                )
            _refer(chosen, "NoteRef", notes[selection.guid])
        _refer(element, "NoteRef", notes[source.guid])
    for note in project.notes:
        path = f"internal://{note.guid}.txt"
        _add(
            written,
            "Note",
            guid=note.guid,
            name=note.title,
            plainTextPath=path,
            creatingUser=note.user,
            creationDateTime=note.created,
        )
    links = _add(root, "Links")
    for origin, target, name in project.links:
        _add(links, "Link", guid=uuid.uuid4(), name=name, direction="OneWay", originGUID=origin, targetGUID=target)
    _sets(root, project, "targetGUID")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("project.qde", _xml(root))
        for guid, text in [*((s.guid, s.text) for s in project.sources), *((n.guid, n.text) for n in project.notes)]:
            archive.writestr(f"sources/{guid}.txt", text)
    return file.getvalue()
