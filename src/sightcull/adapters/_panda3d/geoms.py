"""The bounds and triangles of Panda3D's geoms."""

import weakref
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d import core

from sightcull.adapters._peer.mirror import Box
from sightcull.adapters._peer.walls import Form

_TRIANGLES = core.GeomTriangles, core.GeomTristrips, core.GeomTrifans
_INDEX_TYPES = {core.Geom.NT_uint8: np.uint8, core.Geom.NT_uint16: np.uint16, core.Geom.NT_uint32: np.uint32}


class Body:
    """A node's geoms as they were at one time. It has no `box` unless all are rigid triangles."""

    def __init__(self, geoms: tuple[Any, ...], epoch: int) -> None:
        self._geoms, self._stamps, self._epoch = geoms, list(map(_stamp, geoms)), epoch
        self.box: Box | None = None
        self.forms: list[Form] = []
        parts = [part for part in map(_used_points, geoms) if part is not None]
        if len(parts) == len(geoms) and len(points := np.concatenate(parts)):
            self.box = (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
            for geom in geoms:
                count = sum(each.get_num_faces() for each in geom.get_primitives())
                self.forms.append(Form(count, partial(_arrays, geom)))

    def is_current(self, epoch: int) -> bool:
        if epoch != self._epoch and list(map(_stamp, self._geoms)) == self._stamps:
            self._epoch = epoch
        return epoch == self._epoch


class Bodies:
    """Copies of a model share its geoms, and so one `Body`."""

    def __init__(self) -> None:
        self._bodies: weakref.WeakValueDictionary[tuple[int, ...], Body] = weakref.WeakValueDictionary()
        self._probe = core.GeomVertexData("", core.GeomVertexFormat.get_v3(), core.Geom.UH_static)
        self._last_tick, self.epoch = 0, 0

    def start_frame(self) -> None:
        """Begin a new `epoch` if any geometry has changed. All of it is stamped from one counter."""
        self._probe.modify_array(0)
        tick = self._probe.get_modified().seq
        self.epoch += tick != self._last_tick + 1
        self._last_tick = tick

    def of(self, node: Any) -> Body:
        geoms = tuple(map(node.get_geom, range(node.get_num_geoms())))
        key = tuple([geom.this for geom in geoms])
        body = self._bodies.get(key)
        if body is None or not body.is_current(self.epoch):
            body = self._bodies[key] = Body(geoms, self.epoch)
        return body


def _stamp(geom: Any) -> list[int]:
    data = geom.get_vertex_data()
    return [
        data.this,
        *(each.get_modified().seq for each in (geom, data, *data.arrays, *geom.get_primitives())),
    ]


def _points(geom: Any) -> NDArray[np.float32] | None:
    data = geom.get_vertex_data()
    layout = data.format
    column = layout.get_column("vertex")
    if column is None or (column.get_numeric_type(), column.get_num_components()) != (
        core.Geom.NT_float32,
        3,
    ):
        return None
    if layout.animation.get_animation_type() != core.Geom.AT_none:
        return None
    array = data.get_array(layout.get_array_with("vertex"))
    if not (count := array.get_num_rows()):
        return np.zeros((0, 3), np.float32)
    return np.ndarray(
        (count, 3), np.float32, memoryview(array), column.get_start(), (array.array_format.stride, 4)
    )


def _used_points(geom: Any) -> NDArray[np.float32] | None:
    """Models often share one pool of vertices among their geoms."""
    primitives = [each for each in geom.get_primitives() if each.get_num_vertices()]
    if (points := _points(geom)) is None or not all(type(each) in _TRIANGLES for each in primitives):
        return None
    first = min((each.get_min_vertex() for each in primitives), default=0)
    return points[first : max((each.get_max_vertex() for each in primitives), default=-1) + 1]


def _arrays(geom: Any) -> tuple[NDArray[Any], NDArray[Any]] | None:
    parts = [np.zeros(0, np.int64)]
    for primitive in geom.get_primitives():
        triangles = primitive.decompose()
        if triangles.is_indexed():
            parts.append(np.frombuffer(triangles.get_vertices(), _INDEX_TYPES[triangles.index_type]))
        else:
            parts.append(triangles.get_first_vertex() + np.arange(triangles.get_num_vertices()))
    indices, points = np.concatenate(parts), _points(geom)
    if points is None or not len(indices) or len(indices) % 3:
        return None
    first = indices.min()
    return points[first : indices.max() + 1], (indices - first).reshape(-1, 3)
