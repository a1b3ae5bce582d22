"""A filled shape, which bones can bend."""

import dataclasses
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.assets.material import optional_texture
from sightcull.assets.outline import Outline, checked_shape
from sightcull.assets.texture import Filter, Texture, optional_filter
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.scene.flat.drawable import Drawable2D, Drawable2DOptions, set_content
from sightcull.scene.flat.node2d import Node2D
from sightcull.scene.flat.properties import look_of
from sightcull.scene.flat.skin import Skin
from sightcull.scene.home import admit
from sightcull.scene.stored import set_given

_EMPTY = Outline(np.zeros((0, 2)), (0,), np.zeros((0, 3), np.int64), given_triangles=False)


class Polygon(Drawable2D):
    """The inside of `points`, an (N, 2) rim in either direction, less any `holes`.

    `triangles`, `uvs` and `weights` count the rim's points and then those of each hole.
    """

    __slots__ = ()

    def __init__(
        self,
        points: ArrayLike | None = None,
        *,
        holes: Iterable[ArrayLike] | None = None,
        triangles: ArrayLike | None = None,
        texture: Texture | None = None,
        uvs: ArrayLike | None = None,
        filter: Filter | None = None,
        bones: Iterable[Node2D] | None = None,
        weights: ArrayLike | None = None,
        **options: Unpack[Drawable2DOptions],
    ) -> None:
        shape = {"points": points, "holes": holes, "triangles": triangles}
        _reshape(self, **{name: value for name, value in shape.items() if value is not None})
        set_given(self, Polygon, texture=texture, uvs=uvs, filter=filter)
        outline, checked = _outline(self), [] if bones is None else _checked_bones(bones)
        shares = _checked_weights(weights, len(outline.points), len(checked))
        super().__init__(**options)
        if checked:  # last, because the rest pose is taken from where the polygon is
            set_content(self, Skin(self, outline, checked, shares))

    @property
    def points(self) -> NDArray[np.float64]:
        """The rim at rest, read-only. Their number can change unless triangles, uvs or weights name them."""
        outline = _outline(self)
        return outline.points[: outline.ring_ends[0]]

    @points.setter
    def points(self, value: ArrayLike) -> None:
        _reshape(self, points=value)

    @property
    def holes(self) -> tuple[NDArray[np.float64], ...]:
        return _rings(_outline(self))[1:]

    @holes.setter
    def holes(self, value: Iterable[ArrayLike]) -> None:
        _reshape(self, holes=value)

    @property
    def triangles(self) -> NDArray[np.int64]:
        """(N, 3) numbers of points. They are worked out from the rim, unless set to other than None."""
        return _outline(self).triangles

    @triangles.setter
    def triangles(self, value: ArrayLike | None) -> None:
        _reshape(self, triangles=value)

    @property
    def texture(self) -> Texture | None:
        """The picture that fills it, laid by `uvs`, or None."""
        return _outline(self).texture

    @texture.setter
    def texture(self, value: Texture | None) -> None:
        _change(self, texture=optional_texture(value, "texture"))

    @property
    def uvs(self) -> NDArray[np.float64] | None:
        """Each point's place in the texture, in texels. With None, that is the point itself."""
        return _outline(self).uvs

    @uvs.setter
    def uvs(self, value: ArrayLike | None) -> None:
        _change(self, uvs=_checked_uvs(value, len(_outline(self).points)))

    @property
    def filter(self) -> Filter | None:
        """One of a texture's filters, or None for this texture's own."""
        return _outline(self).filter

    @filter.setter
    def filter(self, value: Filter | None) -> None:
        _change(self, filter=optional_filter(value))

    @property
    def bones(self) -> tuple[Any, ...]:
        """The nodes that bend it. Setting them is `bind` with the present weights."""
        content = _content(self)
        return content.bones if isinstance(content, Skin) else ()

    @bones.setter
    def bones(self, value: Iterable[Node2D]) -> None:
        bones, content = _checked_bones(value), _content(self)
        fits = isinstance(content, Skin) and len(bones) == len(content.bones)
        Polygon.bind(self, bones, content.weights if fits else None)

    @property
    def weights(self) -> NDArray[np.float64] | None:
        """How much each point follows each bone, as (points, bones). What is left of 1 stays at rest."""
        content = _content(self)
        return content.weights if isinstance(content, Skin) else None

    @weights.setter
    def weights(self, value: ArrayLike | None) -> None:
        admit(self)
        content = _content(self)
        bones = content.bones if isinstance(content, Skin) else ()
        weights = _checked_weights(value, len(_outline(self).points), len(bones))
        if bones:
            set_content(self, Skin(self, content.outline, bones, weights, content.binds))

    def bind(self, bones: Iterable[Node2D], weights: ArrayLike | None = None) -> None:
        """Follow `bones`, or none, from the pose that all are in now. One bone needs no weights.

        For a bone that is not yet in the polygon's tree, the rest pose is taken when both are in one scene.
        """
        outline, checked = _outline(self), _checked_bones(bones)
        shares = _checked_weights(weights, len(outline.points), len(checked))
        set_content(self, Skin(self, outline, checked, shares) if checked else outline)


