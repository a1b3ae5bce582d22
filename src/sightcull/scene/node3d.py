"""Nodes that have a place in 3D space."""

from math import copysign
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels.node_layout import ALIVE, SPATIAL
from sightcull._store import fields
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.geometry.decomposition import decompose
from sightcull.geometry.transforms import look_axes, rotation_of
from sightcull.geometry.vectors import Quat, Vec3, VectorLike, quat, vec3
from sightcull.scene.columns import checked_layers
from sightcull.scene.home import label, read, write
from sightcull.scene.node import Node, NodeOptions, check_one_placement
from sightcull.scene.tree import Tree
from sightcull.scene.world_boxes import world_boxes


class Node3DOptions(NodeOptions, total=False):
    position: VectorLike
    rotation: VectorLike
    scale: VectorLike | float
    visible: bool
    layers: int
    world_position: VectorLike
    world_matrix: ArrayLike


class Node3D(Node):
    """A node with a transform, which its descendants inherit."""

    __slots__ = ()

    _sc_kind = ALIVE | SPATIAL

    def __init__(
        self,
        *,
        position: VectorLike | None = None,
        rotation: VectorLike | None = None,
        scale: VectorLike | float | None = None,
        visible: bool | None = None,
        layers: int | None = None,
        world_position: VectorLike | None = None,
        world_matrix: ArrayLike | None = None,
        **options: Unpack[NodeOptions],
    ) -> None:
        check_one_placement(position, rotation, scale, world_position, world_matrix)
        if world_matrix is not None:
            _set_world_matrix(self, world_matrix, options.get("parent"))
        if world_position is not None:
            _set_world_position(self, world_position, options.get("parent"))
        if position is not None:
            write(self, fields.POSITION, *vec3(position, "position"))
        if rotation is not None:
            write(self, fields.ROTATION, *quat(rotation, "rotation"))
        if scale is not None:
            write(self, fields.SCALE, *checks.one_or_each(scale, "scale", 3))
        if visible is not None:
            write(self, fields.VISIBLE, checks.flag(visible, "visible"))
        if layers is not None:
            write(self, fields.LAYERS, checked_layers(layers))
        super().__init__(**options)

    @property
    def position(self) -> Vec3:
        """In metres, relative to the parent."""
        return tuple.__new__(Vec3, read(self, fields.POSITION))

    @position.setter
    def position(self, value: VectorLike) -> None:
        write(self, fields.POSITION, *vec3(value, "position"))

    @property
    def rotation(self) -> Quat:
        """An XYZW quaternion, relative to the parent. It is normalised when set."""
        return tuple.__new__(Quat, read(self, fields.ROTATION))

    @rotation.setter
    def rotation(self, value: VectorLike) -> None:
        write(self, fields.ROTATION, *(value if type(value) is Quat else quat(value, "rotation")))

    @property
    def scale(self) -> Vec3:
        """Along the node's own axes. One number sets all three, and a negative one mirrors."""
        return tuple.__new__(Vec3, read(self, fields.SCALE))

    @scale.setter
    def scale(self, value: VectorLike | float) -> None:
        write(self, fields.SCALE, *checks.one_or_each(value, "scale", 3))

    @property
    def visible(self) -> bool:
        """The node's own switch. It is drawn only while this and every ancestor's switch are on."""
        return bool(read(self, fields.VISIBLE)[0])

    @visible.setter
    def visible(self, value: bool) -> None:
        write(self, fields.VISIBLE, checks.flag(value, "visible"))

    @property
    def layers(self) -> int:
        """A 32-bit mask, not inherited. A camera sees the nodes that share a bit with its own."""
        return int(read(self, fields.LAYERS)[0])

    @layers.setter
    def layers(self, value: int) -> None:
        write(self, fields.LAYERS, checked_layers(value))

    @property
    def world_position(self) -> Vec3:
        """The node's origin in world space. Setting it changes `position`."""
        return tuple.__new__(Vec3, self._sc_home.world_of(self._sc_row)[3::4])

    @world_position.setter
    def world_position(self, value: VectorLike) -> None:
        _set_world_position(self, value, self._sc_home.parent_of(self._sc_row))

    @property
    def world_matrix(self) -> NDArray[np.float64]:
        """A read-only 4x4 matrix from the node's space to the world's."""
        return checks.read_only(_world_matrix(self))

    @world_matrix.setter
    def world_matrix(self, value: ArrayLike) -> None:
        _set_world_matrix(self, value, self._sc_home.parent_of(self._sc_row))

    def measure_bounds(self) -> NDArray[np.float64] | None:
        """The min and max corners, in world space, of a box round all that the subtree shows in 3D.

        It is None if that is nothing, as for a node that is hidden or in no scene. This costs a pass over
        the subtree. In a threaded group it sees the last barrier.
        """
        tree = self._sc_home
        tree.check()
        if not isinstance(tree, Tree):
            return None
        with tree.lock:
            tree.commit()
            boxes, _ = world_boxes(tree, tree.subtree_rows(self._sc_row))
        if not len(boxes):
            return None
        return checks.read_only(np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]))

    def look_at(self, target: "VectorLike | Node3D", *, up: VectorLike = (0, 1, 0)) -> None:
        """Turn so that -Z points at a node, or at a point in world space."""
        if isinstance(target, Node3D):
            target = target._sc_home.world_of(target._sc_row)[3::4]
        point, upward = vec3(target, "target"), vec3(up, "up")
        parent = self._sc_home.parent_of(self._sc_row)
        if parent is not None and parent._sc_home.world_of(parent._sc_row) != _IDENTITY:
            local = _into_space_of(parent, np.array([(*point, 1), (*upward, 0)]).T)
            point, upward = Vec3(*local[:3, 0]), Vec3(*local[:3, 1])
        axes = look_axes(Vec3(*read(self, fields.POSITION)), point, upward)
        # A negative scale reverses an axis, so the rotation reverses it first.
        _, y, z = (copysign(1, scale) for scale in read(self, fields.SCALE))
        write(self, fields.ROTATION, *rotation_of(np.array(axes).T * (y * z, y, z)))


