"""Seeded scenes with screens in them, and the plain way to draw those."""

from functools import partial

import numpy as np

import sightcull as sc

DEPTH = 2
SIZE = (64, 48)


def screen_of(texture, **options):
    return sc.Model(sc.box((1, 1, 0.01)), sc.Material(texture=texture, unlit=True), **options)


class Studio:
    """A room and a 2D world in one scene, and a portrait in another. Any camera may see any screen."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.scene, portrait = sc.Scene(background=(0.3, 0.5, 0.7)), sc.Scene(background=(0.6, 0.2, 0.2, 0.5))
        scene = self.scene
        scene.add(sc.Model(sc.box(), scale=(30, 0.1, 30), position=(0, -1.5, 0)))
        scene.add(sc.Model(sc.box(), scale=(5, 6, 0.2)))
        self.crates = scene.add_many(
            sc.Model(sc.box(0.6)), positions=random.uniform(-5, 5, (20, 3)) * (1, 0.2, 1)
        )
        self.crates.colors = random.random((20, 3))
        scene.add(sc.PointLight(position=(1, 3, 3), intensity=40, range=15, shadows=True, shadow_size=128))
        scene.add_many(
            sc.Sprite(size=(9, 7)), positions=random.uniform(-60, 60, (30, 2)), colors=random.random((30, 4))
        )
        portrait.add(sc.Model(sc.box(), sc.Material(unlit=True, color="#ffcc00"), rotation=(1, 2, 0, 4)))
        self.solid, self.flat = scene.add(sc.Camera3D()), scene.add(sc.Camera2D())
        self.watcher, face = scene.add(sc.Camera3D()), portrait.add(sc.Camera3D(position=(0, 0, 2)))
        self.textures = {
            sc.CameraTexture(self.watcher, size=(37, 24)): scene,
            sc.CameraTexture(self.solid, size=(16, 16), filter="nearest", overlay=True): scene,
            sc.CameraTexture(sc.Camera2D(zoom=0.3), size=(30, 21), background=(0, 1, 0, 0.25)): scene,
            sc.CameraTexture(face, size=(20, 20), background=(0, 0, 0, 0), mipmaps=False): portrait,
        }
        self.slots, self.hud = [], scene.add(sc.Node2D(screen_fixed=True))
        for texture in self.textures:
            self._show(texture)

    def _show(self, texture):
        scene, random = self.scene, self.random
        mode = "opaque" if texture.background is None else random.choice(["blend", "mask"])
        plain, glowing = sc.Material(unlit=True, alpha_mode=str(mode)), sc.Material(emissive=(1, 1, 1))
        for material, name in ((plain, "texture"), (glowing, "emissive_texture")):
            place = random.uniform(-3, 3, 3) * (1, 0.3, 1)
            scene.add(sc.Model(sc.box(), material, position=place, scale=1.5, casts_shadow=mode == "opaque"))
            self.slots.append((partial(setattr, material, name), texture))
        for parent, reach in ((scene.root, 50), (self.hud, 40)):
            sprite = sc.Sprite(size=random.uniform(5, 25, 2), position=random.uniform(-reach, reach, 2))
            self.slots.append((partial(setattr, parent.add(sprite), "texture"), texture))
        self._lay({each: each for each in self.textures})

    def _lay(self, textures):
        for put, texture in self.slots:
            put(textures[texture])

    def shake(self):
        random = self.random
        for camera in (self.solid, self.watcher):
            angle = random.uniform(0, 7)
            camera.position = 6 * np.cos(angle), random.uniform(0, 2), 6 * np.sin(angle)
            camera.look_at(random.uniform(-4, 4, 3) * (1, 0.2, 1))
        self.flat.position = random.uniform(-40, 40, 2)
        self.crates[int(random.integers(20))].position += (0, 0.2, 0)
        self.hud.visible = bool(random.random() < 0.5)

    def plainly_drawn(self, renderer, camera):
        """Each camera is rendered by itself and its pixels are uploaded, the deepest pictures first."""
        pictures = {each: [[each.background or (0.0, 0.0, 0.0)]] for each in self.textures}
        for _ in range(DEPTH):
            self._lay_pictures(pictures)
            pictures = {each: self._seen_by(renderer, each) for each in self.textures}
        self._lay_pictures(pictures)
        pixels = renderer.render(self.scene.cull(camera, size=SIZE, passive=True))
        self._lay({each: each for each in self.textures})
        return pixels

    def _lay_pictures(self, pictures):
        self._lay(
            {
                each: sc.Texture(pixels, filter=each.filter, wrap=each.wrap, mipmaps=each.mipmaps)
                for each, pixels in pictures.items()
            }
        )

    def _seen_by(self, renderer, texture):
        scene = self.textures[texture]
        background, has_hud = scene.background, self.hud.visible
        scene.background, self.hud.visible = texture.background or background[:3], has_hud and texture.overlay
        frame = scene.cull(texture.camera, size=texture.size, passive=True)
        scene.background, self.hud.visible = background, has_hud
        return renderer.render(frame)
