"""A round park: a fountain, promenades that circle it, lawns with trees and flowers, and a town beyond."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.app.demos.turning import about_y, turned
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.scene.drawables import Model
from sightcull.scene.scene import Scene

RADII = (9.0, 19.0, 29.0, 39.0, 49.0)  # of the promenades' middles
HALF_WIDTH = 2.9

_WHITE, _BARK, _IRON, _TILES = (1.0, 1.0, 1.0), (0.5, 0.36, 0.26), (0.2, 0.25, 0.27), (0.8, 0.4, 0.3)
_GRASS, _SAND, _STONE, _WATER = (0.5, 0.7, 0.36), (0.88, 0.81, 0.68), (0.8, 0.79, 0.76), (0.36, 0.7, 0.88)
_FAR_GRASS = 0.5, 0.68, 0.52
_SPRAY, _GLOW, _GLASS = (0.8, 0.93, 1.0), (1.0, 0.95, 0.75), (0.36, 0.48, 0.62)

_FOUNTAIN = [(5.2, 0, _STONE), (5.2, 0.55, _STONE), (4.8, 0.55, _STONE), (4.8, 0.35, _STONE)]
_FOUNTAIN += [(0.8, 0.35, _WATER), (0.45, 1.5, _STONE), (2.2, 2.1, _STONE), (2.0, 2.15, _STONE)]
_FOUNTAIN += [(0.35, 2.15, _WATER), (0.25, 3.1, _STONE), (1.1, 3.5, _STONE), (0.12, 3.5, _WATER)]
_FOUNTAIN += [(0.1, 4.3, _SPRAY), (0.45, 4.5, _SPRAY), (0, 4.9, _SPRAY)]
_TRUNK = [(0.17, 0, _BARK), (0.11, 2.4, _BARK)]
_CROWN = [(0, 2.1, _WHITE), (1.15, 2.4, _WHITE), (1.55, 3.3, _WHITE), (1.05, 4.3, _WHITE), (0, 4.7, _WHITE)]
_BUSH = [(0.4, 0, _WHITE), (0.55, 0.35, _WHITE), (0.35, 0.7, _WHITE), (0, 0.8, _WHITE)]
_FLOWER = [(0, 0, _WHITE), (0.11, 0.2, _WHITE), (0, 0.27, _WHITE)]
_LAMP = [(0.09, 0, _IRON), (0.04, 2.9, _IRON), (0.2, 3.3, _GLOW), (0.27, 3.3, _IRON), (0, 3.55, _IRON)]
_HOUSE = [(4.6, 0, _WHITE), (4.6, 5.5, _WHITE), (5.3, 5.4, _TILES), (0, 8.8, _TILES)]
_HILL = [(1, 0, _WHITE), (0.6, 0.2, _WHITE), (0.3, 0.29, _WHITE), (0, 0.32, _WHITE)]

_LEAVES = (0.3, 0.6, 0.3), (0.42, 0.68, 0.28), (0.56, 0.74, 0.3), (0.98, 0.7, 0.78), (0.95, 0.7, 0.28)
_PETALS = (0.98, 0.36, 0.36), (1.0, 0.85, 0.3), (0.72, 0.5, 0.95), _WHITE
_WALLS = (1.0, 0.95, 0.84), (1.0, 0.84, 0.68), (0.84, 0.92, 0.98), (0.98, 0.92, 0.66)


def on_circles(radii: ArrayLike, angles: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.stack([np.sin(angles) * radii, 0 * angles, np.cos(angles) * radii], axis=1)


def shade() -> Model:
    """A soft dark spot of radius 1, which makes what is above it stand on the ground."""
    rim = on_circles(1, np.arange(8) * math.tau / 8)
    fan = [(8, corner, (corner + 1) % 8) for corner in range(8)]
    mesh = Mesh([*rim, (0, 0, 0)], fan, colors=[(0.1, 0.1, 0.2, 0)] * 8 + [(0.1, 0.1, 0.2, 0.65)])
    return Model(mesh, Material(unlit=True), name="shade", position=(0, 0.02, 0))


def lay_out(scene: Scene, spot: Model, random: np.random.Generator) -> None:
    matt = Material(roughness=0.9)

    def scatter(name: str, mesh: Mesh, places: NDArray[np.float64], **columns: ArrayLike) -> None:
        scene.add_many(Model(mesh, matt, name=name), positions=places, **columns)  # type: ignore[arg-type]

    scene.add(Model(_land(random), matt, name="land"))
    scene.add(Model(turned(_FOUNTAIN, 16), matt, name="fountain"))

    lawns = [(inner + outer) / 2 for inner, outer in pairwise(RADII)]
    trees = _rows(random, [*lawns, 55, 59, 75, 80, 86, 93], 13, 0.25)
    sizes = random.uniform(0.8, 1.25, (len(trees), 1))
    scatter("trunk", turned(_TRUNK, 5), trees, scales=sizes)
    scatter("crown", turned(_CROWN, 7), trees, scales=sizes, colors=random.choice(_LEAVES, len(trees)))
    scene.add_many(spot, positions=trees + spot.position, scales=2 * sizes)
    bushes = _rows(random, [*lawns, 54], 3.5, 0.7)
    scatter("bush", turned(_BUSH, 6), bushes, colors=random.choice(_LEAVES[:2], len(bushes)))
    flowers = _rows(random, [lawn + side for lawn in lawns for side in (-1.4, 1.4)], 0.8, 0.12)
    scatter("flower", turned(_FLOWER, 3), flowers, colors=random.choice(_PETALS, len(flowers)))
    scatter("lamp", turned(_LAMP, 4), _rows(random, [radius + HALF_WIDTH + 0.15 for radius in RADII], 15, 0))

    houses = _rows(random, [67], 9, 0.2)
    scatter(
        "house",
        _house(),
        houses,
        rotations=about_y(np.arctan2(houses[:, 0], houses[:, 2]) + math.pi / 4),
        scales=random.uniform((1, 0.7, 1), (1, 1.3, 1), (len(houses), 3)),
        colors=random.choice(_WALLS, len(houses)),
    )


def _land(random: np.random.Generator) -> Mesh:
    """One mesh: paths laid on the grass would flicker from afar, and tours pass over a single backdrop."""
    bands = [(500.0, 0, _GRASS)]
    for radius in reversed(RADII):
        outer, inner = radius + HALF_WIDTH, radius - HALF_WIDTH
        bands += [(outer + 0.3, 0, _GRASS), (outer, 0, _STONE), (inner, 0, _SAND), (inner - 0.3, 0, _STONE)]
    level, hill = turned([*bands, (0, 0, _GRASS)], 72), turned(_HILL, 9).positions
    hills = np.concatenate([place + hill * random.uniform(45, 80) for place in _rows(random, [190], 70, 20)])
    return _joined(level, hills, _FAR_GRASS)


def _joined(mesh: Mesh, corners: NDArray[np.float64], color: tuple[float, float, float]) -> Mesh:
    """With more triangles, all of one colour."""
    assert mesh.colors is not None
    colors = np.concatenate([mesh.colors[:, :3], np.tile(color, (len(corners), 1))])
    return Mesh(np.concatenate([mesh.positions, corners]), colors=colors)


def _house() -> Mesh:
    pane = np.array([(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)]) * (0.9, 1.3)
    across, up = np.concatenate([pane + np.array([x, y]) for x in (-2.35, -0.45, 1.45) for y in (1, 3.3)]).T
    windows = [
        np.stack([3.3 * sin + across * cos, up, 3.3 * cos - across * sin], axis=1)
        for sin, cos in np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]) * math.sqrt(0.5)
    ]
    return _joined(turned(_HOUSE, 4), np.concatenate(windows), _GLASS)


def _rows(random: np.random.Generator, radii: list[float], gap: float, jitter: float) -> NDArray[np.float64]:
    """Places about `gap` apart on each circle."""
    rows = []
    for radius in radii:
        count = round(math.tau * radius / gap)
        rows.append(on_circles(radius, (np.arange(count) + random.random()) * math.tau / count))
    places = np.concatenate(rows)
    return places + random.uniform(-jitter, jitter, places.shape) * (1, 0, 1)
