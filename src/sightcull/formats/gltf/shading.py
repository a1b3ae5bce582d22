"""Normals, tangents and colours as a mesh takes them, mended where exporters leave them unusable."""

import numpy as np
from numpy.typing import NDArray

from sightcull.formats.gltf.accessors import Values
from sightcull.formats.wording import Warnings
from sightcull.geometry.color import to_srgb

Floats = NDArray[np.float32]

_TRIANGLES_AT_ONCE = 2**16  # each takes a hundred bytes while its normal is worked out


def _unit_vectors(vectors: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """The vectors at length 1, and which of them have no direction."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / lengths[:, None], ~((lengths > 1e-15) & (lengths < np.inf))


def unit_normals(
    values: Values, positions: Floats, elements: NDArray[np.uint32], warnings: Warnings
) -> Floats | None:
    normals, bad = _unit_vectors(values.floats())
    if not bad.any():
        return normals
    if bad.all() or elements.shape[1] != 3:
        warnings.add(values.place, "normals that are zero or not finite are left out")
        return None
    warnings.add(values.place, "normals that are zero or not finite are rebuilt from their triangles")
    sums = np.zeros_like(normals)
    for start in range(0, len(elements), _TRIANGLES_AT_ONCE):
        triangles = elements[start : start + _TRIANGLES_AT_ONCE]
        around = triangles[bad[triangles].any(axis=1)]
        first, second, third = positions[around.T]
        np.add.at(sums, around, np.cross(second - first, third - first)[:, None])
    rebuilt, without_area = _unit_vectors(sums[bad])
    rebuilt[without_area] = (0, 1, 0)  # any direction will do where nothing is drawn
    normals[bad] = rebuilt
    return normals


def unit_tangents(values: Values, warnings: Warnings) -> Floats | None:
    stored = values.floats()
    directions, bad = _unit_vectors(stored[:, :3])
    if bad.any() or not np.isfinite(stored[:, 3]).all():
        warnings.add(values.place, "some tangents are zero or not finite, so all are left out")
        return None
    return np.column_stack([directions, np.where(stored[:, 3] < 0, np.float32(-1), np.float32(1))])


def srgb_colors(values: Values) -> Floats:
    # Integer colours can only be fractions, also where an exporter forgets to say so.
    colors: Floats = values._replace(normalized=True).finite_floats().clip(0, 1)
    colors[:, :3] = to_srgb(colors[:, :3])
    return colors
