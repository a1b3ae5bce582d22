"""Nodes that have a place in 2D space."""

import math
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels.flat_layout import BEHIND, TOP_LEVEL, Y_SORT, Z_ABSOLUTE
from sightcull._kernels.node_layout import ALIVE, FLAT
from sightcull._store import fields
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.geometry.color import ColorLike, rgba
from sightcull.geometry.vectors import Vec2, Vector, VectorLike, vec2
from sightcull.scene.columns import Z_LIMIT, checked_layers
from sightcull.scene.flat import placing
from sightcull.scene.flat.properties import Flag, InLook, checked_pair, checked_rect, shown_rect
from sightcull.scene.home import admit, label, read, read_short, write, write_unmarked
from sightcull.scene.node import Node, NodeOptions, check_one_placement
from sightcull.scene.stored import set_given


class Node2DOptions(NodeOptions, total=False):
    position: VectorLike
    rotation: float
    scale: VectorLike | float
    visible: bool
    layers: int
    world_position: VectorLike
    world_matrix: ArrayLike
    tint: ColorLike
    z_index: int
    z_relative: bool
    behind_parent: bool
    y_sort: bool
    top_level: bool
    clip: ArrayLike | None
    parallax: VectorLike | float
    parallax_origin: VectorLike
    screen_fixed: bool
    screen_anchor: VectorLike


def _as_vec2(pair: tuple[float, ...]) -> Vec2:
    return tuple.__new__(Vec2, pair)


class Node2D(Node):
    """A node with a 2D transform, tint and z, which its descendants inherit. It is in pixels, Y down."""

    __slots__ = ()

    _sc_kind = ALIVE | FLAT
    _sc_defaults = fields.DEFAULT_RECORD_2D

    z_relative = Flag(Z_ABSOLUTE, "Whether `z_index` is added to the parent's. True at first.", inverted=True)
    behind_parent = Flag(BEHIND, "Whether the node and its descendants are drawn before its parent.")
    y_sort = Flag(Y_SORT, "Whether the node and its children are drawn in the order of their origins' Y.")
    top_level = Flag(TOP_LEVEL, "Whether the node inherits visibility only.", switches=True)
    clip = InLook(
        checked_rect,
        shown_rect,
        "Min and max corners in the node's own space, outside which it and its descendants are not drawn.",
        switches=True,
    )
    parallax = InLook(checked_pair, _as_vec2, "How fast it scrolls by: 1 with its parent, 0 not at all.")
    parallax_origin = InLook(vec2, _as_vec2, "Where, in the parent's space, a camera sees no parallax shift.")
    screen_fixed = InLook(
        checks.flag,
        bool,
        "Whether it is placed in the picture's pixels and drawn over the world. It inherits visibility only.",
        switches=True,
    )
    screen_anchor = InLook(
        vec2,
        _as_vec2,
        "Fractions of the picture by which it is shifted, if it or an ancestor is `screen_fixed`.",
    )

    def __init__(
        self,
        *,
        position: VectorLike | None = None,
        rotation: float | None = None,
        scale: VectorLike | float | None = None,
        visible: bool | None = None,
        layers: int | None = None,
        world_position: VectorLike | None = None,
        world_matrix: ArrayLike | None = None,
        tint: ColorLike | None = None,
        z_index: int | None = None,
        z_relative: bool | None = None,
        behind_parent: bool | None = None,
        y_sort: bool | None = None,
        top_level: bool | None = None,
        clip: ArrayLike | None = None,
        parallax: VectorLike | float | None = None,
        parallax_origin: VectorLike | None = None,
        screen_fixed: bool | None = None,
        screen_anchor: VectorLike | None = None,
        **options: Unpack[NodeOptions],
    ) -> None:
        set_given(self, Node2D, position=position, rotation=rotation, scale=scale, visible=visible)
        set_given(self, Node2D, layers=layers, tint=tint, z_index=z_index, z_relative=z_relative)
        set_given(self, Node2D, behind_parent=behind_parent, y_sort=y_sort, top_level=top_level, clip=clip)
        set_given(self, Node2D, parallax=parallax, parallax_origin=parallax_origin)
        set_given(self, Node2D, screen_fixed=screen_fixed, screen_anchor=screen_anchor)
        check_one_placement(position, rotation, scale, world_position, world_matrix)
        if world_matrix is not None:
            _set_world_matrix(self, world_matrix, options.get("parent"))
        if world_position is not None:
            _set_world_position(self, world_position, options.get("parent"))
        super().__init__(**options)

    @property
    def position(self) -> Vec2:
        """Relative to the parent."""
        return tuple.__new__(Vec2, read(self, fields.POSITION_2D))

    @position.setter
    def position(self, value: VectorLike) -> None:
        write(self, fields.POSITION_2D, *checks.numbers(value, "position", 2))

    @property
    def rotation(self) -> float:
        """In radians, clockwise on screen, relative to the parent."""
        return float(read(self, fields.ROTATION_2D)[0])

    @rotation.setter
    def rotation(self, value: float) -> None:
        _turn(self, checks.number(value, "rotation"))

    @property
    def scale(self) -> Vec2:
        """Along the node's own axes. One number sets both, and a negative one mirrors."""
        return tuple.__new__(Vec2, read(self, fields.SCALE_2D))

    @scale.setter
    def scale(self, value: VectorLike | float) -> None:
        write(self, fields.SCALE_2D, *checks.one_or_each(value, "scale", 2))

    @property
    def visible(self) -> bool:
        """The node's own switch. It is drawn only while this and every ancestor's switch are on."""
        return bool(read(self, fields.VISIBLE)[0])

    @visible.setter
    def visible(self, value: bool) -> None:
        _switch(self, fields.VISIBLE, checks.flag(value, "visible"))

    @property
    def layers(self) -> int:
        """A 32-bit mask, not inherited. A camera sees the nodes that share a bit with its own."""
        return int(read(self, fields.LAYERS)[0])

    @layers.setter
    def layers(self, value: int) -> None:
        _switch(self, fields.LAYERS, checked_layers(value))

    @property
    def tint(self) -> Vector:
        """sRGB and alpha in 0..1, white at first. It multiplies the node and all its descendants."""
        return Vector(read_short(self, fields.TINT))

    @tint.setter
    def tint(self, value: ColorLike) -> None:
        write_unmarked(self, fields.TINT, *rgba(value, "tint"))

    @property
    def z_index(self) -> int:
        """Higher is drawn later, whatever the order of the tree."""
        return int(read(self, fields.Z_INDEX)[0])

    @z_index.setter
    def z_index(self, value: int) -> None:
        write_unmarked(self, fields.Z_INDEX, checks.integer(value, "z_index", low=-Z_LIMIT, high=Z_LIMIT))

    @property
    def world_position(self) -> Vec2:
        """Without what parallax and `screen_anchor` add, as those depend on the view."""
        return tuple.__new__(Vec2, placing.world_of(self)[2:6:3])

    @world_position.setter
    def world_position(self, value: VectorLike) -> None:
        _set_world_position(self, value, self._sc_home.parent_of(self._sc_row))

    @property
    def world_matrix(self) -> NDArray[np.float64]:
        """A read-only 3x3 matrix from the node's space to the world's."""
        return checks.read_only(placing.world_matrix(self))

    @world_matrix.setter
    def world_matrix(self, value: ArrayLike) -> None:
        _set_world_matrix(self, value, self._sc_home.parent_of(self._sc_row))

    def look_at(self, target: "VectorLike | Node2D") -> None:
        """Turn so that +X points at a node, or at a point in world space."""
        admit(self)
        point = placing.world_of(target)[2:6:3] if isinstance(target, Node2D) else vec2(target, "target")
        local = _from_world(self, self._sc_home.parent_of(self._sc_row)) @ (*point, 1)
        x, y = (local[:2] - read(self, fields.POSITION_2D)) * math.copysign(1, read(self, fields.SCALE_2D)[0])
        if x or y:
            _turn(self, checks.number(math.atan2(y, x), "the angle to the target"))


