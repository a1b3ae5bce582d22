"""Quake's textures, which are in the map, and its light, which may have colours in a file beside it."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.bsp.entities import Entity, numbers_in
from sightcull.formats.bsp.game import Game
from sightcull.formats.bsp.images import STAND_IN_SIZE, Images
from sightcull.formats.bsp.lumps import Lumps, check_numbers, check_runs
from sightcull.formats.bsp.names import name_of
from sightcull.formats.bsp.palettes import CLEAR, grey_palette, indexed_texels, read_palette
from sightcull.formats.bsp.polygons import Painted, Samples, polygon_surfaces
from sightcull.formats.bsp.sky import plain_sky
from sightcull.formats.bsp.surfaces import Finish, Surfaces

_NAME_SIZE = 16
_FIRST_FULL_BRIGHT = 224
_UNLIT = 1  # a mapping's flag
_LIT_HEADER = b"QLIT\1\0\0\0"
_HIDDEN = ("clip", "skip", "hint", "hintskip", "trigger", "*waterskip", "*slimeskip", "*lavaskip")


def quake1_surfaces(lumps: Lumps, entities: list[Entity], lit_file: str, game: Game) -> Surfaces:
    images = Images(game)
    textures = _Textures(lumps["textures"], entities[0] if entities else {}, images)
    mappings = lumps["mappings"]
    paint_of = 2 * mappings["texture"].astype(np.int64) + (mappings["flags"] & _UNLIT)
    samples = Samples(_light_colors(lumps["light"], lit_file, images), 1)
    return polygon_surfaces(lumps, entities, samples, paint_of, textures.paint, game)


def _light_colors(grey: NDArray[np.uint8], file: str, images: Images) -> NDArray[np.uint8]:
    def decode(content: bytes) -> NDArray[np.uint8]:
        if not content.startswith(_LIT_HEADER):
            raise FormatError("it is no .lit file of version 1, so the light is white")
        if len(content) != len(_LIT_HEADER) + 3 * len(grey):
            raise FormatError("its size does not fit this map, so the light is white")
        return np.frombuffer(content, np.uint8, offset=len(_LIT_HEADER)).reshape(-1, 3)

    colors = images.read(file, decode) if images.game.has(file) else None
    return np.broadcast_to(grey[:, None], (len(grey), 3)) if colors is None else colors


class _Textures:
    def __init__(self, lump: NDArray[np.uint8], world: Entity, images: Images) -> None:
        self._lump, self._images = lump.data, images
        words = lump[: len(lump) // 4 * 4].view("<i4")
        check_runs(np.ones_like(words[:1]), words[:1], len(words), "the list of textures", "offsets")
        self._offsets = words[1 : 1 + int(words[:1].sum())]
        given = (numbers_in(world, key, 1, images.game) for key in ("wateralpha", "_wateralpha"))
        self._water_opacity = next((each[0] for each in given if each and each[0] > 0), 1.0)

    def paint(self, key: int) -> Painted:
        number, unlit = divmod(key, 2)
        if len(self._offsets):
            check_numbers(np.array([number]), len(self._offsets), "a mapping", "textures")
        if not len(self._offsets) or self._offsets[number] == -1:  # the compiler did not find it
            name = f"number {number}"
            return Painted(Finish(name, self._images.instead_of(name), lit=not unlit), (STAND_IN_SIZE,) * 2)
        check_numbers(self._offsets[number : number + 1], len(self._lump), "a texture", "bytes")
        content = self._lump[int(self._offsets[number]) :]
        name = name_of(bytes(content[:_NAME_SIZE]))
        try:
            texels = indexed_texels(content, _NAME_SIZE)
        except FormatError as error:
            raise FormatError(f"texture {number}: {error}") from None
        finish = self._finish(name, None if isinstance(texels, tuple) else texels)
        size = texels if isinstance(texels, tuple) else texels.shape[::-1]
        return Painted(finish._replace(lit=False) if unlit else finish, size)

    def _finish(self, name: str, texels: NDArray[np.uint8] | None) -> Finish:
        """The start of a name tells what the surface is."""
        kind = name.lower()
        if kind in _HIDDEN:
            return Finish(name, hidden=True)
        if texels is None:
            finish = Finish(name, self._images.instead_of(name))
        else:
            self._images.afford(*texels.shape[::-1])
            finish = self._sky(name, texels) if kind.startswith("sky") else self._colored(name, texels)
        if kind.startswith("sky"):
            return finish if finish.sky else plain_sky(name)
        if kind.startswith("*"):
            is_clear = not kind.startswith(("*lava", "*tele"))
            return finish._replace(lit=False).faded(self._water_opacity if is_clear else 1)
        return finish._replace(alpha_mode="mask") if kind.startswith("{") else finish

    def _colored(self, name: str, texels: NDArray[np.uint8]) -> Finish:
        palette, bright = self._palette.copy(), np.arange(256) >= _FIRST_FULL_BRIGHT
        if name.startswith("{"):
            palette[CLEAR], bright[CLEAR] = 0, False
        if name.startswith("*") or not bright[texels].any():
            return Finish(name, self._images.made_of(palette[texels]))
        glowing = palette[:, :3] * bright[:, None]
        palette[bright, :3] = 0
        return Finish(name, self._images.made_of(palette[texels]), glow=self._images.made_of(glowing[texels]))

    def _sky(self, name: str, texels: NDArray[np.uint8]) -> Finish:
        """The left half is clouds, with holes of colour 0, and the right half is what lies behind them."""
        half = max(texels.shape[1] // 2, 1)
        merged = np.where(texels[:, :half] == 0, texels[:, -half:], texels[:, :half])
        return Finish(name, self._images.made_of(self._palette[merged]), lit=False, sky="clouds")

    @cached_property
    def _palette(self) -> NDArray[np.uint8]:
        palette = read_palette("gfx/palette.lmp", self._images)
        if palette is not None:
            return palette
        row, step = np.divmod(np.arange(256), 16)
        return grey_palette(np.where((row >= 8) & (row < 14), 15 - step, step) / 15)
