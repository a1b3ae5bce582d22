"""Quake 2's textures, which are .wal files in the game's folder."""

from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.texture import Texture
from sightcull.errors import FormatError
from sightcull.formats.bsp.entities import Entity
from sightcull.formats.bsp.game import Game
from sightcull.formats.bsp.images import Images
from sightcull.formats.bsp.lumps import Lumps
from sightcull.formats.bsp.names import name_of
from sightcull.formats.bsp.palettes import CLEAR, grey_palette, indexed_texels, read_palette
from sightcull.formats.bsp.polygons import Painted, Samples, polygon_surfaces
from sightcull.formats.bsp.sky import plain_sky, sky_box
from sightcull.formats.bsp.surfaces import Finish, Surfaces

_SKY, _WARP, _THIRD, _TWO_THIRDS, _NO_DRAW, _ALPHA_TEST = 0x4, 0x8, 0x10, 0x20, 0x80, 0x2000000
_MEANINGFUL = _SKY | _WARP | _THIRD | _TWO_THIRDS | _NO_DRAW | _ALPHA_TEST
_NAME_SIZE = 32
_BYTES_PER_MAPPING = 300
_DEFAULT_SKY = "unit1_"


def quake2_surfaces(lumps: Lumps, entities: list[Entity], game: Game) -> Surfaces:
    numbers: dict[tuple[str, int], int] = {}
    game.allowance.spend(_BYTES_PER_MAPPING * len(lumps["mappings"]), "the mappings of textures")
    mappings = lumps["mappings"][["name", "flags"]].tolist()
    keys = ((name_of(name).lower(), flags & _MEANINGFUL) for name, flags in mappings)
    paint_of = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
    textures, paints = _Textures(entities[0] if entities else {}, Images(game)), list(numbers)
    light = lumps["light"]
    samples = Samples(light[: len(light) // 3 * 3].reshape(-1, 3), 3)
    return polygon_surfaces(
        lumps, entities, samples, paint_of, lambda key: textures.paint(*paints[key]), game
    )


class _Textures:
    def __init__(self, world: Entity, images: Images) -> None:
        self._images, self._sky_name = images, world.get("sky") or _DEFAULT_SKY
        self._texture = cache(self._read)

    def paint(self, name: str, flags: int) -> Painted:
        if flags & (_SKY | _NO_DRAW):
            return Painted(
                self._sky._replace(name=name) if flags & _SKY else Finish(name, hidden=True), (1, 1)
            )
        texture = self._texture(name)
        finish = Finish(name, texture, lit=not flags & (_WARP | _THIRD | _TWO_THIRDS))
        if flags & _ALPHA_TEST:
            finish = finish._replace(alpha_mode="mask")
        return Painted(
            finish.faded(1 / 3 if flags & _THIRD else 2 / 3 if flags & _TWO_THIRDS else 1), texture.size
        )

    def _read(self, name: str) -> Texture:
        file = f"textures/{name}.wal"
        texture = self._images.read(file, self._decoded) if self._images.game.has(file) else None
        return texture or self._images.find(file) or self._images.instead_of(file)

    def _decoded(self, content: bytes) -> Texture:
        texels = indexed_texels(content, _NAME_SIZE)
        if isinstance(texels, tuple):
            raise FormatError("it has no texels")
        self._images.afford(*texels.shape[::-1])
        return Texture(self._palette[texels])

    @cached_property
    def _sky(self) -> Finish:
        stem = f"env/{self._sky_name}"
        finish = sky_box(stem, self._images)
        if finish is None:
            self._images.instead_of(stem)
        return finish or plain_sky(stem)

    @cached_property
    def _palette(self) -> NDArray[np.uint8]:
        palette = read_palette("pics/colormap.pcx", self._images)
        if palette is None:
            palette = grey_palette(
                np.where(np.arange(256) < 16, np.arange(256), 15 - np.arange(256) % 16) / 15
            )
        palette[CLEAR, 3] = 0
        return palette