def _content(polygon: Polygon) -> Any:
    """A subclass may use the properties before it calls `__init__`."""
    return look_of(polygon).content or _EMPTY


def _outline(polygon: Polygon) -> Outline:
    content = _content(polygon)
    outline: Outline = content.outline if isinstance(content, Skin) else content
    return outline


def _rings(outline: Outline) -> tuple[NDArray[np.float64], ...]:
    return tuple(outline.points[start:stop] for start, stop in pairwise((0, *outline.ring_ends)))


def _change(polygon: Polygon, **change: Any) -> None:
    content, outline = _content(polygon), dataclasses.replace(_outline(polygon), **change)
    if isinstance(content, Skin):
        set_content(polygon, Skin(polygon, outline, content.bones, content.weights, content.binds))
    else:
        set_content(polygon, outline)


def _reshape(polygon: Polygon, **change: Any) -> None:
    old = _outline(polygon)
    rim, *holes = _rings(old)
    given = {"points": rim, "holes": holes, "triangles": old.triangles if old.given_triangles else None}
    shape = checked_shape(**(given | change))
    skinned = isinstance(_content(polygon), Skin)
    if len(shape["points"]) != len(old.points) and (skinned or old.uvs is not None):
        raise BadValueError(
            f"the polygon has {'weights' if skinned else 'uvs'} for {len(old.points)} points, "
            f"so it cannot take {len(shape['points'])}: clear its {'bones' if skinned else 'uvs'} first"
        )
    _change(polygon, **shape)


def _checked_uvs(value: Any, count: int) -> NDArray[np.float64] | None:
    return None if value is None else checks.read_only(checks.finite_array(value, "uvs", (count, 2)).copy())


def _checked_bones(value: Any) -> list[Node2D]:
    if not isinstance(value, Iterable):
        raise BadTypeError(f"bones must be a sequence of 2D nodes, not {checks.describe(value)}")
    bones = [checks.instance(bone, "a bone", Node2D) for bone in value]
    for bone in bones:
        bone._sc_home.check()
    return bones


def _checked_weights(value: Any, points: int, bones: int) -> NDArray[np.float64]:
    if value is None:
        if bones > 1:
            raise BadValueError(
                f"{bones} bones need weights of shape ({points}, {bones}): give both to bind()"
            )
        value = np.ones((points, bones))
    elif not bones:
        raise BadValueError("weights need bones")
    shapes = [(points, bones), (points,)] if bones == 1 else [(points, bones)]
    weights = checks.finite_array(value, "weights", *shapes).reshape(points, bones)
    if weights.size and not (weights.min() >= 0 and weights.max() < 1e300):
        raise BadValueError(
            f"weights must not be negative or huge, not {weights.min():g} to {weights.max():g}"
        )
    return checks.read_only(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1))
