"""A maze of 144 furnished rooms, each with a lantern that casts shadows, and gates that rise and fall."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from sightcull.app.demos.dungeon.masonry import DOOR_HEIGHT, DOOR_WIDTH, HEIGHT, ROOM, masonry
from sightcull.app.demos.dungeon.rooms import furnish
from sightcull.app.demos.kit import shapes
from sightcull.app.demos.lamps import IRON, lantern
from sightcull.app.demos.site import Site, pick
from sightcull.app.demos.touring import Lane, TouringCamera
from sightcull.scene.node import Node
from sightcull.scene.nodes import Nodes
from sightcull.scene.scene import Scene

Room = tuple[int, int]

_SIDE = 12
_ROUTE = (1, 1), (4, 1), (4, 3), (10, 3), (10, 10), (6, 10), (6, 7), (1, 7)  # the camera's corners
_SHARE_OF_SHORT_CUTS, _SHARE_OF_GATES = 0.2, 0.4
_FLAMES = "#ffc27d", "#ffc27d", "#ffb066", "#ffd9a8", "#8fd0ff", "#a8f0b4"
_WHOLE = (1.0, 1.0, 1.0)
_GATE_OPENS_WITHIN, _GATE_TRAVEL = 3.0, 3.0  # metres from the camera


class Gatekeeper(Node):
    """Raises the gates that the camera is near."""

    def __init__(self, gates: Nodes, camera: TouringCamera) -> None:
        super().__init__(name="gatekeeper")
        self.gates, self.camera, self.shut = gates, camera, gates.positions
        self.process(0)

    def process(self, dt: float) -> None:
        away = np.linalg.norm((self.shut - self.camera.position)[:, ::2], axis=1) - _GATE_OPENS_WITHIN
        places = self.shut + np.outer((1 - away / _GATE_TRAVEL).clip(0, 1), (0, DOOR_HEIGHT - 0.2, 0))
        moving = np.abs(places - self.gates.positions).max(axis=1) > 1e-4
        self.gates[moving].positions = places[moving]


def build(threads: int | None = None) -> Scene:
    random = np.random.default_rng(6)
    scene, site = Scene(threads=threads, background="#05060a", ambient=(0.2, 0.21, 0.27)), Site.empty()
    kit, gates, holder = shapes(random) | masonry(random), Site.empty(), scene.add(Node(name="gates"))
    _raise_walls(site, gates, _doorways(random), random)
    gates.build(scene, kit, parent=holder)
    for x, z in itertools.product(range(_SIDE), repeat=2):
        room = site.at(x * ROOM, 0, z * ROOM)
        room.put("floor", (0, 0, 0), _WHOLE, "#a9a398", "slab")
        room.put("ceiling", (0, HEIGHT + 0.3, 0), _WHOLE, "#8d867b", "slab")
        room.put("chain", (0, 3.3, 0), (0.04, HEIGHT - 3.3, 0.04), IRON, "fitting")
        for offset in (-2.0, 2.0):
            room.put("beam", (offset, HEIGHT - 0.3, 0), (0.3, 0.35, ROOM), "#5c3f24")
        light = scene.add(lantern(room.at(0, 2.95, 0), "lantern", 26, pick(random, _FLAMES)))
        light.range = ROOM
        furnish(room, random)
    site.build(scene, kit)
    route = Lane(np.array(_ROUTE) * ROOM, rounding=2.5)
    camera = scene.add(TouringCamera(route, first=0, speed=2.5, height=1.7, pitch=-0.06))
    camera.fov_y, camera.near = 1.1, 0.1
    scene.add(Gatekeeper(Nodes(holder.children), camera))
    return scene


def _doorways(random: np.random.Generator) -> set[tuple[Room, Room]]:
    """The pairs of rooms that have one: all on the route, enough to reach every room, and a few more."""
    rooms = list(itertools.product(range(_SIDE), range(_SIDE)))
    pairs = [(a, b) for a in rooms for b in ((a[0] + 1, a[1]), (a[0], a[1] + 1)) if max(b) < _SIDE]
    pairs = [pairs[number] for number in random.permutation(len(pairs))]
    legs: NDArray[np.int64] = np.sort(np.stack([_ROUTE, np.roll(_ROUTE, 1, axis=0)]), axis=0)
    doorways = {(a, b) for a, b in pairs if ((legs[0] <= a) & (legs[1] >= b)).all(axis=1).any()}
    region = {room: {room} for room in rooms}
    for a, b in sorted(pairs, key=lambda pair: pair not in doorways):
        if region[a] is not region[b] or random.random() < _SHARE_OF_SHORT_CUTS:
            doorways.add((a, b))
            joined = region[a] | region[b]
            region |= dict.fromkeys(joined, joined)
    return doorways


def _raise_walls(
    site: Site, gates: Site, doorways: set[tuple[Room, Room]], random: np.random.Generator
) -> None:
    for x, z in itertools.product(range(-1, _SIDE), repeat=2):
        site.put("pier", ((x + 0.5) * ROOM, 0, (z + 0.5) * ROOM), _WHOLE, "#b5ab9a", "pier")
        for east, south in ((1, 0), (0, 1)):
            if min(x + east, z + south) < 0:
                continue
            wall = site.at((x + east / 2) * ROOM, 0, (z + south / 2) * ROOM, east * math.pi / 2)
            kind = "doorway" if ((x, z), (x + east, z + south)) in doorways else "wall"
            wall.put(kind, (0, 0, 0), _WHOLE, "#c9bfae", kind)
            if kind == "doorway" and random.random() < _SHARE_OF_GATES:
                gate = gates.at(*wall.place, wall.heading)
                gate.put("gate", (0, -0.05, 0), (DOOR_WIDTH + 0.2, DOOR_HEIGHT + 0.15, 0.14), "#6b4a2b")
