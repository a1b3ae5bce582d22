"""Where the bytes that a document refers to come from. Readers never open a file themselves."""

import binascii
import re
import stat
from collections.abc import Hashable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote, unquote_to_bytes

from sightcull.errors import FormatError, MissingFileError
from sightcull.formats.access import Access
from sightcull.formats.limits import Limits, check_limit
from sightcull.formats.web import open_url
from sightcull.formats.web_addresses import is_web, without_password

# A scheme has two letters or more, since one is a Windows drive. Two leading slashes name another host.
_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|[/\\]{2}")
_OTHER_HOST = re.compile(r"[/\\]{2}|.*://")
_LONGEST_PATH = 260  # any that Windows allows is shown whole


class Metered(Protocol):
    access: Access
    bytes_fetched: int  # each file counts once, however often and by whatever name it is asked for


class Resources(Metered, Protocol):
    """The files around a document."""

    def fetch(self, uri: str) -> bytes:
        """The content of `uri`, which is relative to the document. Failures raise `FormatError`."""

    def identity(self, uri: str) -> Hashable:
        """What is equal for all names of one file. For a local file, it fails as `fetch` does."""

    def neighbours(self) -> list[str]:
        """The names of the files beside the document, sorted."""

    def fresh(self) -> "Resources":
        """The same place and rules, with nothing fetched yet. Any thread may ask, at any later time."""


class Origin(Resources, Protocol):
    """The files around a document, when those have others around them in turn."""

    def open(self, uri: str) -> tuple[bytes, Resources]:
        """The content of `uri`, which is not kept, and the files around it. Any thread may ask."""


class Folder:
    """Resources on this computer, and those on the web if `access` allows it."""

    def __init__(self, path: Path, access: Access | None = None) -> None:
        self._path = path.absolute()  # levels are read long after, perhaps from another working folder
        self.access = access or Access()
        self._contents: dict[Path | str, bytes] = {}
        self.bytes_fetched = 0

    def fetch(self, uri: str) -> bytes:
        place = self.identity(uri)
        if place not in self._contents:
            opened = open_url(place, self.access) if isinstance(place, str) else open_file(place, self.access)
            self._contents[place], _ = opened
            self.bytes_fetched += len(self._contents[place])
        return self._contents[place]

    def identity(self, uri: str) -> Path | str:
        return self._allowed(uri) if is_web(uri) else self._find(uri).resolve()

    def open(self, uri: str) -> tuple[bytes, Resources]:
        if is_web(uri):
            return open_url(self._allowed(uri), self.access)
        return open_file(self._find(uri), self.access)

    def _allowed(self, url: str) -> str:
        if self.access.allow_network is None:
            raise FormatError("URLs are not fetched here; download the file, and refer to it by its path")
        if not self.access.allow_network:
            raise FormatError(
                "URLs are not fetched for a local file without allow_network=True "
                "(--allow-network on the command line)"
            )
        return url

    def _find(self, uri: str) -> Path:
        decoded = unquote(uri)
        if _OTHER_HOST.match(decoded):
            refuse_address(decoded)
        # Some exporters leave names unencoded, so "%20" may really be in one, or use Windows' separator.
        names = dict.fromkeys((decoded, uri, decoded.replace("\\", "/"), uri.replace("\\", "/")))
        respelled = (self.access.spellings.find(self._path, name) for name in names)
        for path in chain((self._path / name for name in names), filter(None, respelled)):
            with suppress(MissingFileError):
                size_of_regular_file(path)
                return path
        refuse_address(uri)  # only now, because a name such as "rig:skin.png" looks like one
        raise MissingFileError("no such file")

    def neighbours(self) -> list[str]:
        try:
            return sorted(path.name for path in self._path.iterdir() if path.is_file())
        except OSError as error:
            raise FormatError(f"the folder cannot be listed: {error.strerror}") from error

    def fresh(self) -> "Folder":
        return Folder(self._path, self.access)


def open_file(path: Path, access: Access) -> tuple[bytes, Folder]:
    """The content, and the files around it."""
    content = read_file(path, access.limits)
    access.report(str(path), len(content), len(content))
    return content, Folder(path.parent, access)


def quoted_path(name: str) -> str:
    """A long one loses its middle, since the file's own name is at its end."""
    name = without_password(name)
    if len(name) > _LONGEST_PATH:
        name = f"{name[: _LONGEST_PATH // 4]}...{name[-3 * _LONGEST_PATH // 4 :]}"
    return f'"{name}"'


def refuse_address(uri: str) -> None:
    if _ADDRESS.match(uri):
        raise FormatError(
            "such URLs are not fetched; only paths, data: URIs and http(s) URLs in 3D files are"
        )


def read_file(path: Path, limits: Limits) -> bytes:
    size = size_of_regular_file(path)
    check_limit(limits, "file_size", size, f"it has {size:,} bytes")
    try:
        with path.open("rb") as file:
            return file.read(size)  # no further, because some of the kernel's files never end
    except OSError as error:
        raise FormatError(f"cannot be read: {error.strerror}") from error


def size_of_regular_file(path: Path) -> int:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise MissingFileError("no such file") from None
    except (OSError, ValueError) as error:
        raise FormatError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from error
    if stat.S_ISDIR(status.st_mode):
        raise FormatError("is a folder, not a file")
    if not stat.S_ISREG(status.st_mode):  # a pipe or device can block for ever
        raise FormatError("is not a regular file")
    return status.st_size


def is_data_uri(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def decode_data_uri(uri: str) -> bytes:
    header, comma, text = uri.partition(",")
    if not comma:
        raise FormatError("the data: URI has no comma before its content")
    content = unquote_to_bytes(text)
    return decode_base64(content, "the data: URI") if header.lower().endswith(";base64") else content


def decode_base64(text: bytes, what: str) -> bytes:
    # Line breaks and missing padding leave the meaning clear.
    digits = text.translate(None, b" \t\r\n").rstrip(b"=")
    try:
        return binascii.a2b_base64(digits + b"=" * (-len(digits) % 4), strict_mode=True)
    except binascii.Error as error:
        raise FormatError(f"{what} is not valid base64 ({error})") from None
