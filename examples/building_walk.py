"""Walk through a building. W A S D walk, the mouse or the arrows look, E opens a door, and Esc ends the walk.

    python examples/building_walk.py [BUILDING.glb]

In a glTF file of your own the walk starts at the origin, which must be above a floor.
"""

import math
import sys

import sightcull as sc

EYE, KNEE, RADIUS = 1.65, 0.4, 0.3  # metres; what is below the knee is stepped onto
SPEED, GRAVITY, REACH = 3, 9.8, 2.5
FEELERS = [sc.Quat.from_euler(y=turn * math.tau / 8) * (1, 0, 0) for turn in range(8)]
UP = sc.Vec3(0, 1, 0)


class Door(sc.Node3D):
    """Swings about its origin."""

    def ready(self):
        self.is_open, self.angle = False, 0.0
        self.add(sc.Model(sc.box((1.2, 2.2, 0.06)), position=(0.6, 1.1, 0), color="#8a5a34"))

    def process(self, dt):
        self.angle = min(max(self.angle + (3 if self.is_open else -3) * dt, 0), math.pi / 2)
        self.rotation = sc.Quat.from_euler(y=self.angle)


class Walker(sc.Node3D):
    def __init__(self, **properties):
        super().__init__(**properties)
        self.camera = self.add(sc.Camera3D(position=(0, EYE, 0), fov_y=1.2))
        self.yaw = self.pitch = self.falling = 0.0

    def held(self, plus, minus):
        keys = self.scene.input.keys
        return (plus in keys) - (minus in keys)

    def process(self, dt):
        now = self.scene.input
        self.yaw += self.held("left", "right") * 2 * dt - now.mouse_motion.x * 0.004
        self.pitch += self.held("up", "down") * 2 * dt - now.mouse_motion.y * 0.004
        self.pitch = min(max(self.pitch, -1.5), 1.5)
        self.rotation = sc.Quat.from_euler(y=self.yaw)
        self.camera.rotation = sc.Quat.from_euler(x=self.pitch)

        if "e" in now.keys_pressed:
            ahead = self.rotation * self.camera.rotation * (0, 0, -1)
            hit = self.scene.pick(self.camera.world_position, ahead, max_distance=REACH)
            if hit and isinstance(door := hit.node.parent, Door):
                door.is_open = not door.is_open
        if "escape" in now.keys_pressed:
            raise SystemExit

    def physics_process(self, dt):
        wish = sc.Vec3(self.held("d", "a"), 0, self.held("s", "w"))
        self.position += self.rotation * wish.normalized() * SPEED * dt
        for outward in FEELERS:
            if hit := self.scene.pick(self.position + UP * KNEE, outward, max_distance=RADIUS):
                self.position -= outward * (RADIUS - hit.distance)

        self.falling += GRAVITY * dt
        drop = self.falling * dt
        if hit := self.scene.pick(self.position + UP * KNEE, -UP, max_distance=KNEE + drop):
            self.position, self.falling = hit.position, 0.0
        else:
            self.position -= UP * drop


def add_house(scene):
    cube = sc.box()

    def block(low, high, color="#ddd3c0"):
        low, high = sc.Vec3(*low), sc.Vec3(*high)
        scene.add(sc.Model(cube, position=(low + high) / 2, scale=high - low, color=color))

    block((-4, -0.2, -16), (4, 0, 3), "#9a7b5a")  # the floor
    block((-4, 4, -16), (4, 4.2, 3))  # the ceiling
    for x in -4.2, 4:
        block((x, 0, -16), (x + 0.2, 4, 3))
    for z in -16.2, 3:
        block((-4, 0, z), (4, 4, z + 0.2))
    block((-4, 0, -5.1), (-0.6, 4, -4.9))  # the wall between the rooms, round its door
    block((0.6, 0, -5.1), (4, 4, -4.9))
    block((-0.6, 2.2, -5.1), (0.6, 4, -4.9))
    scene.add(Door(name="door", position=(-0.6, 0, -5)))
    for stair in range(1, 6):
        block((-4, 0, -16), (4, 0.2 * stair, -10 - 0.4 * stair), "#b9b2a6")
    for x, z in (-2.5, -3), (2.8, -2), (2, -8), (-2.6, -9):
        block((x - 0.4, 0, z - 0.4), (x + 0.4, 0.8, z + 0.4), "#4f7a8c")

    for place, color in ((1, 3, -2), "#ffd9a8"), ((-1, 3, -8), "#ffd9a8"), ((1, 3.2, -14), "#a8c8ff"):
        lamp = scene.add(sc.PointLight(position=place, color=color, intensity=14, range=9, shadows=True))
        lamp.add(sc.Model(sc.sphere(0.1), sc.Material(unlit=True), casts_shadow=False))


def build(path=None):
    scene = sc.Scene()
    if path:
        scene.load(path)
    else:
        add_house(scene)
    return scene, scene.add(Walker()).camera


if __name__ == "__main__":
    sc.show(*build(*sys.argv[1:]), title="building", controls=False, capture_mouse=True)
