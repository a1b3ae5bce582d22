"""KHR_draco_mesh_compression, through DracoPy."""

import io
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.allowance import Allowance
from sightcull.formats.gltf.accessors import COMPONENTS, WIDTHS, Values
from sightcull.formats.gltf.schema import Accessor

_HEADER = struct.Struct("<5sBBBBH")
_POINT_CLOUD, _SEQUENTIAL, _HAS_METADATA = 0, 0, 0x8000
# About what the decoder holds for a face's connectivity, or for a vertex with the usual attributes.
_BYTES_PER_ELEMENT = 128


class DracoGeometry:
    """A decoded mesh or point cloud."""

    def __init__(self, packed: memoryview, allowance: Allowance, place: str) -> None:
        import DracoPy

        content = bytes(packed)
        vertices, faces = _declared_counts(content, place)
        size = len(content) + (vertices + faces) * _BYTES_PER_ELEMENT
        allowance.spend(size, f"{place}: {vertices:,} Draco vertices and {faces:,} faces")
        try:
            decoded = DracoPy.decode(content)
            self._attributes = {entry["unique_id"]: entry["data"] for entry in decoded.attributes}
            self.faces: NDArray[np.uint32] | None = np.ravel(decoded.faces) if faces else None
        except Exception as error:  # C++ exceptions arrive as any of a dozen built-in types
            raise FormatError(f"{place}: the Draco data is damaged") from error

    def attribute(self, unique_id: int, accessor: Accessor, place: str) -> Values:
        stored: NDArray[Any] | None = self._attributes.get(unique_id)
        if stored is None:
            raise FormatError(f"{place}: the Draco data has no attribute {unique_id}")
        if stored.shape[1:] != (WIDTHS[accessor.type],):
            raise FormatError(f"{place}: Draco attribute {unique_id} is not {accessor.type}")
        # DracoPy widens integers, some to floats, and their own type decides what stands for 1.
        if accessor.normalized and (stored.dtype.kind != "f" or np.abs(stored).max(initial=0) > 1):
            stored = stored.astype(COMPONENTS[accessor.component_type])
        return Values(stored, accessor.normalized, place)


def _declared_counts(content: bytes, place: str) -> tuple[int, int]:
    """Vertices and faces, read ahead because the decoder allocates whatever the header asks for."""
    stream = io.BytesIO(content)
    try:
        magic, major, minor, kind, method, flags = _HEADER.unpack(stream.read(_HEADER.size))
        if magic != b"DRACO":
            raise FormatError(f"{place}: its buffer view does not hold Draco data")
        if (major, minor) < (2, 2):
            raise FormatError(f"{place}: Draco version {major}.{minor} is older than the 2.2 that glTF uses")
        if flags & _HAS_METADATA:
            _skip_metadata(stream)
        if kind == _POINT_CLOUD:
            return int.from_bytes(stream.read(4), "little"), 0
        if method == _SEQUENTIAL:
            faces = _varint(stream)
            return _varint(stream), faces
        stream.read(1)  # the kind of Edgebreaker traversal
        return _varint(stream), _varint(stream)
    except (struct.error, IndexError):
        raise FormatError(f"{place}: the Draco data is damaged or cut short in its header") from None


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 35, 7):
        byte = stream.read(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value


def _skip_metadata(stream: io.BytesIO) -> None:
    for _ in range(_varint(stream)):
        _varint(stream)  # the attribute that this table describes
        _skip_table(stream)
    _skip_table(stream)


def _skip_table(stream: io.BytesIO) -> None:
    """Named values, then named tables of the same form."""
    pending = 1
    while pending:
        for _ in range(_varint(stream)):
            _skip_name(stream)
            stream.seek(_varint(stream), io.SEEK_CUR)
        pending += _varint(stream) - 1
        if pending:
            _skip_name(stream)


def _skip_name(stream: io.BytesIO) -> None:
    stream.read(stream.read(1)[0])
