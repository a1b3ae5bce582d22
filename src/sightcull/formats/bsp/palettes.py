"""Textures whose texels are numbers in a palette of 256 colours."""

import struct

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.bsp.images import Images
from sightcull.formats.resources import quoted_path

CLEAR = 255
_SIZE = 3 * 256
_SHAPE = struct.Struct("<III")  # width, height, and the offset of the largest mipmap


def read_palette(file: str, images: Images) -> NDArray[np.uint8] | None:
    """(256, 4) opaque colours. They are all of a .lmp file, and the end of a .pcx file."""
    if not images.game.has(file):
        images.game.warnings.add(f"palette {quoted_path(file)}", "not found, so grey stands in")
        return None
    return images.read(file, lambda content: _colors(content[-_SIZE:] if file.endswith(".pcx") else content))


def _colors(content: bytes) -> NDArray[np.uint8]:
    if len(content) < _SIZE:
        raise FormatError(f"it has {len(content)} of a palette's {_SIZE} bytes, so grey stands in")
    colors = np.frombuffer(content, np.uint8, _SIZE).reshape(-1, 3)
    return np.column_stack([colors, np.full(256, 255, np.uint8)])


def grey_palette(brightness: NDArray[np.float64]) -> NDArray[np.uint8]:
    """From 256 fractions. The games' palettes are ramps of one hue each, so patterns survive."""
    grey = (48 + 96 * brightness).astype(np.uint8)
    return np.column_stack([grey, grey, grey, np.full(256, 255, np.uint8)])


def indexed_texels(content: bytes | memoryview, name_size: int) -> NDArray[np.uint8] | tuple[int, int]:
    """The texels of a texture that starts with its name, or its size alone if they are stored elsewhere."""
    if len(content) < name_size + _SHAPE.size:
        raise FormatError("it ends inside its header")
    width, height, offset = _SHAPE.unpack_from(content, name_size)
    if not width or not height:
        raise FormatError(f"it has {width}x{height} texels")
    if not offset:
        return width, height
    if offset + width * height > len(content):
        raise FormatError(f"its {width}x{height} texels from byte {offset:,} reach past the end")
    return np.frombuffer(content, np.uint8, width * height, offset).reshape(height, width)
