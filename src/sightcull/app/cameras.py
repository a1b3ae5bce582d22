"""Choosing between 2D and 3D, and the cameras for a scene that the user gave none for."""

from collections.abc import Iterator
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


def tour(scene: Scene, size: tuple[int, int]) -> Iterator[Camera]:
    """Endless and repeatable. It starts with the default camera."""
    first = default_camera(scene, size)
    yield first
    yield from flat_tour.stops(scene, size) if isinstance(first, Camera2D) else solid_tour.stops(scene)


def _has_direction(camera: Camera3D, size: tuple[int, int]) -> bool:
    try:
        viewpoint_of(camera, size)
    except BadValueError:  # a scale of zero, which is how files hide a branch
        return False
    return True
