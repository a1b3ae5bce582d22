"""One texture for shadow maps of all sizes, so that a shader reads any of them with the same few steps."""

import math
from collections.abc import Collection, Hashable
from typing import TypeAlias

import wgpu

from sightcull._drawlist.shadows import SHADOW_SIZES
from sightcull.render.programs import SHADOW_FORMAT

Corner: TypeAlias = tuple[int, int]

LARGEST_ATLAS = 1 << 14  # texels a side; a shader has a byte for each coordinate of a corner
_MOST_SPARE = 1 << 23  # texels; up to this an atlas has as many to spare as in use, so that it seldom grows


class Room:
    """The place of one map. It keeps its contents when it moves to another atlas."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.holds: tuple[Hashable] | None = None  # the version, once the commands that draw it are submitted
        # The version of the backdrop that it was last drawn over, and the patches that may differ from that.
        self.base: tuple[Hashable, int] | None = None


def corner_code(corner: Corner) -> int:
    """As shaders take it: a byte for each axis."""
    return corner[0] // SHADOW_SIZES[0] | corner[1] // SHADOW_SIZES[0] << 8


def area_of(rooms: Collection[Room]) -> int:
    return sum(room.size**2 for room in rooms)


class Atlas:
    """Squares are cut into quarters as needed, and never joined again. A new atlas packs without gaps."""

    def __init__(self, device: wgpu.GPUDevice, rooms: Collection[Room], area: int, most_side: int) -> None:
        """It holds `rooms`, which must fit, and has `area` texels if it may."""
        page = max((room.size for room in rooms), default=SHADOW_SIZES[0])
        pages = max(math.ceil(area / page**2), (area + min(area, _MOST_SPARE)) // page**2, 1)
        most = most_side // page
        rows = min(math.isqrt(pages), most)
        columns = min(math.ceil(pages / rows), most)
        rows = min(math.ceil(pages / columns), most)
        self.area = columns * rows * page**2
        self._free: dict[int, list[Corner]] = {size: [] for size in SHADOW_SIZES}
        self._free[page] = [(x * page, y * page) for y in range(rows) for x in range(columns)][::-1]
        self.corners: dict[Room, Corner] = {}
        for room in rooms:
            self.add(room)
        self.texture = device.create_texture(
            size=(columns * page, rows * page, 1),
            format=SHADOW_FORMAT,
            usage="TEXTURE_BINDING|COPY_SRC|COPY_DST",
        )
        self.view = self.texture.create_view()

    def add(self, room: Room) -> bool:
        """Whether there was space for it."""
        size = next((size for size in SHADOW_SIZES if size >= room.size and self._free[size]), None)
        if size is None:
            return False
        x, y = self._free[size].pop()
        while size > room.size:
            size //= 2
            self._free[size] += (x + size, y + size), (x, y + size), (x + size, y)
        self.corners[room] = x, y
        return True

    def remove(self, room: Room) -> None:
        if (corner := self.corners.pop(room, None)) is not None:
            self._free[room.size].append(corner)

    def copy_from(self, other: "Atlas", encoder: wgpu.GPUCommandEncoder) -> None:
        for room, corner in self.corners.items():
            if room.holds is not None or room.base is not None:
                encoder.copy_texture_to_texture(
                    {"texture": other.texture, "origin": (*other.corners[room], 0)},
                    {"texture": self.texture, "origin": (*corner, 0)},
                    (room.size, room.size, 1),
                )
