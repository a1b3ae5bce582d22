"""A lantern circles a ring of pillars under a low sun. Press L to see each light's casters."""

import math

import numpy as np

import sightcull as sc


class Lantern(sc.PointLight):
    angle = 0.0

    def process(self, dt):
        self.angle += 0.6 * dt
        self.position = 2.5 * math.sin(self.angle), 2.2, 2.5 * math.cos(self.angle)


def build():
    scene = sc.Scene(background="#1b2238", ambient=(0.2, 0.22, 0.3))
    stone = sc.Material(color="#d8d2c4", roughness=0.9)
    scene.add(sc.Model(sc.plane(200), stone, casts_shadow=False))
    turns = np.linspace(0, math.tau, 12, endpoint=False)
    places = np.column_stack([5 * np.sin(turns), np.full(12, 1.5), 5 * np.cos(turns)])
    scene.add_many(sc.Model(sc.box((0.6, 3, 0.6)), stone), positions=places)

    # Nothing marks a light as still or moving: the sun's maps are kept, and the lantern's are drawn anew.
    sun = scene.add(sc.SunLight(name="sun", color="#a9bcff", intensity=0.4, shadows=True, shadow_distance=50))
    sun.rotation = sc.Quat.from_euler(x=-0.5, y=-1.9)
    lantern = scene.add(Lantern(name="lantern", color="#ffc27d", intensity=45, range=20, shadows=True))
    lantern.add(
        sc.Model(sc.sphere(0.15), sc.Material(unlit=True), casts_shadow=False)
    )  # or it hides the light

    camera = scene.add(sc.Camera3D(position=(0, 11, 15), fov_y=0.8))
    camera.look_at((0, 0, 0))
    return scene, camera


if __name__ == "__main__":
    sc.show(*build(), title="shadows")