def _turn(node: Node2D, angle: float) -> None:
    write(node, fields.ROTATION_2D, angle, math.cos(angle), math.sin(angle))


def _switch(node: Node2D, field: fields.Field, value: int) -> None:
    admit(node)
    if read(node, field)[0] != value:
        write(node, field, value)
        node._sc_home.note_switch(node._sc_row)


def _from_world(node: Node2D, parent: Node | None) -> NDArray[Any]:
    """The matrix into the space that the node's position is in."""
    if parent is None or placing.is_free(node._sc_home, node._sc_row):
        return np.eye(3)
    back = placing.inverse(placing.world_matrix(checks.instance(parent, "parent", Node)))
    if back is None:
        raise BadValueError(
            f"cannot work in world space below {label(parent)}: its scale is zero or too large"
        )
    return back


def _set_world_position(node: Node2D, value: Any, parent: Node | None) -> None:
    with np.errstate(over="ignore", invalid="ignore"):
        local = _from_world(node, parent) @ (*vec2(value, "world_position"), 1)
    write(node, fields.POSITION_2D, *vec2(local[:2], "world_position"))


def _set_world_matrix(node: Node2D, value: Any, parent: Node | None) -> None:
    with np.errstate(over="ignore", invalid="ignore"):
        local = _from_world(node, parent) @ checks.finite_array(value, "world_matrix", (3, 3))
    if not (np.allclose(local[2], (0, 0, 1)) and abs(local).max() < 1e150):
        raise BadValueError("world_matrix must end in the row (0, 0, 1), and its scale must not overflow")
    (a, b, x), (c, d, y), _ = local.tolist()
    angle = math.atan2(c, a) if a or c else math.atan2(-b, d)
    cos, sin = math.cos(angle), math.sin(angle)
    if abs(cos * b + sin * d) > 1e-6 * math.hypot(b, d):
        raise BadValueError("world_matrix needs a shear, which position, rotation and scale cannot make")
    write(node, fields.POSITION_2D, x, y)
    write(node, fields.SCALE_2D, math.hypot(a, c), cos * d - sin * b)
    _turn(node, angle)
