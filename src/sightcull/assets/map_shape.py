"""The geometry that a map gives its objects and tiles."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from sightcull.geometry.vectors import Vec2

ShapeKind: TypeAlias = Literal["rectangle", "ellipse", "capsule", "point", "polygon", "polyline"]


@dataclass(frozen=True, kw_only=True, eq=False)
class MapShape:
    """Made by `Scene.load`: a Tiled object's `shape`, or one of a `collision`. It is not drawn."""

    kind: ShapeKind
    """What was drawn in the editor. A tile or a text has its box, a rectangle."""
    points: tuple[Vec2, ...]
    """Those of a rectangle, ellipse or capsule are the corners of its box, clockwise from the top left."""
    name: str
    """Its name in the file, or empty text."""
    class_name: str
    """Its class in the file, or empty text."""
    properties: Mapping[str, Any]
    """Its custom properties."""

    @property
    def size(self) -> Vec2:
        """The width and height of the upright rectangle around the points."""
        return Vec2(*(max(axis) - min(axis) for axis in zip(*self.points, strict=True)))
