"""Font files, each read once for as long as any text uses it."""

import os
import threading
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from sightcull.errors import BadTypeError, FormatError, MissingFileError
from sightcull.geometry import checks

FontSource: TypeAlias = bytes | str | os.PathLike[str] | None

# FreeType has parsers for a dozen older formats too, which a downloaded file should not reach.
_SIGNATURES = (b"\0\1\0\0", b"true", b"OTTO", b"ttcf", b"wOFF", b"wOF2")


class FontFile:
    """The bytes of a font, or None for Pillow's own. Equal bytes share one object, which is a cheap key."""

    __slots__ = ("__weakref__", "data")

    def __init__(self, data: bytes | None) -> None:
        self.data = data

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared, (self.data,)


class Font(NamedTuple):
    source: FontSource  # as the user gave it
    file: FontFile

    @property
    def name(self) -> str:
        return "font" if isinstance(self.source, bytes | None) else os.fspath(self.source)


DEFAULT_FONT = Font(None, FontFile(None))

_by_data: WeakValueDictionary[bytes, FontFile] = WeakValueDictionary()
_by_stamp: WeakValueDictionary[tuple[object, ...], FontFile] = WeakValueDictionary()
_sharing = threading.Lock()


def checked_font(source: Any) -> Font:
    if source is None:
        return DEFAULT_FONT
    if isinstance(source, bytes | bytearray):
        data = bytes(source)
        try:
            _check_signature(data)
        except FormatError as error:
            raise FormatError(f"font: {error}") from None
        return Font(data, _shared(data))
    if not isinstance(source, str | os.PathLike):
        raise BadTypeError(
            f"font must be None, or a font file's path or bytes, not {checks.describe(source)}"
        )
    path = source if isinstance(source, Path) else os.fsdecode(source)  # other path types may not hash
    try:
        return Font(path, _read(Path(path)))
    except FileNotFoundError:
        raise MissingFileError(f"{path}: no such font file") from None
    except (OSError, ValueError) as error:
        raise FormatError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _read(path: Path) -> FontFile:
    status = path.stat()
    stamp = path, status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
    file = _by_stamp.get(stamp)
    if file is None:
        with path.open("rb") as stream:
            start = stream.read(4)
            _check_signature(start)
            file = _by_stamp[stamp] = _shared(start + stream.read())
    return file


def _check_signature(data: bytes) -> None:
    if not data.startswith(_SIGNATURES):
        raise FormatError("this is not a TrueType or OpenType file")


def _shared(data: bytes | None) -> FontFile:
    if data is None:
        return DEFAULT_FONT.file
    with _sharing:
        return _by_data.setdefault(data, FontFile(data))
