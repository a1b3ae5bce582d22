"""A game's image files as textures, and what stands in for those that it lacks."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.texture import Texture
from sightcull.errors import FormatError
from sightcull.formats.bsp.game import Game
from sightcull.formats.bsp.names import plain_name, without_suffix
from sightcull.formats.images import decoded_texture
from sightcull.formats.resources import quoted_path

T = TypeVar("T")

STAND_IN_SIZE = 64
_SUFFIXES = (".tga", ".jpg", ".png", ".jpeg", ".webp")


class Images:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._textures: dict[str, Texture | None] = {}

    def find(self, name: str) -> Texture | None:
        """As in the games, a file of another type will do."""
        own = [plain_name(name)] if name.lower().endswith(_SUFFIXES) else []
        file = next(filter(self.game.has, own + [without_suffix(name) + each for each in _SUFFIXES]), None)
        if file is not None and file not in self._textures:
            self._textures[file] = self.read(file, self._decoded)
        return None if file is None else self._textures[file]

    def read(self, file: str, decode: Callable[[bytes], T]) -> T | None:
        """A damaged image gives a warning and None."""
        try:
            return decode(self.game.fetch(file))
        except FormatError as error:
            self.game.pass_over(file, error, result="")
            return None

    def instead_of(self, name: str) -> Texture:
        self.game.warnings.add(f"texture {quoted_path(name)}", "not found, so grey stands in")
        return self._stand_in

    def made_of(self, pixels: NDArray[np.uint8]) -> Texture:
        self.afford(*pixels.shape[1::-1])
        return Texture(pixels)

    def afford(self, width: int, height: int) -> None:
        self.game.allowance.check_image(width, height)
        size = 4 * width * height
        self.game.allowance.spend(size, f"{width}x{height} pixels", scratch=8 * size)

    @cached_property
    def _stand_in(self) -> Texture:
        """Faint squares, by which distance and shape can still be seen."""
        half = np.arange(STAND_IN_SIZE) < STAND_IN_SIZE // 2
        return Texture(np.where(half[:, None] == half, 112, 100).astype(np.uint8))

    def _decoded(self, encoded: bytes) -> Texture:
        return decoded_texture(encoded, self.game.allowance)