_IDENTITY = tuple(np.eye(3, 4).ravel().tolist())


def _world_matrix(node: Node) -> NDArray[np.float64]:
    return np.array((*node._sc_home.world_of(node._sc_row), 0, 0, 0, 1), np.float64).reshape(4, 4)


def _into_space_of(parent: Node | None, columns: NDArray[np.float64]) -> NDArray[Any]:
    if parent is None:
        return columns
    try:
        local = np.linalg.solve(_world_matrix(checks.instance(parent, "parent", Node)), columns)
    except np.linalg.LinAlgError:
        local = np.array(np.nan)
    if not np.isfinite(local).all():
        raise BadValueError(
            f"cannot work in world space below {label(parent)}: its scale is zero or too large"
        )
    return local


def _set_world_position(node: Node3D, value: Any, parent: Node | None) -> None:
    write(node, fields.POSITION, *_into_space_of(parent, np.array((*vec3(value, "world_position"), 1)))[:3])


def _set_world_matrix(node: Node3D, value: Any, parent: Node | None) -> None:
    local = _into_space_of(parent, checks.finite_array(value, "world_matrix", (4, 4)))
    if not np.allclose(local[3], (0, 0, 0, 1)) or abs(local[:3, :3]).max() > 1e150:
        raise BadValueError("world_matrix must end in the row (0, 0, 0, 1), and its scale must not overflow")
    parts = decompose(local[None, :3, :3])
    if parts.sheared[0]:
        raise BadValueError("world_matrix needs a shear, which position, rotation and scale cannot make")
    write(node, fields.POSITION, *local[:3, 3])
    write(node, fields.ROTATION, *parts.rotations[0])
    write(node, fields.SCALE, *parts.scales[0])
