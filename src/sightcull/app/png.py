"""A PNG encoder that takes a picture in bands, so that a large one is never in memory whole."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS, _RGBA = 8, 6


class Png:
    """Rows are not filtered: for drawn pictures, that is a third of Pillow's time and no larger."""

    def __init__(self, pixels: NDArray[np.uint8] | None = None) -> None:
        self.size = 0, 0
        self._packer = zlib.compressobj(3)
        self._chunks: list[bytes] = []
        if pixels is not None:
            self.add(pixels)

    def add(self, band: NDArray[np.uint8]) -> None:
        """(height, width, 4) pixels, to go below those so far."""
        self.size = band.shape[1], self.size[1] + len(band)
        packed = b"".join(self._packer.compress(b"\0" + row.tobytes()) for row in band)
        self._chunks.append(_chunk(b"IDAT", packed))

    def finish(self) -> list[bytes]:
        """The parts of the file."""
        header = _chunk(b"IHDR", struct.pack(">IIBB3x", *self.size, _BITS, _RGBA))
        return [
            _SIGNATURE,
            header,
            *self._chunks,
            _chunk(b"IDAT", self._packer.flush()),
            _chunk(b"IEND", b""),
        ]


def _chunk(kind: bytes, content: bytes) -> bytes:
    checked = kind + content
    return struct.pack(">I", len(content)) + checked + struct.pack(">I", zlib.crc32(checked))
