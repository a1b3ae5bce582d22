"""A scene with every kind of light and caster, in which seeded things keep happening."""

import math

import numpy as np
from scene.animation.puppets import Puppet
from scene.lighting.yard import BOX, add_floor

import sightcull as sc


class Tour:
    def __init__(self, seed, cameras=1, origin=0.0):
        random = self.random = np.random.default_rng(seed)
        scene = self.scene = sc.Scene(ambient=(0.1, 0.1, 0.1))
        top = self.top = scene.add(sc.Node3D(position=(origin, 0, -origin)))
        top.add(add_floor(scene, 300))
        self.holes = sc.Texture(random.random((4, 4, 4)).round(), filter="nearest")
        self.leaves = sc.Material(texture=self.holes, alpha_mode="mask", double_sided=True)
        prototypes = [
            sc.Model(BOX),
            sc.Model(BOX, self.leaves),
            sc.Model(BOX, color=(1, 1, 1, 0.7), layers=2),
        ]
        prototypes += [sc.Model(sc.sphere(segments=6)), sc.Billboard(self.holes, casts_shadow=True)]
        self.things = []
        for prototype in prototypes:
            shapes = {"rotations": random.normal(size=(50, 4)), "scales": random.uniform(0.1, 2, (50, 3))}
            self.things += scene.add_many(prototype, positions=self.places(50, 0, 4), parent=top, **shapes)
        puppet = Puppet.added_to(scene)
        self.puppets = [puppet, *puppet.copies(scene, 5)]
        for each in self.puppets:
            top.add(each.root).position = self.places(1, 0, 1)[0] / 2
        self.lights = [top.add(self.new_lamp()) for _ in range(8)]
        self.lights.append(
            top.add(sc.SunLight(intensity=1, shadows=True, shadow_size=256, shadow_distance=40))
        )
        self.lights[-1].rotation = sc.Quat.from_euler(x=-random.uniform(0.3, 1.5), y=random.uniform(0, 6))
        self.cameras = [top.add(sc.Camera3D(layers=random.choice([1, 3, 3]))) for _ in range(cameras)]
        for camera in self.cameras:
            self.jump(camera)
        self.movers = []

    def places(self, count, low, high):
        return self.random.uniform((-20, low, -20), (20, high, 20), (count, 3))

    def new_lamp(self):
        random = self.random
        settings = {"position": self.places(1, 1, 7)[0], "range": random.uniform(6, 25), "shadows": True}
        settings |= {"shadow_size": random.choice([128, 256]), "shadow_bias": random.choice([0, 1, 1, 3])}
        settings |= {"color": random.uniform(0.3, 1, 3), "intensity": random.uniform(20, 60)}
        if random.random() < 0.4:
            return sc.PointLight(**settings)
        turn = sc.Quat.from_euler(x=-random.uniform(0, 1.6), y=random.uniform(0, 6))
        angles = {"half_angle": random.choice([0.3, 0.9, 1.3, 2.1]), "inner_angle": random.choice([0, 3])}
        return sc.SpotLight(rotation=turn, **angles, **settings)

    def pick(self, among):
        return among[self.random.integers(len(among))]

    def jump(self, camera):
        random = self.random
        camera.position = self.places(1, 1, 9)[0]
        camera.look_at(self.top.position + self.places(1, 0, 1)[0] / 2)
        camera.near, camera.ortho_height, camera.far = 0.1, None, random.choice([15, 100, math.inf])
        camera.fov_y = random.choice([0.3, 0.8, 1.6])
        if random.random() < 0.2:
            camera.far = 150
            camera.ortho_height, camera.near = 12, random.choice([-80, 0.1])

    def advance(self):
        random, thing, light = self.random, self.pick(self.things), self.pick(self.lights)
        if random.random() < 0.25:  # so that there are calm spells, in which maps settle
            things = [self.pick(self.things) for _ in range(random.choice([0, 0, 2, 40]))]
            self.movers = things + [self.pick(self.lights) for _ in range(random.choice([0, 0, 2, 9]))]
        for mover in self.movers:
            mover.position += random.normal(size=3) * (0.3, 0.05, 0.3)
        for camera in self.cameras:
            camera.rotation = sc.Quat.from_euler(y=random.normal() * 0.1) * camera.rotation
            camera.position += random.normal(size=3) * (0.3, 0, 0.3)
            if random.random() < 0.15:
                self.jump(camera)
        self.pick(
            [
                lambda: setattr(thing, "visible", not thing.visible),
                lambda: setattr(thing, "casts_shadow", not thing.casts_shadow),
                lambda: thing.detach() if thing.parent else self.top.add(thing),
                lambda: setattr(self.leaves, "alpha_mode", self.pick(["mask", "opaque", "blend"])),
                lambda: self.holes.update(random.random((4, 4, 4)).round()),
                lambda: setattr(light, "caster_layers", random.integers(1, 4)),
                lambda: setattr(light, "shadow_size", random.choice([128, 256])),
                lambda: setattr(light, "visible", not light.visible),
                lambda: setattr(self.scene, "shadow_budget", self.pick(["3MB", "256MB"])),
                lambda: self.pick(self.puppets).animator.play(self.pick(["wave", "puff"]), loop=False),
                *[lambda: None] * 5,
            ]
        )()
        self.scene.step(0.25)
