"""Cameras, and the place from which the first one shows the models.

Voyager takes that from its navigation's orbit, since the node's transform is often stale or absent.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import BadValueError
from sightcull.formats.svx import schema
from sightcull.formats.svx.hierarchy import Matrix
from sightcull.formats.wording import Warnings
from sightcull.geometry.transforms import compose
from sightcull.geometry.vectors import Quat
from sightcull.geometry.viewpoint import LEAST_LENS_SIZE, Lens, checked_lens

_UNUSED_FOV = 1.0  # an orthographic lens carries one too
_WIDEST_PICTURE = (21, 9)
_MARGIN = 1.05
_POINT_RADIUS = 10  # in the scene's unit, for models that have no size
_REACH = 4  # how far an automatic far plane is, in distances to the far side of the models
_NEAR_PER_RADIUS = 0.01
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


class Subject(NamedTuple):
    """The visible models."""

    corners: NDArray[np.float64]  # (models, 8, 3), in the world
    centre: NDArray[np.float64]
    radius: float


def subject_of(boxes: list[tuple[Matrix, NDArray[np.float64]]], unit: float) -> Subject:
    """From each model's world matrix and own box."""
    corners = np.array([box[_CORNERS, (0, 1, 2)] @ world[:3, :3].T + world[:3, 3] for world, box in boxes])
    points = corners.reshape(-1, 3) if boxes else np.zeros((1, 3))
    low, high = points.min(axis=0), points.max(axis=0)
    return Subject(
        corners.reshape(-1, 8, 3), (low + high) / 2, math.dist(low, high) / 2 or _POINT_RADIUS * unit
    )


def read_lens(camera: schema.Camera, place: str, unit: float, warnings: Warnings) -> Lens | None:
    """The lens in metres, or None if nothing can be seen through it, which is no reason to lose the scene."""
    perspective, orthographic = camera.perspective, camera.orthographic
    try:
        if camera.type == "perspective" and perspective:
            if not 0 < perspective.yfov < 180:
                raise BadValueError(f"yfov must be between 0 and 180 degrees, not {perspective.yfov:g}")
            far = math.inf if perspective.zfar is None else perspective.zfar * unit
            return checked_lens(math.radians(perspective.yfov), None, perspective.znear * unit, far)
        if camera.type == "orthographic" and orthographic:
            sizes = orthographic.ymag, orthographic.znear, orthographic.zfar
            return checked_lens(_UNUSED_FOV, *(size * unit for size in sizes))
        raise BadValueError(f"it has no `{camera.type}` object")  # which Voyager's schema allows
    except BadValueError as error:
        warnings.add(place, f"it is left out, because {error}")
        return None


def orbiting(orbit: schema.Orbit, lens: Lens, unit: float, subject: Subject) -> tuple[Matrix, Lens]:
    """The camera's world matrix and lens. For an orthographic view, the offset's Z is the height."""
    world, offset = orbit_rotation(orbit.orbit), np.array(orbit.offset, np.float64) * unit
    pivot = np.array(orbit.pivot) * unit
    if lens.ortho_height is not None:
        if (height := float(abs(offset[2]))) >= LEAST_LENS_SIZE:
            lens = lens._replace(ortho_height=height)
        offset[2] = (subject.centre - pivot) @ world[:3, 2] + 2 * subject.radius
    world[:3, 3] = pivot + world[:3, :3] @ offset
    return world, lens


def framing(orbit: schema.Orbit, lens: Lens, subject: Subject) -> tuple[Matrix, Lens]:
    """From the orbit's direction, with every model inside a square picture."""
    world = orbit_rotation(orbit.orbit)
    points = (subject.corners.reshape(-1, 3) - subject.centre) @ world[:3, :3]
    across = _MARGIN * np.abs(points[:, :2]).max(axis=1)
    if not across.any():
        across += subject.radius
    if lens.ortho_height is None:
        distance = (points[:, 2] + across / max(math.tan(lens.fov_y / 2), 1e-9)).max()
        distance = max(distance, points[:, 2].max() + 2 * _NEAR_PER_RADIUS * subject.radius)
    else:
        distance, lens = (
            2 * subject.radius,
            lens._replace(ortho_height=max(2 * float(across.max()), LEAST_LENS_SIZE)),
        )
    world[:3, 3] = subject.centre + distance * world[:3, 2]
    return world, lens


def orbit_rotation(degrees: schema.Vector3) -> Matrix:
    """About X, then Y, then Z."""
    pitch, yaw, roll = map(math.radians, degrees)
    return compose((0, 0, 0), Quat.from_euler(z=roll) * Quat.from_euler(pitch, yaw), (1, 1, 1))


def unclipped(lens: Lens, world: Matrix, subject: Subject) -> Lens:
    """With its near and far planes moved apart, if the models need that."""
    if not len(subject.corners):
        return lens
    far = _REACH * (math.dist(world[:3, 3], subject.centre) + subject.radius)
    near = max(_NEAR_PER_RADIUS * subject.radius, LEAST_LENS_SIZE)
    return lens._replace(near=min(lens.near, near), far=max(lens.far, far))


def shows_any(lens: Lens, world: Matrix, subject: Subject) -> bool:
    """False if each model is wholly beyond one of the view's sides."""
    lengths = np.linalg.norm(world[:3, :3], axis=0)
    if not lengths.all():
        return False
    x, y, z = np.moveaxis((subject.corners - world[:3, 3]) @ (world[:3, :3] / lengths), 2, 0)
    scale = -z if lens.ortho_height is None else 1
    width, height = (half * scale for half in lens.half_extents(_WIDEST_PICTURE))
    beyond = np.array([x > width, -x > width, y > height, -y > height, -z < lens.near, -z > lens.far])
    return not beyond.all(axis=2).any(axis=0).all()
