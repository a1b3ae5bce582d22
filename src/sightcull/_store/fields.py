"""Reading and writing one field of one node's authored record, without the cost of NumPy."""

import struct
from typing import Any

import numpy as np

from sightcull._kernels.node_layout import AUTHORED, NONE

RECORD_BYTES = AUTHORED.itemsize
ALL_LAYERS = 2**32 - 1


class Field:
    __slots__ = ("_pack", "_unpack", "name", "offset")

    def __init__(self, name: str) -> None:
        assert AUTHORED.fields is not None
        dtype, self.offset = AUTHORED.fields[name][:2]
        layout = struct.Struct(dtype.base.char * (dtype.itemsize // dtype.base.itemsize))
        self.name, self._pack, self._unpack = name, layout.pack_into, layout.unpack_from

    def read(self, records: Any, row: int) -> tuple[Any, ...]:
        return self._unpack(records, row * RECORD_BYTES + self.offset)

    def write(self, records: Any, row: int, *values: Any) -> None:
        """The values must be checked already: a failed write leaves the field zeroed."""
        self._pack(records, row * RECORD_BYTES + self.offset, *values)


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


def _default_record(layers: int) -> bytes:
    record = np.zeros(1, AUTHORED)
    record["rotation"] = 0, 0, 0, 1
    record["scale"] = record["color"] = record["size"] = record["visible"] = 1
    record["layers"] = layers
    record["look"] = record["template"] = NONE
    return record.tobytes()


DEFAULT_RECORD = _default_record(layers=1)
ALL_LAYERS_RECORD = _default_record(layers=ALL_LAYERS)
