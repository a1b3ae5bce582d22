"""Choosing between 2D and 3D, and the cameras for a scene that the user gave none for."""

from collections.abc import Iterator
from itertools import accumulate
from typing import TypeAlias

from sightcull.app.flat import framing as flat_framing
from sightcull.app.flat import tour as flat_tour
from sightcull.app.solid import framing as solid_framing
from sightcull.app.solid import tour as solid_tour
from sightcull.errors import BadValueError
from sightcull.scene.camera import Camera3D, viewpoint_of
from sightcull.scene.extents import extents
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.flat.extents import world_rects
from sightcull.scene.flat.node2d import Node2D
from sightcull.scene.node3d import Node3D
from sightcull.scene.scene import Scene

Camera: TypeAlias = Camera2D | Camera3D


def is_flat(scene: Scene) -> bool:
    """Where nodes of both kinds are, what is drawn in the world decides, and then the first camera."""
    if scene._tree.flat is None or not scene.root.find_all(Node2D):
        return False
    if not scene.root.find_all(Node3D):
        return True
    draws_flat, draws_solid = len(world_rects(scene._tree)) > 0, len(extents(scene).boxes) > 0
    if draws_flat != draws_solid:
        return draws_flat
    return isinstance(next(iter(scene.root.find_all(Camera)), None), Camera2D)


def default_camera(scene: Scene, size: tuple[int, int]) -> Camera:
    """The scene's first usable camera of its own kind, or else one that frames it."""
    if is_flat(scene):
        own: Camera | None = next(iter(scene.root.find_all(Camera2D)), None)
        return own or flat_framing.framing_camera(
            flat_framing.subject_rect(world_rects(scene._tree), size), size
        )
    own = next((each for each in scene.root.find_all(Camera3D) if _has_direction(each, size)), None)
    return own or solid_framing.framing_camera(solid_framing.subject_box(extents(scene)), size)


class Tour:
    """Endless, and the same each time that it is gone through. It starts with the default camera.

    The camera that it gives is moved for the next frame.
    """

    def __init__(self, scene: Scene, size: tuple[int, int]) -> None:
        self._scene, self._size, self._first = scene, size, default_camera(scene, size)
        self._stops = None if isinstance(self._first, Camera2D) else solid_tour.Stops(scene)
        self._lengths = flat_tour.LENGTHS if self._stops is None else self._stops.lengths
        self.round = 1 + sum(self._lengths)  # the frames that it takes to come to each kind of stop

    def __iter__(self) -> Iterator[Camera]:
        yield self._first
        yield from self._stops or flat_tour.stops(self._scene, self._size)

    def ends_a_stop(self, frame: int) -> bool:
        """Frames count from 0."""
        return frame % (self.round - 1) in accumulate(self._lengths, initial=0)


def tour(scene: Scene, size: tuple[int, int]) -> Iterator[Camera]:
    return iter(Tour(scene, size))


def _has_direction(camera: Camera3D, size: tuple[int, int]) -> bool:
    try:
        viewpoint_of(camera, size)
    except BadValueError:  # a scale of zero, which is how files hide a branch
        return False
    return True
