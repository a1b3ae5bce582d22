"""Where 2D images live. Small ones share sheets, so that one draw call can show thousands of them.

A texel is a word of straight RGBA bytes: the shaders filter for themselves.
"""

from typing import NamedTuple, TypeAlias

import wgpu

SHEET_FORMAT = "r32uint"
_SHARED_SIDE = 2048
_LARGEST_SHARED = 1024
_ALWAYS_SHARED = 256  # a larger image must fill half of its square cell

_Corner: TypeAlias = tuple[int, int]


class Sheet:
    """A texture that is cut into quarters as needed. Cells are aligned to their size, as mipmaps need."""

    def __init__(self, device: wgpu.GPUDevice, size: tuple[int, int], levels: int) -> None:
        self.texture = device.create_texture(
            size=(*size, 1),
            format=SHEET_FORMAT,
            mip_level_count=levels,
            usage="TEXTURE_BINDING|COPY_DST|RENDER_ATTACHMENT",
        )
        self.view = self.texture.create_view()
        self._side = max(size)
        self._free: dict[int, set[_Corner]] = {self._side: {(0, 0)}}  # by side

    @property
    def empty(self) -> bool:
        return bool(self._free[self._side])

    def take(self, side: int) -> _Corner | None:
        free = self._free.setdefault(side, set())
        if not free and side < self._side and (larger := self.take(2 * side)) is not None:
            free |= _quarters(larger, side)
        return free.pop() if free else None

    def give_back(self, corner: _Corner, side: int) -> None:
        free = self._free[side]
        free.add(corner)
        larger = corner[0] & -2 * side, corner[1] & -2 * side
        if side < self._side and (quarters := _quarters(larger, side)) <= free:
            free -= quarters
            self.give_back(larger, 2 * side)


def _quarters(corner: _Corner, side: int) -> set[_Corner]:
    return {(corner[0] + x, corner[1] + y) for x in (0, side) for y in (0, side)}


class Cell(NamedTuple):
    sheet: Sheet
    corner: _Corner
    side: int
    shared: list[Sheet]  # all the sheets that images share

    def destroy(self) -> None:
        self.sheet.give_back(self.corner, self.side)
        # The last is kept, or a small image that is replaced for each picture would cost a sheet each time.
        if self.sheet.empty and self.shared != [self.sheet]:
            if self.sheet in self.shared:
                self.shared.remove(self.sheet)
            self.sheet.texture.destroy()


class Sheets:
    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self._shared: list[Sheet] = []

    def new_cell(self, size: tuple[int, int], mipmaps: bool) -> Cell:
        side = 1 << (max(size) - 1).bit_length()
        sheets = self._shared
        if side > (_LARGEST_SHARED if 2 * size[0] * size[1] >= side * side else _ALWAYS_SHARED):
            side = max(size)
            sheets = [Sheet(self._device, size, side.bit_length() if mipmaps else 1)]
        for sheet in sheets:
            if (corner := sheet.take(side)) is not None:
                return Cell(sheet, corner, side, self._shared)
        self._shared.append(Sheet(self._device, (_SHARED_SIDE, _SHARED_SIDE), _LARGEST_SHARED.bit_length()))
        return self.new_cell(size, mipmaps)

    def destroy(self) -> None:
        while self._shared:
            self._shared.pop().texture.destroy()
