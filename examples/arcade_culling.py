"""100,000 arcade sprites, of which only those in view are in the list that is drawn. Drag and scroll."""

import arcade
import numpy as np

import sightcull as sc


def rects_of(sprites):
    """Squares that hold the sprites at any angle. `sprite.left` and the like hold only the hit box."""
    centres = np.array([sprite.position for sprite in sprites])
    reaches = np.hypot(*np.array([sprite.size for sprite in sprites]).T)[:, None] / 2
    return np.stack([centres - reaches, centres + reaches], axis=1)


class Meadow(arcade.Window):
    def __init__(self, count=100_000, size=(960, 540)):
        super().__init__(*size, "arcade, culled by sightcull")
        rng = np.random.default_rng(0)
        self.extent = 30 * count**0.5
        petals = arcade.make_soft_circle_texture(40, arcade.color.WHITE, 255, 60)
        places, colors = rng.uniform(0, self.extent, (count, 2)), rng.integers(60, 256, (count, 3))
        self.sprites = [arcade.Sprite(petals, 1, x, y) for x, y in places.tolist()]
        for sprite, color in zip(self.sprites, colors.tolist(), strict=True):
            sprite.color = color

        self.mover_ids = np.arange(0, count, 200)
        self.movers = [self.sprites[number] for number in self.mover_ids]
        for mover in self.movers:
            mover.height, mover.velocity, mover.change_angle = 12, tuple(rng.normal(0, 2, 2)), 3

        self.index = sc.Index2D(rects_of(self.sprites))  # so a sprite's id is its place in the list
        self.ids = {sprite: number for number, sprite in enumerate(self.sprites)}
        self.shown, self.in_view = arcade.SpriteList(), set()
        self.camera = arcade.Camera2D(position=(self.extent / 2, self.extent / 2))

    def on_update(self, delta_time):
        for mover in self.movers:
            mover.update(delta_time)
            mover.position = mover.center_x % self.extent, mover.center_y % self.extent
        self.index.update(self.mover_ids, rects_of(self.movers))

    def cull(self):
        view = [self.camera.unproject(corner).xy for corner in ((0, 0), self.size)]
        in_view = set(self.index.query(view).tolist())
        for number in self.in_view - in_view:
            self.shown.remove(self.sprites[number])
        if entered := in_view - self.in_view:
            self.shown.extend([self.sprites[number] for number in entered])
            self.shown.sort(key=self.ids.get)  # or a sprite would come back on top of its neighbours
        self.in_view = in_view

    def on_draw(self):
        self.cull()
        self.clear()
        self.camera.use()
        self.shown.draw()

    def on_mouse_drag(self, x, y, dx, dy, buttons, modifiers):
        self.camera.position -= (dx / self.camera.zoom, dy / self.camera.zoom)

    def on_mouse_scroll(self, x, y, scroll_x, scroll_y):
        self.camera.zoom *= 1.1**scroll_y


if __name__ == "__main__":
    Meadow().run()
