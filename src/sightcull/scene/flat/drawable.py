"""The base of the 2D nodes that are drawn."""

from typing import Any, Unpack

from numpy.typing import ArrayLike

from sightcull._kernels.node_layout import COLORED, DRAWABLE
from sightcull._store import fields
from sightcull.assets.figure import Content
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.geometry.color import ColorLike, rgba
from sightcull.geometry.vectors import Vector
from sightcull.scene.flat.node2d import Node2D, Node2DOptions
from sightcull.scene.flat.properties import InLook, change_look, checked_rect, look_of, shown_rect
from sightcull.scene.home import label, read_short, write_unmarked
from sightcull.scene.stored import set_given


class Drawable2DOptions(Node2DOptions, total=False):
    color: ColorLike
    custom_bounds: ArrayLike | None
    bounds_margin: float


class Drawable2D(Node2D):
    __slots__ = ()

    _sc_kind = Node2D._sc_kind | COLORED | DRAWABLE

    custom_bounds = InLook(
        checked_rect,
        shown_rect,
        "Min and max corners in the node's own space, for culling to use in place of the real ones.",
    )
    bounds_margin = InLook(
        lambda value, name: checks.number(value, name, low=0),
        float,
        "Added to the bounds on every side, in the node's own space.",
    )

    def __init__(
        self,
        *,
        color: ColorLike | None = None,
        custom_bounds: ArrayLike | None = None,
        bounds_margin: float | None = None,
        **options: Unpack[Node2DOptions],
    ) -> None:
        set_given(self, Drawable2D, color=color, custom_bounds=custom_bounds, bounds_margin=bounds_margin)
        super().__init__(**options)

    @property
    def color(self) -> Vector:
        """sRGB and alpha in 0..1, white at first. It multiplies this node alone; `tint` is inherited."""
        return Vector(read_short(self, fields.COLOR))

    @color.setter
    def color(self, value: ColorLike) -> None:
        write_unmarked(self, fields.COLOR, *rgba(value, "color"))


def content_of(node: Drawable2D) -> Any:
    content = look_of(node).content
    if content is None:
        raise BadValueError(f"{label(node)} has nothing to draw: its __init__ must call super().__init__")
    return content


def set_content(node: Drawable2D, content: Content) -> None:
    change_look(node, content=content)


def refresh(node: Drawable2D) -> None:
    """Take in a change to the figure of a content that this node alone has."""
    node._sc_home.refresh_look(node._sc_row)
