"""The geometry of objects."""

import math
from collections.abc import Iterable
from typing import TypeAlias

from sightcull.assets.document2d import Pair
from sightcull.assets.map_shape import ShapeKind
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.source import Place
from sightcull.geometry.vectors import Vec2

Points: TypeAlias = tuple[Vec2, ...]

POINT_BYTES = 200


def outline(shape: schema.Object, place: Place) -> tuple[ShapeKind, list[Pair]]:
    """The kind and the points, from the object's position and before it is turned."""
    for points, is_closed in ((shape.polygon, True), (shape.polyline, False)):
        if points is not None:
            place.spend(POINT_BYTES * len(points), "its points")
            return "polygon" if is_closed else "polyline", [(point.x, point.y) for point in points]
    if shape.point:
        return "point", [(0, 0)]
    kind: ShapeKind = "ellipse" if shape.ellipse else "capsule" if shape.capsule else "rectangle"
    return kind, box(shape.width, shape.height)


def box(width: float, height: float) -> list[Pair]:
    return [(0, 0), (width, 0), (width, height), (0, height)]


def turned(points: Iterable[Pair], degrees: float) -> list[Pair]:
    """Clockwise about the origin. Quarter turns are exact."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    if degrees % 90 == 0:
        cos, sin = round(cos), round(sin)
    return [(cos * x - sin * y, sin * x + cos * y) for x, y in points]


def moved(points: Iterable[Pair], right: float, down: float) -> list[Pair]:
    return [(x + right, y + down) for x, y in points]


def vectors(points: Iterable[Pair]) -> Points:
    return tuple(Vec2(x + 0.0, y + 0.0) for x, y in points)  # no negative zero
