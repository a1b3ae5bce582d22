"""40,000 pyglet sprites, of which only those in view are in the batch that is drawn. Drag to look around."""

import numpy as np
import pyglet

import sightcull as sc

SPACING = 48


def disc(radius, color):
    y, x = np.mgrid[-radius:radius, -radius:radius] + 0.5
    pixels = np.where((np.hypot(x, y) < radius)[..., None], (*color, 255), 0).astype(np.uint8)
    return pyglet.image.ImageData(2 * radius, 2 * radius, "RGBA", pixels.tobytes()).get_texture()


def rects_of(sprites):
    return [((s.x, s.y), (s.x + s.width, s.y + s.height)) for s in sprites]


class Forest(pyglet.window.Window):
    def __init__(self, side=200, size=(960, 540)):
        super().__init__(*size, caption="pyglet, culled by sightcull")
        rng = np.random.default_rng(0)
        self.shown, self.hidden = pyglet.graphics.Batch(), pyglet.graphics.Batch()
        # A sprite that changes batches loses its place in its group, so only groups decide what is on top.
        ground, sky = pyglet.graphics.Group(order=0), pyglet.graphics.Group(order=1)
        tree, bird = disc(16, (40, 140, 70)), disc(6, (250, 220, 90))
        places = np.indices((side, side)).reshape(2, -1).T * SPACING + rng.integers(0, 16, (side * side, 2))
        trees = [
            pyglet.sprite.Sprite(tree, x, y, batch=self.hidden, group=ground) for x, y in places.tolist()
        ]

        self.extent = side * SPACING
        self.flights = rng.uniform(0, self.extent, (500, 2))
        self.velocities = rng.normal(0, 120, (500, 2))
        self.birds = [pyglet.sprite.Sprite(bird, batch=self.hidden, group=sky) for _ in self.flights]

        self.sprites = self.birds + trees
        self.index = sc.Index2D(rects_of(self.sprites))  # so a sprite's id is its place in the list
        self.in_view = set()
        self.corner = np.full(2, self.extent // 3)
        self.fly(0)

    def fly(self, dt):
        self.flights = (self.flights + self.velocities * dt) % self.extent
        for bird, (x, y) in zip(self.birds, self.flights.round().tolist(), strict=True):
            bird.position = x, y, 0
        self.index.update(range(len(self.birds)), rects_of(self.birds))

    def cull(self):
        in_view = set(self.index.query((self.corner, self.corner + self.size)).tolist())
        for number in in_view ^ self.in_view:
            self.sprites[number].batch = self.shown if number in in_view else self.hidden
        self.in_view = in_view

    def on_draw(self):
        self.cull()
        self.clear()
        self.view = pyglet.math.Mat4.from_translation(pyglet.math.Vec3(*-self.corner, 0))
        self.shown.draw()

    def on_mouse_drag(self, x, y, dx, dy, buttons, modifiers):
        self.corner = self.corner - (dx, dy)


if __name__ == "__main__":
    forest = Forest()
    pyglet.clock.schedule_interval(forest.fly, 1 / 60)
    pyglet.app.run()
