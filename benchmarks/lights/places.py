"""The lit scenes, and the ways that a camera takes through them."""

import itertools
import math
import warnings
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

import sightcull as sc
from benchmarks.measure import DATA
from sightcull.app.cameras import tour
from sightcull.app.demos import DEMOS
from sightcull.app.demos.lights import plan

Cameras = Iterator[sc.Camera3D]

TOWN_FILE = DATA / "gltf/godot/truck_town/town_model.gltf"
# The middles of the town's roads and yards, as (x, z).
_RING_ROAD = [(14, 15), (-32, 15), (-39.5, 8), (-39.5, -15), (-4, -27), (3, -25), (1, -7), (11, -4), (14, 0)]
_SIDE_ROAD = [(31, -26), (42, -20), (42, -6), (30.5, 0), (30.5, 15), (14, 15)]
_YARDS = [(-15, 9), (-47, -8), (13, 20), (37, 14), (23, -2), (42, -23)]
_LAMP_GAP, _LAMP_HEIGHT, _ROADSIDE, _LANTERN_HEIGHT, _DRIVER_HEIGHT = 12.0, 6.0, 3.0, 3.0, 2.0


class Place:
    name: str

    def __init__(self, scene: sc.Scene, camera: sc.Camera3D) -> None:
        self.scene, self.camera = scene, camera
        self.lamps = scene.root.find_all(sc.PointLight | sc.SpotLight)
        self.suns = scene.root.find_all(sc.SunLight)
        self._rests = self.lamps.positions

    def move_lights(self, frame: int) -> None:
        """Lamps swing by a hand's breadth, and suns turn."""
        self.lamps.positions = self._rests + 0.1 * np.array([math.cos(frame), 0, math.sin(frame)])
        for sun in self.suns:
            sun.rotation = sc.Quat.from_euler(y=0.002) * sun.rotation

    def route(self, frames: int) -> Cameras:
        """One lap, while all that moves by itself does."""
        return self.first_lap(frames)

    def general_tour(self, frames: int, size: tuple[int, int]) -> Cameras:
        """That of `sightcull verify` and `profile`."""
        for camera in itertools.islice(tour(self.scene, size), frames):
            self.scene.step(1 / 60)
            yield camera

    def first_lap(self, frames: int) -> Cameras:
        """Only the camera moves."""
        raise NotImplementedError

    def second_lap(self, frames: int) -> Cameras:
        """So too, along another way."""
        raise NotImplementedError

    def _along(self, eyes: NDArray[np.float64], targets: NDArray[np.float64]) -> Cameras:
        for eye, target in zip(eyes, targets, strict=True):
            self.camera.position = eye
            self.camera.look_at(target)
            yield self.camera


class Street(Place):
    name = "demo:lights"

    def __init__(self) -> None:
        scene = DEMOS["lights"](None)
        super().__init__(scene, scene.root.find_all(sc.Camera3D)[0])

    def route(self, frames: int) -> Cameras:
        start = self.camera.distance
        self.scene.step(0.1)
        lap_seconds = 0.1 * self.camera.lane.length / (self.camera.distance - start)
        for _ in range(frames):
            self.scene.step(lap_seconds / frames)
            yield self.camera

    def first_lap(self, frames: int) -> Cameras:
        return self._round(self.camera.lane, self.camera.position.y, frames)

    def second_lap(self, frames: int) -> Cameras:
        return self._round(plan.lane(-plan.FOOTPATHS[0], rounding=1.5, backward=True), 1.7, frames)

    def _round(self, lane: plan.Lane, height: float, frames: int) -> Cameras:
        distances = np.arange(frames) * lane.length / frames
        return self._along(lane.places(distances, height), lane.places(distances + 8, height - 0.8))


class Town(Place):
    """Godot's truck town at night: street lamps along its roads, a lantern in each yard, and the moon."""

    name = "the town"

    def __init__(self) -> None:
        self.scene = scene = sc.Scene(background="#111a33", ambient=(0.2, 0.235, 0.34))
        with warnings.catch_warnings(action="ignore", category=sc.SightcullWarning):  # about its physics
            scene.load(TOWN_FILE)
        down = sc.Quat.from_euler(x=-math.pi / 2)
        for road in ([*_RING_ROAD, _RING_ROAD[0]], _SIDE_ROAD):
            distances = np.arange(_LAMP_GAP / 2, _lengths(road)[-1], _LAMP_GAP)
            middles = _on(road, distances)
            across = (_on(road, distances + 0.1) - middles)[:, ::-1] * (10, -10)
            sides = (-1) ** np.arange(len(middles))[:, None]
            for position in self._above(middles, _LAMP_HEIGHT) + np.insert(
                across * sides * _ROADSIDE, 1, 0, 1
            ):
                scene.add(sc.SpotLight(position=position, rotation=down, half_angle=1.0, shadows=True))
        for position in self._above(_YARDS, _LANTERN_HEIGHT):
            scene.add(sc.PointLight(position=position, shadows=True))
        scene.add(sc.SunLight(intensity=0.3, color="#c8d6ff", shadows=True)).look_at((1, -2, -1))
        super().__init__(scene, scene.add(sc.Camera3D(near=0.3, far=300)))

    def first_lap(self, frames: int) -> Cameras:
        return self._drive([*_RING_ROAD, _RING_ROAD[0]], frames)

    def second_lap(self, frames: int) -> Cameras:
        return self._drive([*_SIDE_ROAD, *_RING_ROAD[::-1]], frames)

    def _drive(self, road: ArrayLike, frames: int) -> Cameras:
        distances = np.linspace(0, _lengths(road)[-1] - 6, frames)
        eyes, targets = (self._above(_on(road, distances + ahead), _DRIVER_HEIGHT) for ahead in (0, 6))
        return self._along(eyes, targets)

    def _above(self, points: ArrayLike, height: float) -> NDArray[np.float64]:
        grounds = [self.scene.pick((x, 100, z), (0, -1, 0)).position for x, z in points]
        return np.add(grounds, (0, height, 0))


def _lengths(road: ArrayLike) -> NDArray[np.float64]:
    return np.r_[0, np.linalg.norm(np.diff(road, axis=0), axis=1).cumsum()]


def _on(road: ArrayLike, distances: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack([np.interp(distances, _lengths(road), each) for each in np.transpose(road)])
