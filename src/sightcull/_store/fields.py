"""Reading and writing one field of one node's authored record, without the cost of NumPy."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.flat_layout import AUTHORED_2D
from sightcull._kernels.node_layout import AUTHORED, NO_SHADOW, NONE, SPRITE

RECORD_BYTES = AUTHORED.itemsize
ALL_LAYERS = 2**32 - 1


class Field:
    __slots__ = ("name", "offset", "pack", "record", "unpack")

    def __init__(self, name: str, record: np.dtype[np.void] = AUTHORED) -> None:
        assert record.fields is not None
        self.record, (dtype, self.offset) = record, record.fields[name][:2]
        layout = struct.Struct(dtype.base.char * (dtype.itemsize // dtype.base.itemsize))
        self.name, self.pack, self.unpack = name, layout.pack_into, layout.unpack_from

    def read(self, records: Any, row: int) -> tuple[Any, ...]:
        return self.unpack(records, row * RECORD_BYTES + self.offset)

    def write(self, records: Any, row: int, *values: Any) -> None:
        """The values must be checked already: a failed write leaves the field zeroed."""
        self.pack(records, row * RECORD_BYTES + self.offset, *values)


POSITION = Field("position")
ROTATION = Field("rotation")
SCALE = Field("scale")
BOUNDS_MARGIN = Field("bounds_margin")
COLOR = Field("color")
SIZE = Field("size")
LOOK = Field("look")
TEMPLATE = Field("template")
LAYERS = Field("layers")
VISIBLE = Field("visible")
KIND = Field("kind")
HAS_CUSTOM_BOUNDS = Field("has_custom_bounds")
FLAGS_3D = Field("flags")

POSITION_2D = Field("position", AUTHORED_2D)
ROTATION_2D = Field("rotation", AUTHORED_2D)
SCALE_2D = Field("scale", AUTHORED_2D)
PHASE = Field("phase", AUTHORED_2D)
TINT = Field("tint", AUTHORED_2D)
FPS = Field("fps", AUTHORED_2D)
Z_INDEX = Field("z_index", AUTHORED_2D)
FLAGS = Field("flags", AUTHORED_2D)
# Each 2D walk reads these afresh, and no bound depends on them.
UNCACHED_IN_2D = frozenset({COLOR, TINT, Z_INDEX, PHASE, FPS})


def _default_record(dtype: np.dtype[np.void], **values: Any) -> bytes:
    record = np.zeros(1, dtype)
    record["scale"] = record["color"] = record["visible"] = 1
    record["look"] = record["template"] = NONE
    for name, value in values.items():
        record[name] = value
    return record.tobytes()


DEFAULT_RECORD, ALL_LAYERS_RECORD = (
    _default_record(AUTHORED, rotation=(0, 0, 0, 1), size=1, layers=layers) for layers in (1, ALL_LAYERS)
)
BILLBOARD_RECORD = _default_record(AUTHORED, rotation=(0, 0, 0, 1), size=1, layers=1, flags=NO_SHADOW)
DEFAULT_RECORD_2D, ALL_LAYERS_RECORD_2D = (
    _default_record(AUTHORED_2D, rotation=(0, 1, 0), tint=1, size=-1, layers=layers)
    for layers in (1, ALL_LAYERS)
)


def carry_animations(records: NDArray[np.void], seconds: float) -> None:
    """Keep the sprites among `records` at their frames, under a clock that is `seconds` ahead."""
    flats = records.view(AUTHORED_2D)
    sprites = flats["kind"] & SPRITE != 0
    flats["phase"][sprites] -= flats["fps"][sprites].astype(np.float64) * seconds
