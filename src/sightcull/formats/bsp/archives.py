"""The two kinds of archive: Quake's .pak, and .pk3, which is a zip file. Nothing is extracted to disk."""

import struct
import warnings
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sightcull.errors import FormatError
from sightcull.formats.resources import size_of_regular_file

ARCHIVE_SUFFIXES = (".pak", ".pk3")

_PAK_HEADER, _PAK_ENTRY = struct.Struct("<4sII"), struct.Struct("<56sII")


def plain_name(name: str) -> str:
    """What all spellings of a name inside a game have in common."""
    return "/".join(part for part in name.replace("\\", "/").lower().split("/") if part not in ("", "."))


class Entry(NamedTuple):
    size: int
    packed_size: int
    place: int  # a .pak's offset, or the number in a .pk3's list


class Archive(ABC):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self.size = path, size_of_regular_file(path)
        self._file = file
        self.entries: dict[str, Entry] = {}  # by plain name

    @abstractmethod
    def read(self, entry: Entry) -> bytes:
        """No more than `entry.size` bytes are unpacked, whatever the data would give."""

    def close(self) -> None:
        self._file.close()


class _Pak(Archive):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        super().__init__(path, file)
        _, offset, size = _PAK_HEADER.unpack(self._part(0, _PAK_HEADER.size, "its header"))
        if size % _PAK_ENTRY.size:
            raise FormatError(f"its directory has {size} bytes, which is no multiple of {_PAK_ENTRY.size}")
        for name, start, length in _PAK_ENTRY.iter_unpack(self._part(offset, size, "its directory")):
            text = name.partition(b"\0")[0].decode(errors="replace")
            self.entries.setdefault(plain_name(text), Entry(length, length, start))

    def read(self, entry: Entry) -> bytes:
        return self._part(entry.place, entry.size, "it")

    def _part(self, offset: int, size: int, what: str) -> bytes:
        if offset + size > self.size:
            raise FormatError(f"{what} ends at byte {offset + size:,} of an archive of {self.size:,}")
        with _reading():
            self._file.seek(offset)
            return self._file.read(size)


class _Pk3(Archive):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        super().__init__(path, file)
        with _reading():
            self._zip = zipfile.ZipFile(file)
        for place, info in enumerate(self._zip.filelist):
            if not info.filename.endswith("/"):
                self.entries[plain_name(info.filename)] = Entry(info.file_size, info.compress_size, place)

    def read(self, entry: Entry) -> bytes:
        info = self._zip.filelist[entry.place]
        # The games know no other methods, and Python would unpack those without a bound.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FormatError(f"it is packed by zip method {info.compress_type}, and a .pk3 must use deflate")
        if info.flag_bits & 1:
            raise FormatError("it is encrypted")
        with _reading(), self._zip.open(info) as member:
            return member.read(entry.size)


def open_archive(path: Path) -> Archive:
    """Its content decides its kind, since zip files are also named .pak."""
    size_of_regular_file(path)
    with _reading():
        file = path.open("rb")
    try:
        with _reading():
            magic = file.read(4)
        return _Pak(path, file) if magic == b"PACK" else _Pk3(path, file)
    except BaseException:
        file.close()
        raise


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:  # zipfile lets out almost any type for damaged bytes
        cause = getattr(error, "strerror", None) or str(error) or "its data ends early"
        raise FormatError(f"the archive cannot be read: {cause}") from error
