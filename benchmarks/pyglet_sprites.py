"""The 2D world in pyglet, set up as its manual advises: one batch, and no checks of OpenGL's errors."""

import time

import pyglet

from benchmarks import sprite_world
from benchmarks.world import SIZE

pyglet.options.debug_gl = False


class OneBatch:
    def __init__(self, layout: sprite_world.World) -> None:
        self.layout, self.frames = layout, 0
        self.window, self.batch = pyglet.window.Window(*SIZE), pyglet.graphics.Batch()
        side = sprite_world.SIDE
        pyglet.image.Texture.default_min_filter = pyglet.gl.GL_NEAREST
        pyglet.image.Texture.default_mag_filter = pyglet.gl.GL_NEAREST
        texture = pyglet.image.ImageData(side, side, "RGBA", sprite_world.picture().tobytes()).get_texture()
        texture.anchor_x = texture.anchor_y = side // 2
        self.sprites = [
            pyglet.sprite.Sprite(texture, x, y, batch=self.batch) for x, y in layout.positions.tolist()
        ]
        self.movers = [self.sprites[row] for row in layout.movers]
        self.pixels = (pyglet.gl.GLubyte * (4 * SIZE[0] * SIZE[1]))()

    def whole_frame(self, moving: bool) -> float:
        self.frames += 1
        positions = (
            [(x, y, 0) for x, y in self.layout.mover_positions(self.frames).tolist()] if moving else []
        )
        x, y = sprite_world.camera_position(self.frames)
        start = time.perf_counter()
        self.window.switch_to()
        for sprite, position in zip(self.movers, positions, strict=False):
            sprite.position = position
        shift = pyglet.math.Vec3(SIZE[0] / 2 - x, SIZE[1] / 2 - y, 0)
        self.window.view = pyglet.math.Mat4.from_translation(shift)
        self.window.clear()
        self.batch.draw()
        pyglet.gl.glReadPixels(0, 0, *SIZE, pyglet.gl.GL_RGBA, pyglet.gl.GL_UNSIGNED_BYTE, self.pixels)
        return time.perf_counter() - start


def engines(layout: sprite_world.World) -> dict[str, OneBatch]:
    return {"pyglet, one batch": OneBatch(layout)}
