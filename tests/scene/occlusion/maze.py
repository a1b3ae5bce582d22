"""Rooms with doorways, full of things, and a stand-in for a GPU's queries."""

import itertools
import math

import numpy as np

import sightcull as sc
from sightcull._drawlist.questions import Answers

BOX = sc.box()
ROOM = 8.0


def add_wall(parent, position=(0, 0, 0), scale=(40, 40, 0.2), material=None, **options):
    return parent.add(sc.Model(BOX, material, position=position, scale=scale, **options))


def merged(positions, scales):
    vertices = BOX.positions * np.array(scales)[:, None] + np.array(positions)[:, None]
    return sc.Mesh(
        vertices.reshape(-1, 3),
        (BOX.indices + np.arange(len(scales))[:, None, None] * len(BOX.positions)).reshape(-1, 3),
    )


class Maze:
    def __init__(self, seed, *, rooms=6, things=1500, one_mesh=False, origin=0.0):
        random = self.random = np.random.default_rng(seed)
        self.scene, self.side = sc.Scene(), rooms * ROOM
        top = self.top = self.scene.add(sc.Node3D(position=(origin, 0, -origin)))
        slabs = [
            ((self.side / 2, height, self.side / 2), (self.side, 0.2, self.side)) for height in (-0.1, 3.1)
        ]
        self.doors = []
        for line, room, axes in itertools.product(range(rooms + 1), range(rooms), ([0, 1, 2], [2, 1, 0])):
            for along, length in ((1.75, 3.5), (6.25, 3.5), (4, 1)):
                slab = np.array([(room * ROOM + along, 1.5, line * ROOM), (length, 3, 0.2)])[:, axes]
                if length > 1:
                    slabs.append(slab)
                elif random.random() < 0.5:
                    self.doors.append(add_wall(top, *slab, color="#884422"))
        if one_mesh:
            self.level = top.add(sc.Model(merged(*zip(*slabs, strict=True))))
        else:
            for slab in slabs:
                add_wall(top, *slab)
        looks = {"colors": random.random((things, 3)), "rotations": random.normal(size=(things, 4))}
        self.things = self.scene.add_many(
            sc.Model(BOX),
            positions=self.places(things),
            scales=random.uniform(0.02, 0.5, (things, 3)),
            parent=top,
            **looks,
        )
        self.camera = top.add(sc.Camera3D())
        self.jump()

    def places(self, count):
        return self.random.uniform((0, 0.2, 0), (self.side, 2.8, self.side), (count, 3))

    def jump(self):
        camera, random = self.camera, self.random
        camera.position = self.places(1)[0]
        camera.look_at(self.top.position + sc.Vec3(self.side / 2, 1.5, self.side / 2) + random.normal(size=3))
        camera.ortho_height, camera.far = None, random.choice([100, math.inf])
        camera.fov_y = random.choice([0.5, 1, 1.8])

    def walk(self):
        camera = self.camera
        camera.rotation = sc.Quat.from_euler(y=0.03) * camera.rotation
        camera.position += sc.Vec3(*camera.world_matrix[:3, 2]) * (-0.05, 0, -0.05)


def answer(frame, visible):
    """As a GPU would, for which `visible` tells of (N, 6) boxes."""
    questions = frame._draw_list.questions
    if questions is not None:
        questions.mailbox.append(
            Answers(questions.number, np.broadcast_to(visible(questions.boxes), len(questions.boxes)))
        )
