"""A scan's four levels: their meshes and textures, and what is known of each before it is made."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.app.demos.gallery.catalogue import Design, Exhibit, exhibit
from sightcull.app.demos.gallery.shapes import Floats, Surface
from sightcull.assets.content import geometry_bytes, texture_bytes
from sightcull.assets.image import ImageVersion
from sightcull.assets.levels import Level
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.texture import Texture


class Quality(NamedTuple):
    name: str
    triangles: int  # roughly
    texels: int  # a side


QUALITIES = (
    Quality("Thumb", 2_000, 128),
    Quality("Low", 10_000, 512),
    Quality("Medium", 40_000, 2048),
    Quality("High", 100_000, 4096),
)

_FITTING_SHARE, _FITTING_SLENDERNESS = 0.07, 0.4
_FITTING_STRIP = 0.95, 0.99  # of V
_PROBES = np.random.default_rng(0).random((2, 300))  # the (U, V) at which errors are measured


class _Sheet(NamedTuple):
    surface: Surface
    columns: int
    rows: int


def scan(number: int, level: int, catalogue: Callable[[int], Exhibit] = exhibit) -> tuple[Mesh, Material]:
    """It stands on the origin and faces +Z. Its pixels are made when they are first needed."""
    design, side = catalogue(number).design, QUALITIES[level].texels
    foot, scale, _ = _fit(catalogue(number))
    positions, normals, uvs, triangles = [], [], [], []
    start = 0
    for place, sheet in enumerate(_sheets(design, level)):
        points = _grid(sheet, margin=1)
        positions.append((points[1:-1, 1:-1].reshape(-1, 3) - foot) * scale)
        normals.append(_normals(points).reshape(-1, 3))
        layout = np.empty((sheet.rows + 1, sheet.columns + 1, 2))
        layout[..., 0] = np.linspace(0, 1, sheet.columns + 1)
        top, bottom = _FITTING_STRIP if place else (0, 1)
        layout[..., 1] = np.linspace(top, bottom, sheet.rows + 1)[:, None]
        uvs.append(layout.reshape(-1, 2))
        triangles.append(start + _triangles(sheet.columns, sheet.rows))
        start += len(uvs[-1])
    mesh = Mesh(np.vstack(positions), np.vstack(triangles), normals=np.vstack(normals), uvs=np.vstack(uvs))
    texture = Texture._of(ImageVersion.made_by(partial(design.paint.pixels, side), (side, side)))
    return mesh, Material(texture=texture, roughness=design.roughness, alpha_mode="opaque")


def levels_of(number: int, catalogue: Callable[[int], Exhibit] = exhibit) -> list[Level]:
    """New ones each time, the coarsest first."""
    name, _, design = catalogue(number)
    errors, area = _measured(design)
    scale, levels = _fit(catalogue(number))[1], []
    for level, quality in enumerate(QUALITIES):
        sheets = _sheets(design, level)
        vertices = sum((sheet.columns + 1) * (sheet.rows + 1) for sheet in sheets)
        triangles = sum(2 * sheet.columns * sheet.rows for sheet in sheets)
        made = Level(
            partial(scan, number, level, catalogue),
            cost=geometry_bytes(vertices, 3 * triangles) + texture_bytes((quality.texels, quality.texels)),
            error=float(errors[level]) * scale,
            texel_size=math.sqrt(area) * scale / quality.texels,
            name=f"{name}, {quality.name}",
        )
        made._triangles = triangles
        levels.append(made)
    return levels


def extent_of(number: int) -> Floats:
    """Its width, height and depth in metres."""
    return _fit(exhibit(number))[2]


@cache
def _fit(thing: Exhibit) -> tuple[Floats, float, Floats]:
    """The middle of its underside, the scale that gives it its size, and its extent, for all levels."""
    _, size, design = thing
    points = _grid(_sheets(design, 0)[0], margin=0).reshape(-1, 3).T.copy()
    low, high = points.min(axis=1), points.max(axis=1)
    scale = size / float((high - low).max())
    return low + (high - low) * (0.5, 0, 0.5), scale, (high - low) * scale


def _sheets(design: Design, level: int) -> list[_Sheet]:
    def sheet(surface: Surface, share: float, slenderness: float) -> _Sheet:
        cells = share * QUALITIES[level].triangles / 2
        columns = round(math.sqrt(cells / slenderness))
        return _Sheet(surface, columns, round(cells / columns))

    body = sheet(design.body, 1 - _FITTING_SHARE * len(design.fittings), design.slenderness)
    return [body, *(sheet(each, _FITTING_SHARE, _FITTING_SLENDERNESS) for each in design.fittings)]


def _points(surface: Surface, u: Floats, v: Floats, columns: ArrayLike, rows: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(*surface(u, v, columns, rows)), axis=-1)


def _grid(sheet: _Sheet, *, margin: int) -> Floats:
    u, v = (np.arange(-margin, steps + 1 + margin) / steps for steps in (sheet.columns, sheet.rows))
    return _points(sheet.surface, u[None], v[:, None], sheet.columns, sheet.rows)


def _normals(points: Floats) -> Floats:
    """Of all but the outermost points."""
    normals = np.cross(points[2:, 1:-1] - points[:-2, 1:-1], points[1:-1, 2:] - points[1:-1, :-2])
    normals[[0, -1]] += 1e-3 * normals[[1, -2]]  # a row that is one point has none of its own
    return np.asarray(normals / np.sqrt(np.einsum("...i,...i", normals, normals))[..., None].clip(1e-30))


def _triangles(columns: int, rows: int) -> NDArray[np.int64]:
    corners = np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)
    steps = [(0, columns + 1, 1), (1, columns + 1, columns + 2)]
    return np.asarray(corners.reshape(-1, 1, 1) + np.array(steps)).reshape(-1, 3)


def _measured(design: Design) -> tuple[Floats, float]:
    """How far each level's body is from the true one at the worst of some probes, and its area.

    That takes the corners of one triangle for each probe, so no level has to be made.
    """
    steps = np.array([_sheets(design, level)[0][1:] for level in range(len(QUALITIES))]).T[..., None]
    cell, within = np.divmod(_PROBES[:, None] * steps, 1)  # by axis, level and probe
    corners = [cell + (within.sum(axis=0) > 1), *(cell + step[:, None, None] for step in np.eye(2))]
    u, v = np.stack(corners, axis=1) / steps[:, None]
    first, second, third = _points(design.body, u, v, steps[0], steps[1])
    normals = np.cross(second - first, third - first)
    areas = np.linalg.norm(normals, axis=-1)  # each of a whole cell
    apart = _points(design.body, _PROBES[0], _PROBES[1], math.inf, math.inf) - first
    errors = (abs(np.einsum("lpi,lpi->lp", apart, normals)) / areas.clip(1e-30)).max(axis=1)
    return np.maximum.accumulate(errors[::-1])[::-1], float(areas[-1].mean() * steps[:, -1].prod())
