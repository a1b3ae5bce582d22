"""Placing thousands of parts, each in the space of its own house or bench, with a few bulk calls."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sightcull.app.demos.turning import about_y
from sightcull.geometry.color import rgba
from sightcull.scene.node import Node
from sightcull.scene.node3d import Node3D
from sightcull.scene.scene import Scene

Triple: TypeAlias = tuple[float, float, float]


class Site(NamedTuple):
    """A place and a turn about Y. It shares `orders` with all the sites that are made from it."""

    orders: dict[tuple[str, str], list[Any]]  # by shape and name
    place: Triple = (0.0, 0.0, 0.0)
    heading: float = 0.0

    @staticmethod
    def empty() -> "Site":
        return Site(defaultdict(list))

    def at(self, x: float, y: float, z: float, turn: float = 0.0) -> "Site":
        return Site(self.orders, self.point(x, y, z), self.heading + turn)

    def point(self, x: float, y: float, z: float) -> Triple:
        cos, sin, (east, up, south) = math.cos(self.heading), math.sin(self.heading), self.place
        return east + cos * x + sin * z, up + y, south - sin * x + cos * z

    def put(self, name: str, foot: Triple, size: Triple, color: str, shape: str = "box") -> None:
        """Order a part, the middle of whose underside is at `foot`."""
        self.orders[shape, name].append((*self.point(*foot), self.heading, *size, *_rgba(color)))

    def build(self, scene: Scene, shapes: Mapping[str, Node3D], parent: Node | None = None) -> None:
        """Add a node for each part that was ordered."""
        for (shape, name), orders in self.orders.items():
            places, headings, sizes, colors = np.split(np.array(orders), [3, 4, 7], axis=1)
            shapes[shape].name = name
            turns = about_y(headings[:, 0])
            scene.add_many(
                shapes[shape], positions=places, rotations=turns, scales=sizes, colors=colors, parent=parent
            )


@lru_cache(maxsize=256)
def _rgba(color: str) -> tuple[float, ...]:
    return tuple(rgba(color, "color"))


def pick(random: np.random.Generator, colors: tuple[str, ...]) -> str:
    return colors[random.integers(len(colors))]
