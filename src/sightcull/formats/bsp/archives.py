"""The two kinds of archive: Quake's .pak, and .pk3, which is a zip file. Nothing is extracted to disk."""

import io
import os
import struct
import warnings
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sightcull.errors import FormatError
from sightcull.formats.bsp.names import is_twin, name_of, plain_name
from sightcull.formats.resources import size_of_regular_file

ARCHIVE_SUFFIXES = (".pak", ".pk3")

_PAK_HEADER, _PAK_ENTRY = struct.Struct("<4sII"), struct.Struct("<56sII")
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800  # flags of a zip file's entry


class Entry(NamedTuple):
    size: int
    packed_size: int
    place: int  # a .pak's offset, or the number in a .pk3's list


class _File(io.RawIOBase):
    """It is open only during a read, since a game may have more archives than a process may have files."""

    def __init__(self, path: Path) -> None:
        self.path, self.size, self._at = path, size_of_regular_file(path), 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = max(offset + (0, self._at, self.size)[whence], 0)
        return self._at

    def read(self, size: int = -1) -> bytes:
        left = max(self.size - self._at, 0)
        with self.path.open("rb") as file:
            file.seek(self._at)
            content = file.read(left if size < 0 else min(size, left))
        self._at += len(content)
        return content


class Archive(ABC):
    def __init__(self, file: _File) -> None:
        self.path, self.size, self._file = file.path, file.size, file
        self.entries = {name: entry for name, entry in self._listed() if not is_twin(name)}

    @abstractmethod
    def read(self, entry: Entry) -> bytes:
        """No more than `entry.size` bytes are unpacked, whatever the data would give."""

    @abstractmethod
    def _listed(self) -> Iterator[tuple[str, Entry]]:
        """By plain name. Of two with one name, the later counts."""


class _Pak(Archive):
    def read(self, entry: Entry) -> bytes:
        return self._part(entry.place, entry.size, "it")

    def _listed(self) -> Iterator[tuple[str, Entry]]:
        _, offset, size = _PAK_HEADER.unpack(self._part(0, _PAK_HEADER.size, "its header"))
        if size % _PAK_ENTRY.size:
            raise FormatError(f"its directory has {size} bytes, which is no multiple of {_PAK_ENTRY.size}")
        directory = list(_PAK_ENTRY.iter_unpack(self._part(offset, size, "its directory")))
        for name, start, length in reversed(directory):  # Quake takes the first
            yield plain_name(name_of(name)), Entry(length, length, start)

    def _part(self, offset: int, size: int, what: str) -> bytes:
        if offset + size > self.size:
            raise FormatError(f"{what} ends at byte {offset + size:,} of an archive of {self.size:,}")
        with _reading():
            self._file.seek(offset)
            return self._file.read(size)


class _Pk3(Archive):
    def read(self, entry: Entry) -> bytes:
        info = self._zip.filelist[entry.place]
        # The games know no other methods, and Python would unpack those without a bound.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FormatError(f"it is packed by zip method {info.compress_type}, and a .pk3 must use deflate")
        if info.flag_bits & _ENCRYPTED:
            raise FormatError("it is encrypted")
        with _reading(), self._zip.open(info) as member:
            return member.read(entry.size)

    def _listed(self) -> Iterator[tuple[str, Entry]]:
        with _reading():
            self._zip = zipfile.ZipFile(self._file)
        for place, info in enumerate(self._zip.filelist):
            # The games compare a name's bytes with those in the map, and many tools leave the flag out.
            name = name_of(info.orig_filename.encode("utf-8" if info.flag_bits & _NAMED_IN_UTF8 else "cp437"))
            if not name.endswith(("/", "\\")):
                yield plain_name(name), Entry(info.file_size, info.compress_size, place)


def open_archive(path: Path) -> Archive:
    """Its content decides its kind, since zip files are also named .pak."""
    file = _File(path)
    with _reading():
        magic = file.read(4)
    return _Pak(file) if magic == b"PACK" else _Pk3(file)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:  # zipfile lets out almost any type for damaged bytes
        cause = getattr(error, "strerror", None) or str(error) or "its data ends early"
        raise FormatError(f"the archive cannot be read: {cause}") from error
