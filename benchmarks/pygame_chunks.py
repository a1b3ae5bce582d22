"""The 2D world in plain pygame-ce, with chunks that the program culls itself."""

import time
from collections import defaultdict
from typing import Any

import pygame

from benchmarks import sprite_world
from benchmarks.world import SIZE

# Of chunks of 16, 32, 64, 128 and 256 pixels, this gave the best frames.
CHUNK = 32
BACKGROUND = (41, 46, 56)
_HALF = sprite_world.SIDE / 2


class _Sprite:
    __slots__ = ("chunk", "image", "x", "y")

    chunk: Any
    image: pygame.Surface
    x: float
    y: float


class Engine:
    def __init__(self, layout: sprite_world.World, surface: pygame.Surface) -> None:
        self.layout, self.surface, self.frames = layout, surface, 0
        side = sprite_world.SIDE
        image = pygame.image.frombytes(sprite_world.picture().tobytes(), (side, side), "RGBA").convert_alpha()
        self.chunks: defaultdict[tuple[float, float], list[_Sprite]] = defaultdict(list)
        sprites = []
        for x, y in (layout.positions - _HALF).tolist():
            sprite = _Sprite()
            sprite.image, sprite.x, sprite.y, sprite.chunk = image, x, y, (x // CHUNK, y // CHUNK)
            self.chunks[sprite.chunk].append(sprite)
            sprites.append(sprite)
        self.movers = [sprites[row] for row in layout.movers]

    def whole_frame(self, moving: bool) -> float:
        self.frames += 1
        left, top = sprite_world.camera_position(self.frames)
        corners = (self.layout.mover_positions(self.frames) - _HALF).tolist() if moving else []
        start = time.perf_counter()
        chunks, left, top = self.chunks, left - SIZE[0] / 2, top - SIZE[1] / 2
        for sprite, (x, y) in zip(self.movers, corners, strict=False):
            sprite.x, sprite.y, chunk = x, y, (x // CHUNK, y // CHUNK)
            if chunk != sprite.chunk:
                chunks[sprite.chunk].remove(sprite)
                chunks[chunk].append(sprite)
                sprite.chunk = chunk
        columns, rows = (
            range(int((low - sprite_world.SIDE) // CHUNK), int((low + side) // CHUNK) + 1)
            for low, side in zip((left, top), SIZE, strict=True)
        )
        self.surface.fill(BACKGROUND)
        self.surface.fblits(
            [
                (sprite.image, (sprite.x - left, sprite.y - top))
                for row in rows
                for column in columns
                for sprite in chunks[column, row]
            ]
        )
        return time.perf_counter() - start
