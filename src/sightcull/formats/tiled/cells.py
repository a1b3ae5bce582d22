"""The cells of a layer or chunk, from any encoding and compression."""

import io
import sys
import zlib

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.resources import decode_base64
from sightcull.formats.wording import quoted

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    import zstandard as zstd

_LARGEST = 2**32 - 1


def decode_cells(
    data: list[int] | str, width: int, height: int, encoding: str | None, compression: str | None
) -> NDArray[np.uint32]:
    """(height, width) global tile ids with their flags. The caller has allowed for that size."""
    count = width * height
    if isinstance(data, list):
        cells = np.array(data, np.uint32)
    elif encoding == "base64":
        content = _unpacked(decode_base64(data.encode(), "the data"), compression, 4 * count + 4)
        if len(content) % 4:
            raise FormatError(f"the data has {len(content):,} bytes, which is not four for each cell")
        cells = np.frombuffer(content, "<u4")
    elif encoding in ("csv", "", None):
        cells = _csv(data)
    else:
        raise FormatError(f"the encoding {quoted(encoding or '')} is neither csv nor base64")
    if len(cells) != count:
        found = "more" if len(cells) > count else f"{len(cells):,}"
        raise FormatError(f"{width}x{height} is {count:,} cells, but the data has {found}")
    return cells.reshape(height, width)


def _csv(text: str) -> NDArray[np.uint32]:
    if strays := text.encode().translate(None, b"0123456789, \t\r\n"):
        raise FormatError(f"the CSV data holds {quoted(strays.decode()[0])}, which is no part of a tile's id")
    numbers = text.replace(",", " ").strip()
    cells = np.fromstring(numbers, np.int64, sep=" ")  # a number that overflows becomes the largest
    if (cells > _LARGEST).any():
        raise FormatError("the CSV data holds a number that does not fit in 32 bits")
    return cells.astype(np.uint32)


def _unpacked(packed: bytes, compression: str | None, limit: int) -> bytes:
    """No more than `limit` bytes are ever unpacked, whatever the data claims."""
    if not compression:
        return packed
    try:
        if compression in ("zlib", "gzip"):
            unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # either header
            content = unpacker.decompress(packed, limit)
            if len(content) < limit and not unpacker.eof:
                raise EOFError("it is cut short")
            return content
        if compression == "zstd":
            with zstd.open(io.BytesIO(packed), "rb") as stream:
                return bytes(stream.read(limit))
    except (zlib.error, zstd.ZstdError, EOFError) as error:
        raise FormatError(f"the {compression} data is damaged: {error}") from None
    raise FormatError(f"the compression {quoted(compression)} is none of zlib, gzip and zstd")
