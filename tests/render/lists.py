"""Draw lists built by hand."""

import math
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from sightcull._drawlist.drawlist import INSTANCE, Batch, DrawList, Facing, Lighting, Sun, split_position
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import unit_quad
from sightcull.geometry.transforms import compose, look_axes
from sightcull.geometry.vectors import Vec3
from sightcull.geometry.viewpoint import Lens, Viewpoint

BLACK = (0, 0, 0, 255)
WHITE = (255, 255, 255, 255)
RED = (255, 0, 0, 255)
GREEN = (0, 255, 0, 255)
BLUE = (0, 0, 255, 255)


def camera(eye=(0, 0, 5), target=(0, 0, 0), *, size=(32, 32), height=None, near=0.1, far=100.0, up=(0, 1, 0)):
    """Perspective with a field of view of 1, or orthographic if it has a `height`."""
    axes = look_axes(Vec3(*eye), Vec3(*target), up)
    return Viewpoint(Lens(1.0, height, near, far), size, tuple(eye), *map(tuple, axes))


def head_on(size=(8, 8), height=1.0):
    """A camera whose picture the unit quad fills."""
    return camera(size=size, height=height)


def unit(vector):
    return np.divide(vector, np.linalg.norm(vector))


def sun(towards, illuminance=math.pi):
    return Sun(tuple(unit(towards)), tuple(np.broadcast_to(illuminance, 3)))


def lights(*suns, sky=0.0, ground=None):
    ground = sky if ground is None else ground
    return Lighting(suns, tuple(np.broadcast_to(sky, 3)), tuple(np.broadcast_to(ground, 3)))


def turn(axis, angle):
    return (*(unit(axis) * math.sin(angle / 2)), math.cos(angle / 2))


def records(positions=(0, 0, 0), *, rotation=(0, 0, 0, 1), scale=1.0, color=WHITE):
    positions = np.atleast_2d(positions)
    count = len(positions)
    matrices = compose(positions, np.broadcast_to(rotation, (count, 4)), np.broadcast_to(scale, (count, 3)))
    result = np.zeros(count, INSTANCE)
    result["matrix"] = matrices[:, :3]
    result["cell"], result["matrix"][:, :, 3] = split_position(positions)
    result["color"] = np.broadcast_to(color, (count, 4)).astype(np.uint8, order="C").view("<u4")[:, 0]
    return result


class Group(NamedTuple):
    """A batch that has its own instances."""

    batch: Batch
    instances: np.ndarray


def group(material=None, instances=None, *, mesh=None, facing=Facing.FIXED, blended=False):
    """Unlit unit quads, unless told otherwise."""
    instances = records() if instances is None else instances
    mirrored = len(instances) > 0 and bool(np.linalg.det(instances["matrix"][0, :, :3].astype(float)) < 0)
    version = (material or Material(unlit=True))._version()
    return Group(Batch(mesh or unit_quad(), version, facing, mirrored, blended, 0, 0), instances)


def frame(*groups, view=None, lighting=None, background=BLACK, keys=None, **others):
    batches, start = [], 0
    for batch, instances in groups:
        batches.append(batch._replace(start=start, stop=start + len(instances)))
        start += len(instances)
    draw_list = DrawList(
        view or head_on(),
        tuple(np.divide(background, 255)),
        lighting or lights(),
        np.concatenate([np.zeros(0, INSTANCE), *(each.instances for each in groups)]),
        np.asarray(np.arange(start) if keys is None else keys, np.int32),
        tuple(batches),
        **others,
    )
    return SimpleNamespace(_draw_list=draw_list)


def quad_with(**attributes):
    """The unit quad with other attributes; None takes one away."""
    quad = unit_quad()
    return Mesh(quad.positions, quad.indices, **{"normals": quad.normals, "uvs": quad.uvs, **attributes})
