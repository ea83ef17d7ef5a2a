"""Reading what vendors really write. Whatever cannot be used is named in `left_out`."""

import io
import re
import uuid
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import IO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from analysis.qualitative.refi.offsets import converted
from analysis.qualitative.refi.project import MAX_DEPTH, Case, Code, Coding, Note, Project, Selection, Source
from analysis.qualitative.transcripts.files import check_tags, decoded, plain_text
from pipeline.errors import InputError

MAX_BYTES = 500 * 2**20
"""Of XML and text together, unpacked. Media are never unpacked."""


def read_project(name: str, file: IO[bytes]) -> Project:
    """A .qdpx, or the bare XML of a codebook or a project."""
    try:
        archive = zipfile.ZipFile(file) if zipfile.is_zipfile(file) else None
        return _Reader(name, archive).read(file)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(f"{name} is damaged or locked ({error}). Export it again.") from None


def _key(guid: str | None) -> str:
    return (guid or "").strip("{} ").lower()


def _when(element: Element) -> datetime | None:
    try:
        time = datetime.fromisoformat(element.get("creationDateTime", ""))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _words(text: str | None) -> str:
    return plain_text(text or "").strip()


class _Reader:
    def __init__(self, name: str, archive: zipfile.ZipFile | None) -> None:
        self.name, self.archive, self.budget = name, archive, MAX_BYTES
        members = [m for m in archive.infolist() if "__MACOSX" not in m.filename] if archive else []
        self.members = [(PurePosixPath(m.filename.replace("\\", "/")).name.lower(), m) for m in members]
        self.by_name = dict(self.members)
        self.guids: dict[tuple[str, str], str] = {}
        """Ours, by the kind of thing and the file's GUID. Where one repeats, references go to the first."""
        self.taken: set[str] = set()
        self.attached: dict[str, str] = {}
        self.lost = Counter[str]()
        self.project = Project("")

    def member(self, info: zipfile.ZipInfo) -> bytes:
        assert self.archive
        self.budget -= info.file_size
        if self.budget < 0:
            raise InputError(f"{self.name} unpacks to more than 500 MB of text. Export a part of the project.")
        return self.archive.read(info)

    def parse(self, file: IO[bytes]) -> Element:
        found = [info for name, info in self.members if name.endswith((".qde", ".qdc"))]
        found = [info for info in found if info.filename.lower().endswith(".qde")] or found
        if self.archive and len(found) != 1:
            raise InputError(
                f"{self.name} holds {len(found)} .qde files, and a project has exactly one. Export it again."
            )
        if not found and file.seek(0, io.SEEK_END) > MAX_BYTES:
            raise InputError(f"{self.name} is more than 500 MB of text. Export a part of the project.")
        file.seek(0)
        content = self.member(found[0]) if found else file.read()
        check_tags(self.name, content)
        try:
            root: Element = ElementTree.fromstring(content)
        except (ParseError, ValueError, LookupError) as error:
            raise InputError(f"{self.name} is no REFI-QDA project or codebook, or is damaged ({error}).") from None
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        if root.tag not in ("Project", "CodeBook"):
            raise InputError(f"{self.name} is no REFI-QDA project or codebook. Export it as .qdpx or .qdc.")
        return root

    def identify(self, kind: str, element: Element) -> str:
        """The element's GUID, or a new one if it is not valid or not unique. Its notes are noted too."""
        given = _key(element.get("guid"))
        valid = re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", given) and given not in self.taken
        guid = given if valid else str(uuid.uuid4())
        self.taken.add(guid)
        self.guids.setdefault((kind, given), guid)
        for reference in element.findall("NoteRef"):
            self.attached.setdefault(_key(reference.get("targetGUID")), guid)
        if kind not in ("code", "note") and (text := _words(element.findtext("Description"))):
            self.project.notes.append(Note(str(uuid.uuid4()), "Description", text, guid))
        return guid

    def target(self, kind: str, guid: str | None) -> str:
        return self.guids.get((kind, _key(guid)), "") if guid else ""

    def read(self, file: IO[bytes]) -> Project:
        root, project = self.parse(file), self.project
        project.name, self.origin = _words(root.get("name")), root.get("origin", "")
        if description := _words(root.findtext("Description")):
            project.notes.append(Note(str(uuid.uuid4()), "Description", description))
        project.users = {self.identify("user", user): _words(user.get("name")) for user in root.findall("Users/User")}
        for codes in root.findall("CodeBook/Codes") + root.findall("Codes"):
            project.codes += self.codes(codes, "", 1)
        self.sets(root)
        self.variables = {_key(v.get("guid")): _words(v.get("name")) for v in root.findall("Variables/Variable")}
        own_values = dict(self.sources(root))
        self.cases(root, own_values)
        for link in root.findall("Links/Link"):
            ends = [self.target("code", link.get(side)) for side in ("originGUID", "targetGUID")]
            if all(ends):
                project.links.append((ends[0], ends[1], _words(link.get("name"))))
            self.lost["links that are not between codes"] += not all(ends)
        for note in root.findall("Notes/Note"):
            text, about = self.text(note), self.attached.get(_key(note.get("guid")), "")
            if text is not None:
                user = self.target("user", note.get("creatingUser"))
                project.notes.append(
                    Note(self.identify("note", note), _words(note.get("name")), _words(text), about, user, _when(note))
                )
            self.lost["codings in notes"] += len(list(note.iter("Coding")))
        self.lost["graphs"] += len(root.findall("Graphs/Graph"))
        project.left_out += [f"{what.capitalize()}: {count}." for what, count in self.lost.items() if count]
        return project

    def codes(self, parent: Element, guid: str, depth: int) -> Iterator[Code]:
        for element in parent.findall("Code"):
            if depth > MAX_DEPTH:
                raise InputError(f"{self.name} has codes more than {MAX_DEPTH} levels deep. Flatten its codebook.")
            colour = element.get("color", "").lower()
            colour = "#" + "".join(2 * digit for digit in colour[1:]) if len(colour) == 4 else colour
            code = Code(
                self.identify("code", element),
                _words(element.get("name")),
                guid,
                _words(element.findtext("Description")),
            )
            code.colour = colour if re.fullmatch("#[0-9a-f]{6}", colour) else ""
            yield code
            yield from self.codes(element, code.guid, depth + 1)

    def sets(self, root: Element) -> None:
        codes = {code.guid: code for code in self.project.codes}
        for group in root.findall("Sets/Set"):
            kind = group.get("name", "")
            self.lost["sets"] += kind not in ("theme", "category")
            for member in group.findall("MemberCode") if kind in ("theme", "category") else ():
                if guid := self.target("code", member.get("targetGUID") or member.get("guid")):
                    codes[guid].kind = kind

    def text(self, element: Element) -> str | None:
        path = PurePosixPath(element.get("plainTextPath", "").replace("\\", "/")).name.lower()
        if path in self.by_name:
            return decoded(f"{self.name}: {path}", self.member(self.by_name[path]))
        if (content := element.find("PlainTextContent")) is not None:
            return content.text or ""
        self.project.left_out.append(f"“{_words(element.get('name'))}”, whose plain text is not in the file.")
        return None

    def sources(self, root: Element) -> Iterator[tuple[str, dict[str, str]]]:
        """Yields the attributes of each."""
        for outer in root.findall("Sources/*"):
            name = _words(outer.get("name"))
            inner = (
                [outer] if outer.tag == "TextSource" else outer.findall("Representation") + outer.findall("Transcript")
            )
            texts = [(each, raw) for each in inner if (raw := self.text(each)) is not None]
            if outer.tag != "TextSource":
                self.project.left_out.append(f"The {outer.tag.removesuffix('Source')} file of “{name}”.")
            kept = 0
            for element, raw in texts:
                source = Source(self.identify("source", outer), name, plain_text(raw))
                chosen = element.findall("PlainTextSelection")
                given = [
                    (_number(s.get("startPosition")), _number(s.get("endPosition")), s.get("name", "")) for s in chosen
                ]
                for selection, place in zip(chosen, converted(raw, self.origin, given), strict=True):
                    if place and place[0] < place[1]:
                        source.selections.append(
                            Selection(self.identify("selection", selection), *place, self.codings(selection))
                        )
                if source.text and (whole := self.codings(element)):
                    source.selections.append(Selection(str(uuid.uuid4()), 0, len(source.text), whole))
                kept += sum(len(selection.codings) for selection in source.selections)
                self.project.sources.append(source)
                yield source.guid, self.values(outer)
            self.lost["codings of media, of missing text or codes, outside their text, or repeated"] += (
                len(list(outer.iter("Coding"))) - kept
            )

    def codings(self, selection: Element) -> list[Coding]:
        found: dict[tuple[str, str], Coding] = {}
        for element in selection.findall("Coding"):
            reference = element.find("CodeRef")
            code = self.target("code", None if reference is None else reference.get("targetGUID"))
            user = self.target("user", element.get("creatingUser") or selection.get("creatingUser"))
            if code and (code, user) not in found:
                found[code, user] = Coding(self.identify("coding", element), code, user, _when(element))
        return list(found.values())

    def values(self, element: Element) -> dict[str, str]:
        pairs = [(value.find("VariableRef"), "".join(value.itertext())) for value in element.findall("VariableValue")]
        named = [
            (self.variables.get(_key(ref.get("targetGUID"))), _words(text)) for ref, text in pairs if ref is not None
        ]
        return {name: text for name, text in named if name and text}

    def cases(self, root: Element, own_values: dict[str, dict[str, str]]) -> None:
        """A source belongs to its first case, or else becomes a case of its own."""
        free = {source.guid: source for source in self.project.sources}
        for element in root.findall("Cases/Case"):
            case = Case(self.identify("case", element), _words(element.get("name")), self.values(element))
            for guid in (self.target("source", ref.get("targetGUID")) for ref in element.findall("SourceRef")):
                if free.pop(guid, None):
                    case.sources.append(guid)
                    case.attributes = own_values[guid] | case.attributes
                else:
                    self.lost["cases' ties to shared or missing sources"] += 1
            self.lost["cases' ties to codes and selections"] += len(
                element.findall("CodeRef") + element.findall("SelectionRef")
            )
            self.project.cases.append(case)
        self.project.cases += [Case(str(uuid.uuid4()), s.name, own_values[guid], [guid]) for guid, s in free.items()]


def _number(text: str | None) -> int:
    return int(text) if text and re.fullmatch(r"\s*\+?[0-9]{1,12}\s*", text) else -1
