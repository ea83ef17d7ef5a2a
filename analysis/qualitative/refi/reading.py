"""This module reads projects as vendors really write them. Whatever cannot be used is named in `left_out`."""

import re
import uuid
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO
from xml.etree.ElementTree import Element

from analysis.qualitative.refi.offsets import converted
from analysis.qualitative.refi.package import Package
from analysis.qualitative.refi.project import (
    KINDS_WRITTEN_AS_SETS,
    MAX_DEPTH,
    Case,
    Code,
    Coding,
    Note,
    Project,
    Selection,
    Source,
)
from analysis.qualitative.transcripts.files import plain_text
from pipeline.errors import InputError

_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_POSITION = re.compile(r"\s*\+?[0-9]{1,12}\s*")
_LOST_CODINGS = "codings of media, of missing text or codes, outside their text, or repeated"


def read_project(name: str, file: IO[bytes]) -> Project:
    """Read a .qdpx, or the bare XML of a codebook or a project.

    Args:
        name: The file's name, for messages.
        file: The open file, which must be seekable.

    Raises:
        InputError: If the file is damaged, locked, too large, or not REFI-QDA.
    """
    try:
        return _Reader(Package(name, file)).read()
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(f"{name} is damaged or locked ({error}). Export it again.") from None


class _Reader:
    """Builds a project from one file, section by section."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.root = package.root()
        self.project = Project(_tidied(self.root.get("name")))
        self.our_guids: dict[tuple[str, str], str] = {}
        """Our GUID for each kind of thing and GUID in the file. Where one repeats, references go to the first."""
        self.guids_in_use: set[str] = set()
        self.note_subjects: dict[str, str] = {}
        """Our GUID of what each note is about, by the note's GUID in the file."""
        self.variable_names = {
            _normalised(variable.get("guid")): _tidied(variable.get("name"))
            for variable in self.root.findall("Variables/Variable")
        }
        self.source_attributes: dict[str, dict[str, str]] = {}
        self.lost = Counter[str]()
        """How many things of each sort could not be read."""

    def read(self) -> Project:
        """Read the sections in an order in which each refers only to those before it."""
        root = self.root
        project = self.project
        self.keep_description(root, about="")
        for user in root.findall("Users/User"):
            project.users[self.register("user", user)] = _tidied(user.get("name"))
        for codes in root.findall("CodeBook/Codes") + root.findall("Codes"):
            project.codes += self.codes_under(codes, parent="", depth=1)
        self.read_sets()
        for source in root.findall("Sources/*"):
            self.read_source(source)
        self.read_cases()
        self.read_links()
        self.read_notes()
        self.lost["graphs"] += len(root.findall("Graphs/Graph"))
        project.left_out += [f"{what.capitalize()}: {count}." for what, count in self.lost.items() if count]
        return project

    def register(self, kind: str, element: Element) -> str:
        """Return our GUID for an element, and record its notes. That is its own GUID, if that is valid and unique."""
        given = _normalised(element.get("guid"))
        is_usable = _GUID.fullmatch(given) and given not in self.guids_in_use
        guid = given if is_usable else _new_guid()
        self.guids_in_use.add(guid)
        self.our_guids.setdefault((kind, given), guid)
        for reference in element.findall("NoteRef"):
            self.note_subjects.setdefault(_normalised(reference.get("targetGUID")), guid)
        if kind not in ("code", "note"):
            self.keep_description(element, about=guid)
        return guid

    def resolve(self, kind: str, guid: str | None) -> str:
        """Return our GUID for a reference in the file, or nothing if it names no such thing."""
        if not guid:
            return ""
        return self.our_guids.get((kind, _normalised(guid)), "")

    def keep_description(self, element: Element, about: str) -> None:
        """Keep an element's description as a note, since only codes have descriptions here."""
        if description := _tidied(element.findtext("Description")):
            self.project.notes.append(Note(_new_guid(), "Description", description, about))

    def codes_under(self, container: Element, parent: str, depth: int) -> Iterator[Code]:
        """Yield the codes inside an element, each followed by its descendants."""
        for element in container.findall("Code"):
            if depth > MAX_DEPTH:
                name = self.package.name
                raise InputError(f"{name} has codes more than {MAX_DEPTH} levels deep. Flatten its codebook.")
            code = Code(
                guid=self.register("code", element),
                name=_tidied(element.get("name")),
                parent=parent,
                description=_tidied(element.findtext("Description")),
                colour=_colour(element),
            )
            yield code
            yield from self.codes_under(element, code.guid, depth + 1)

    def read_sets(self) -> None:
        """Make the members of the sets called "theme" and "category" codes of those kinds."""
        codes = {code.guid: code for code in self.project.codes}
        for group in self.root.findall("Sets/Set"):
            kind = group.get("name", "")
            if kind not in KINDS_WRITTEN_AS_SETS:
                self.lost["sets"] += 1
                continue
            for member in group.findall("MemberCode"):
                if guid := self.resolve("code", member.get("targetGUID") or member.get("guid")):
                    codes[guid].kind = kind

    def text_of(self, element: Element) -> str | None:
        """Return an element's text, from its file or from inside it. If it has neither, say so in `left_out`."""
        text = self.package.text_at(element.get("plainTextPath", ""))
        if text is not None:
            return text
        content = element.find("PlainTextContent")
        if content is not None:
            return content.text or ""
        self.project.left_out.append(f"“{_tidied(element.get('name'))}”, whose plain text is not in the file.")
        return None

    def read_source(self, element: Element) -> None:
        """Add a text source, or each text that stands for a PDF, picture or recording."""
        name = _tidied(element.get("name"))
        is_text = element.tag == "TextSource"
        holders = [element] if is_text else element.findall("Representation") + element.findall("Transcript")
        texts = [(holder, self.text_of(holder)) for holder in holders]
        if not is_text:
            self.project.left_out.append(f"The {element.tag.removesuffix('Source')} file of “{name}”.")

        codings_kept = 0
        for holder, raw in texts:
            if raw is None:
                continue
            source = Source(self.register("source", element), name, plain_text(raw))
            source.selections = self.selections_in(holder, raw)
            if source.text and (on_whole_text := self.codings_of(holder)):
                source.selections.append(Selection(_new_guid(), 0, len(source.text), on_whole_text))
            self.project.sources.append(source)
            self.source_attributes[source.guid] = self.attributes_of(element)
            codings_kept += sum(len(selection.codings) for selection in source.selections)
        self.lost[_LOST_CODINGS] += _count_codings(element) - codings_kept

    def selections_in(self, holder: Element, raw: str) -> list[Selection]:
        """Return the selections that cover some of the text, with their offsets as we count them."""
        elements = holder.findall("PlainTextSelection")
        given = [
            (_position(element.get("startPosition")), _position(element.get("endPosition")), element.get("name", ""))
            for element in elements
        ]
        ranges = converted(raw, self.root.get("origin", ""), given)
        selections = []
        for element, span in zip(elements, ranges, strict=True):
            if span is None:
                continue
            start, end = span
            if start < end:
                selections.append(Selection(self.register("selection", element), start, end, self.codings_of(element)))
        return selections

    def codings_of(self, selection: Element) -> list[Coding]:
        """Return a selection's codings, with one for each known code and user."""
        codings: dict[tuple[str, str], Coding] = {}
        for element in selection.findall("Coding"):
            reference = element.find("CodeRef")
            if reference is None:
                continue
            code = self.resolve("code", reference.get("targetGUID"))
            user = self.resolve("user", element.get("creatingUser") or selection.get("creatingUser"))
            if code and (code, user) not in codings:
                codings[code, user] = Coding(self.register("coding", element), code, user, _created(element))
        return list(codings.values())

    def attributes_of(self, element: Element) -> dict[str, str]:
        """Return the values of an element's variables as text, by the variable's name."""
        attributes = {}
        for value in element.findall("VariableValue"):
            reference = value.find("VariableRef")
            if reference is None:
                continue
            name = self.variable_names.get(_normalised(reference.get("targetGUID")))
            text = _tidied("".join(value.itertext()))
            if name and text:
                attributes[name] = text
        return attributes

    def read_cases(self) -> None:
        """Give each source to the first case that names it. One that no case names becomes a case of its own."""
        unclaimed = {source.guid: source for source in self.project.sources}
        for element in self.root.findall("Cases/Case"):
            case = Case(self.register("case", element), _tidied(element.get("name")), self.attributes_of(element))
            for reference in element.findall("SourceRef"):
                guid = self.resolve("source", reference.get("targetGUID"))
                if guid in unclaimed:
                    del unclaimed[guid]
                    case.sources.append(guid)
                    case.attributes = self.source_attributes[guid] | case.attributes
                else:
                    self.lost["cases' ties to shared or missing sources"] += 1
            other_ties = element.findall("CodeRef") + element.findall("SelectionRef")
            self.lost["cases' ties to codes and selections"] += len(other_ties)
            self.project.cases.append(case)
        for guid, source in unclaimed.items():
            self.project.cases.append(Case(_new_guid(), source.name, self.source_attributes[guid], [guid]))

    def read_links(self) -> None:
        for link in self.root.findall("Links/Link"):
            origin = self.resolve("code", link.get("originGUID"))
            target = self.resolve("code", link.get("targetGUID"))
            if origin and target:
                self.project.links.append((origin, target, _tidied(link.get("name"))))
            else:
                self.lost["links that are not between codes"] += 1

    def read_notes(self) -> None:
        for element in self.root.findall("Notes/Note"):
            self.lost["codings in notes"] += _count_codings(element)
            text = self.text_of(element)
            if text is None:
                continue
            about = self.note_subjects.get(_normalised(element.get("guid")), "")
            note = Note(
                guid=self.register("note", element),
                title=_tidied(element.get("name")),
                text=_tidied(text),
                about=about,
                user=self.resolve("user", element.get("creatingUser")),
                created=_created(element),
            )
            self.project.notes.append(note)


def _new_guid() -> str:
    return str(uuid.uuid4())


def _normalised(guid: str | None) -> str:
    """Return a GUID in lower case and without the braces that some vendors put around it."""
    return (guid or "").strip("{} ").lower()


def _tidied(text: str | None) -> str:
    return plain_text(text or "").strip()


def _count_codings(element: Element) -> int:
    return len(list(element.iter("Coding")))


def _created(element: Element) -> datetime | None:
    """Return when an element was made, if it says. A time without a zone is taken for UTC."""
    try:
        time = datetime.fromisoformat(element.get("creationDateTime", ""))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _colour(code: Element) -> str:
    """Return a code's colour as #rrggbb, or nothing if it has no valid one."""
    colour = code.get("color", "").lower()
    if len(colour) == len("#rgb"):
        colour = "#" + "".join(2 * digit for digit in colour[1:])
    return colour if re.fullmatch("#[0-9a-f]{6}", colour) else ""


def _position(text: str | None) -> int:
    """Return a position in a text, or −1, which lies outside every text, if it is no whole number."""
    return int(text) if text and _POSITION.fullmatch(text) else -1
