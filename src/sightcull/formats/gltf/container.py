"""GLB: a header, a JSON chunk and perhaps a binary one."""

import struct

from sightcull.errors import FormatError

MAGIC = b"glTF"

_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


def split_glb(content: bytes) -> tuple[bytes, memoryview | None]:
    """The JSON text and the binary chunk."""
    if len(content) < _HEADER.size:
        raise FormatError("the file is cut short inside the GLB header")
    _, version, length = _HEADER.unpack_from(content)
    if version != 2:
        raise FormatError(f"GLB version {version} is not supported, only version 2")
    if length > len(content):
        raise FormatError(f"the file is cut short: it has {len(content):,} of its {length:,} bytes")
    kind, text, rest = _next_chunk(memoryview(content)[_HEADER.size : length], "first")
    if kind != b"JSON":
        raise FormatError(f"the first GLB chunk must be JSON, not {kind!r}")
    # The binary chunk can only be the second; any other belongs to an extension.
    kind, binary, _ = _next_chunk(rest, "second") if len(rest) >= _CHUNK_HEADER.size else (b"", rest, rest)
    return bytes(text).rstrip(b"\0"), binary if kind == b"BIN\0" else None


def _next_chunk(content: memoryview, which: str) -> tuple[bytes, memoryview, memoryview]:
    """A chunk's kind, its content and what follows it."""
    if len(content) < _CHUNK_HEADER.size:
        raise FormatError(f"the {which} GLB chunk is missing")
    length, kind = _CHUNK_HEADER.unpack_from(content)
    rest = content[_CHUNK_HEADER.size :]
    if length > len(rest):
        raise FormatError(f"the {which} GLB chunk claims {length:,} bytes, but {len(rest):,} are left")
    return kind, rest[:length], rest[length:]
