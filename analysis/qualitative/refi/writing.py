"""This module writes projects and codebooks that follow the standard's schemas."""

import io
import uuid
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from analysis.qualitative.refi.offsets import NVIVO, OURS, OURS_FOR_NVIVO, STANDARD, Counting, positions
from analysis.qualitative.refi.project import KINDS_WRITTEN_AS_SETS, Project, Source
from analysis.qualitative.transcripts.files import plain_text

NotesAbout = Mapping[str, list[str]]
"""The GUIDs of notes, by the GUID of what they are about."""


def write_codebook(project: Project) -> bytes:
    """Return a project's codes as a .qdc file."""
    root = Element("CodeBook", xmlns="urn:QDA-XML:codebook:1.0", origin=OURS)
    _add_codes(root, project, notes_about={})
    _add_sets(root, project, reference_attribute="guid")
    return _as_xml(root)


def write_project(project: Project, for_nvivo: bool = False) -> bytes:
    """Return a project as a .qdpx file.

    Args:
        project: The project to write.
        for_nvivo: Whether to count offsets in UTF-16 units, as NVivo needs, and not in the standard's code points.
            The two differ after an emoji.
    """
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("project.qde", _project_xml(project, for_nvivo))
        for source in project.sources:
            archive.writestr(f"sources/{source.guid}.txt", source.text)
        for note in project.notes:
            archive.writestr(f"sources/{note.guid}.txt", note.text)
    return file.getvalue()


def _project_xml(project: Project, for_nvivo: bool) -> bytes:
    """Write the sections in the order that the schema demands."""
    origin = OURS_FOR_NVIVO if for_nvivo else OURS
    counting = NVIVO if for_nvivo else STANDARD
    notes_about = defaultdict(list)
    for note in project.notes:
        notes_about[note.about].append(note.guid)

    root = Element("Project", xmlns="urn:QDA-XML:project:1.0", name=plain_text(project.name), origin=origin)
    users = _add(root, "Users")
    for guid, name in project.users.items():
        _add(users, "User", guid=guid, name=name)
    _add_codes(_add(root, "CodeBook"), project, notes_about)
    _add_variables_and_cases(root, project)
    sources = _add(root, "Sources")
    for source in project.sources:
        _add_source(sources, source, counting, notes_about)
    _add_notes(root, project)
    _add_links(root, project)
    _add_sets(root, project, reference_attribute="targetGUID")
    return _as_xml(root)


def _add_codes(codebook: Element, project: Project, notes_about: NotesAbout) -> None:
    """Add each code inside its parent's element."""
    elements = {"": _add(codebook, "Codes")}
    for code in project.codes:
        parent = elements[code.parent]
        element = _add(parent, "Code", guid=code.guid, name=code.name, isCodable="true", color=code.colour)
        if code.description:
            _add(element, "Description", code.description)
        _add_references(element, "NoteRef", notes_about.get(code.guid, []))
        elements[code.guid] = element


def _add_variables_and_cases(root: Element, project: Project) -> None:
    """Declare a variable for each name of an attribute, and add the cases with their values and sources."""
    variables = _add(root, "Variables")
    cases = _add(root, "Cases")
    variable_guids: dict[str, str] = {}
    for case in project.cases:
        element = _add(cases, "Case", guid=case.guid, name=case.name)
        for name, text in case.attributes.items():
            if name not in variable_guids:
                variable_guids[name] = str(uuid.uuid4())
                _add(variables, "Variable", guid=variable_guids[name], name=name, typeOfVariable="Text")
            value = _add(element, "VariableValue")
            _add_references(value, "VariableRef", [variable_guids[name]])
            _add(value, "TextValue", text)
        _add_references(element, "SourceRef", case.sources)


def _add_source(sources: Element, source: Source, counting: Counting, notes_about: NotesAbout) -> None:
    """Add a source with its selections and their codings."""
    element = _add(sources, "TextSource", guid=source.guid, name=source.name, plainTextPath=_text_path(source.guid))
    our_ranges = [(selection.start, selection.end) for selection in source.selections]
    their_ranges = np.searchsorted(positions(source.text, counting), our_ranges).tolist()
    for selection, (start, end) in zip(source.selections, their_ranges, strict=True):
        selected = _add(element, "PlainTextSelection", guid=selection.guid, startPosition=start, endPosition=end)
        for coding in selection.codings:
            coded = _add(
                selected, "Coding", guid=coding.guid, creatingUser=coding.user, creationDateTime=coding.created
            )
            _add_references(coded, "CodeRef", [coding.code])
        _add_references(selected, "NoteRef", notes_about.get(selection.guid, []))
    _add_references(element, "NoteRef", notes_about.get(source.guid, []))


def _add_notes(root: Element, project: Project) -> None:
    notes = _add(root, "Notes")
    for note in project.notes:
        _add(
            notes,
            "Note",
            guid=note.guid,
            name=note.title,
            plainTextPath=_text_path(note.guid),
            creatingUser=note.user,
            creationDateTime=note.created,
        )


def _add_links(root: Element, project: Project) -> None:
    links = _add(root, "Links")
    for origin, target, name in project.links:
        _add(links, "Link", guid=uuid.uuid4(), name=name, direction="OneWay", originGUID=origin, targetGUID=target)


def _add_sets(root: Element, project: Project, reference_attribute: str) -> None:
    """List the themes and the categories in a set each. The two schemas name a member's attribute differently."""
    sets = _add(root, "Sets")
    for kind in KINDS_WRITTEN_AS_SETS:
        if members := [code.guid for code in project.codes if code.kind == kind]:
            element = _add(sets, "Set", guid=uuid.uuid4(), name=kind)
            _add_references(element, "MemberCode", members, reference_attribute)


def _text_path(guid: str) -> str:
    return f"internal://{guid}.txt"


def _add(parent: Element, tag: str, text: str = "", **attributes: object) -> Element:
    """Add a child element. Empty attributes are left out, apart from the name, which the schemas require."""
    written = {}
    for attribute, value in attributes.items():
        if isinstance(value, datetime):
            written[attribute] = value.isoformat(timespec="seconds")
        elif value not in (None, "") or attribute == "name":
            written[attribute] = plain_text(str(value))
    element = SubElement(parent, tag, written)
    element.text = plain_text(text)
    return element


def _add_references(parent: Element, tag: str, guids: list[str], attribute: str = "targetGUID") -> None:
    for guid in guids:
        SubElement(parent, tag, {attribute: guid})


def _as_xml(root: Element) -> bytes:
    """Serialise a document without its empty sections, since the schemas allow no empty list."""
    for section in list(root):
        items = section[0] if section.tag == "CodeBook" else section
        if len(items) == 0:
            root.remove(section)
    return bytes(tostring(root, "utf-8", xml_declaration=True))
