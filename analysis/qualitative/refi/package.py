"""This module opens a REFI-QDA file, which is a zip archive or bare XML, within limits on its size."""

import io
import zipfile
from pathlib import PurePosixPath
from typing import IO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from analysis.qualitative.transcripts.files import check_tags, decoded
from pipeline.errors import InputError

MAX_BYTES = 500 * 2**20
"""The most XML and text that is unpacked from one file. Media are never unpacked."""


class Package:
    """The XML of a project or a codebook, and the text files that came with it."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self.name = name
        self._file = file
        self._archive = zipfile.ZipFile(file) if zipfile.is_zipfile(file) else None
        members = self._archive.infolist() if self._archive else []
        self._members = [member for member in members if "__MACOSX" not in member.filename]
        self._by_file_name = {_file_name(member.filename): member for member in self._members}
        self._bytes_left = MAX_BYTES

    def root(self) -> Element:
        """Parse the XML, and drop the namespace from its tags, since vendors differ in it."""
        content = self._unpack(self._xml_member()) if self._archive else self._bare_xml()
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

    def text_at(self, path: str) -> str | None:
        """Return the text of the file with this path's name, in whichever folder it is, or None if there is none."""
        file_name = _file_name(path)
        if file_name not in self._by_file_name:
            return None
        return decoded(f"{self.name}: {file_name}", self._unpack(self._by_file_name[file_name]))

    def _xml_member(self) -> zipfile.ZipInfo:
        """Return the archive's one project file or, if it has none, its one codebook."""
        projects = [member for member in self._members if _file_name(member.filename).endswith(".qde")]
        codebooks = [member for member in self._members if _file_name(member.filename).endswith(".qdc")]
        candidates = projects or codebooks
        if len(candidates) != 1:
            raise InputError(
                f"{self.name} holds {len(candidates)} .qde files, and a project has exactly one. Export it again."
            )
        return candidates[0]

    def _bare_xml(self) -> bytes:
        if self._file.seek(0, io.SEEK_END) > MAX_BYTES:
            raise InputError(f"{self.name} is more than 500 MB of text. Export a part of the project.")
        self._file.seek(0)
        return self._file.read()

    def _unpack(self, member: zipfile.ZipInfo) -> bytes:
        assert self._archive
        self._bytes_left -= member.file_size
        if self._bytes_left < 0:
            raise InputError(f"{self.name} unpacks to more than 500 MB of text. Export a part of the project.")
        return self._archive.read(member)


def _file_name(path: str) -> str:
    """Return the last part of a POSIX or Windows path, in lower case."""
    return PurePosixPath(path.replace("\\", "/")).name.lower()
