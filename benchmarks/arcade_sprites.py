"""The 2D world in arcade: in one SpriteList, as its manual advises, and in chunks that the program culls."""

import time
from collections import defaultdict
from functools import partial
from itertools import product

import arcade
from PIL import Image

from benchmarks import sprite_world
from benchmarks.world import SIZE

# Of chunks of 64, 128, 256 and 512 pixels, this gave the best frames.
CHUNK = 256


class OneList:
    def __init__(self, layout: sprite_world.World, window: arcade.Window) -> None:
        self.layout, self.window, self.frames = layout, window, 0
        self.camera = arcade.Camera2D()
        texture = arcade.Texture(Image.fromarray(sprite_world.picture()))
        sprites = [arcade.BasicSprite(texture, 1, x, y) for x, y in layout.positions.tolist()]
        self.movers = [sprites[row] for row in layout.movers]
        self._keep(sprites)

    def _keep(self, sprites: list[arcade.BasicSprite]) -> None:
        self.sprites = arcade.SpriteList(capacity=len(sprites))
        self.sprites.extend(sprites)

    def _move(self, positions: list[tuple[float, float]]) -> None:
        for sprite, position in zip(self.movers, positions, strict=False):
            sprite.position = position

    def _draw(self) -> None:
        self.sprites.draw(pixelated=True)

    def whole_frame(self, moving: bool) -> float:
        self.frames += 1
        positions = list(map(tuple, self.layout.mover_positions(self.frames).tolist())) if moving else []
        start = time.perf_counter()
        self.window.switch_to()
        self._move(positions)
        self.camera.position = sprite_world.camera_position(self.frames)
        self.camera.use()
        self.window.clear()
        self._draw()
        self.pixels = self.window.ctx.screen.read(components=4)
        return time.perf_counter() - start


class Chunks(OneList):
    def _keep(self, sprites: list[arcade.BasicSprite]) -> None:
        self.chunks = defaultdict(partial(arcade.SpriteList, lazy=True))
        for sprite in sprites:
            self.chunks[sprite.center_x // CHUNK, sprite.center_y // CHUNK].append(sprite)

    def _move(self, positions: list[tuple[float, float]]) -> None:
        for sprite, (x, y) in zip(self.movers, positions, strict=False):
            old_x, old_y = sprite.position
            before, after = (old_x // CHUNK, old_y // CHUNK), (x // CHUNK, y // CHUNK)
            sprite.position = x, y
            if before != after:
                self.chunks[before].remove(sprite)
                self.chunks[after].append(sprite)

    def _draw(self) -> None:
        reaches = [(side + sprite_world.SIDE) / 2 for side in SIZE]
        spans = [
            range(int((middle - reach) // CHUNK), int((middle + reach) // CHUNK) + 1)
            for middle, reach in zip(self.camera.position, reaches, strict=True)
        ]
        for chunk in product(*spans):
            self.chunks[chunk].draw(pixelated=True)


def engines(layout: sprite_world.World) -> dict[str, OneList]:
    window = arcade.Window(*SIZE, antialiasing=False)
    return {"arcade, one list": OneList(layout, window), "arcade, chunks by hand": Chunks(layout, window)}
