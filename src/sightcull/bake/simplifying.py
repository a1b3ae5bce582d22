"""A model's parts with fewer triangles. All are simplified as one mesh, so no cracks open between them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.content import Part
from sightcull.assets.mesh import Mesh
from sightcull.bake import meshopt
from sightcull.bake.meshopt import Indices
from sightcull.bake.settings import stepped
from sightcull.geometry.areas import doubled_areas
from sightcull.geometry.transforms import unit_vectors

_WIDTHS = {"positions": 3, "normals": 3, "tangents": 4, "uvs": 2, "uvs2": 2, "colors": 4}
# What a change of 1 counts for, beside a move by the model's whole size. More for normals costs scans shape.
_WEIGHTS = {"normals": 0.15, "uvs": 2.0, "uvs2": 2.0, "colors": 0.1}
# Shares of the model's size that a level may lose: to meet its limit, and only to be smaller than the next.
_FORCED_ERROR, _WILLING_ERRORS = 0.1, (0.012, 0.004, 0.0015, 0.0)
_STEP, _FEWEST = 3, 256
# Seams that are given up, in turn, while they hold the simplifier back. Those of textures never are.
_LOOSENED = ((), ("normals", "tangents"), ("normals", "tangents", "colors"))
_MOST_CHOICES = 24
_WORTH_THE_ERROR, _WORTH_A_SEAM = 1.25, 0.9  # ratios of triangle counts
_SAME_WAY = 0.96  # the cosine of 16 degrees
_LEAST_AREA_KEPT = 0.9  # when loose bits are dropped; a tree's leaves are not specks


def simplified(parts: Sequence[Part], limits: Sequence[int], *, lock_borders: bool) -> list[list[Part]]:
    """The parts at each level, the coarsest first. Lines stay whole, and points are thinned out."""
    solid = [part for part in parts if part[0].mode == "triangles"]
    levels: list[list[Part]] = [[] for _ in limits]
    if solid:
        whole = _Whole(solid, lock_borders)
        levels = [whole.parts(triangles) for triangles in whole.ladder(limits)]
    points = sum(len(mesh.indices) for mesh, _ in parts if mesh.mode == "points")
    for level, count in zip(levels, stepped(points, limits, ratio=_STEP, floor=limits[0]), strict=True):
        for mesh, material in parts:
            elements = mesh.indices
            if mesh.mode == "points" and count < points:
                share = max(len(elements) * count // points, 1)
                kept = meshopt.thin_out(mesh.positions[elements[:, 0]], share)
                elements = elements[kept] if len(kept) else elements[:1]
            if mesh.mode != "triangles":
                level.append((_compact(mesh, elements), material))
    return levels


class _Whole:
    """The vertices of all parts in one table. Where two parts meet is a seam like any other."""

    def __init__(self, parts: Sequence[Part], lock_borders: bool) -> None:
        self._parts, self._lock_borders = parts, lock_borders
        meshes = [mesh for mesh, _ in parts]
        counts = [len(mesh.positions) for mesh in meshes]
        self._starts = np.cumsum([0, *counts]).astype(np.uint32)
        self._owners = np.arange(len(parts), dtype=np.float32).repeat(counts)
        self._columns = {name: column for name in _WIDTHS if (column := _joined(parts, name)) is not None}
        self._positions = self._columns["positions"] + np.float32(0)  # -0.0 would be another place
        self._attributes = np.hstack(
            [np.zeros((sum(counts), 1), np.float32)]  # since it asks for one at least
            + [self._weighted(name) for name in _WEIGHTS if name in self._columns]
        )
        self._welds: dict[tuple[str, ...], Indices] = {}
        triangles = [mesh.indices + start for mesh, start in zip(meshes, self._starts[:-1], strict=True)]
        self._source: Indices = self._weld(())[np.concatenate(triangles)]

    def _weighted(self, name: str) -> NDArray[Any]:
        column = self._columns[name]
        repeats = max(float(np.ptp(column.astype(np.float64), axis=0).max()), 1) if "uv" in name else 1
        return column * np.float32(_WEIGHTS[name] / repeats)

    def _weld(self, loosened: tuple[str, ...]) -> Indices:
        if loosened not in self._welds:
            columns = [column for name, column in self._columns.items() if name not in loosened]
            self._welds[loosened] = meshopt.first_equal(np.column_stack([self._owners, *columns]))
        return self._welds[loosened]

    def ladder(self, limits: Sequence[int]) -> list[Indices]:
        counts = stepped(len(self._source), limits, ratio=_STEP, floor=_FEWEST)
        levels: list[Indices] = []
        for count, limit, error in reversed(list(zip(counts, limits, _WILLING_ERRORS, strict=True))):
            # From the finest level, which spares three more passes over a source of millions.
            start = levels[-1] if levels else self._source
            level = self._reduced(start, count, error) if count < limit else start
            if len(level) > limit:
                level = self._forced(start, limit)
            levels.insert(0, min([level, *levels[:1]], key=len))
        return levels

    def _forced(self, start: Indices, limit: int) -> Indices:
        fewest = self._reduced(start, limit, _FORCED_ERROR, prune=True)
        if len(fewest) <= limit:
            return fewest
        # Seams hold it. The simplifier has then spent all the error that it may, perhaps for little.
        gentler = self._reduced(start, limit, _FORCED_ERROR / 10, prune=True)
        return gentler if len(gentler) < _WORTH_THE_ERROR * len(fewest) else fewest

    def _reduced(self, start: Indices, count: int, error: float, *, prune: bool = False) -> Indices:
        kinds = dict.fromkeys(tuple(name for name in names if name in self._columns) for names in _LOOSENED)
        ways = [(loosened, False) for loosened in kinds]
        best = start
        for loosened, prunes in [*ways, (ways[-1][0], True)] if prune else ways:
            if len(best) <= count:
                break
            weld = self._weld(loosened)
            # A loosened vertex stands for several normals, of which the first says nothing.
            attributes = self._attributes.copy() if loosened else self._attributes
            if loosened and "normals" in self._columns:
                attributes[:, 1:4] = 0
            found = meshopt.simplify(
                weld[start],
                self._positions,
                attributes,
                count=count,
                error=error,
                lock_borders=self._lock_borders,
                prune=prunes,
            )
            if prunes and self._area(found) < _LEAST_AREA_KEPT * self._area(best):
                continue
            is_worth_it = len(found) <= count or not loosened or len(found) < _WORTH_A_SEAM * len(best)
            if 0 < len(found) < len(best) and is_worth_it:
                best = self._best_corners(found, weld) if loosened else found
        return best

    def _area(self, triangles: Indices) -> float:
        return float(doubled_areas(self._positions[triangles]).sum())

    def _best_corners(self, triangles: Indices, weld: Indices) -> Indices:
        """Of the vertices that were welded into each corner, the one that faced most as its triangle does."""
        facings = self._around(self._source, self._weld(()))
        used = np.unique(self._source)
        members = used[np.argsort(weld[used], kind="stable")]
        first, end = (np.searchsorted(weld[members], triangles, side) for side in ("left", "right"))
        wanted, chosen, best = self._facings(triangles), triangles.copy(), np.full(triangles.shape, -np.inf)
        for choice in range(min((end - first).max(), _MOST_CHOICES)):
            vertices = members[np.minimum(first + choice, end - 1)]
            match = np.einsum("ijk,ik->ij", facings[vertices], wanted)
            chosen, best = np.where(match > best, vertices, chosen), np.maximum(match, best)
        return chosen

    def _facings(self, triangles: Indices) -> NDArray[Any]:
        """As long as twice their areas."""
        first, second, third = self._positions[triangles.T].astype(np.float64)
        return np.cross(second - first, third - first)

    def _normals(self, triangles: Indices) -> NDArray[np.float32] | None:
        """Where the surface has turned, they turn with it. Else that of a crease would shade a wide patch."""
        normals = self._columns.get("normals")
        if normals is None or len(triangles) == len(self._source):
            return normals
        smooth = meshopt.first_equal(np.hstack([self._positions, normals]))
        before, after = (self._around(each, smooth) for each in (self._source, triangles))
        has_turned = np.einsum("ij,ij->i", before, after) < _SAME_WAY
        # Those that never followed the surface, as on a tree's leaves, are the artist's.
        did_follow = np.einsum("ij,ij->i", before, normals) > 0.5
        return np.where((has_turned & did_follow & after.any(axis=1))[:, None], after, normals)

    def _around(self, triangles: Indices, groups: Indices) -> NDArray[np.float32]:
        """For each vertex, the way that the triangles around its group face."""
        corners, weighted = groups[triangles].ravel(), self._facings(triangles)
        sums = [np.bincount(corners, column.repeat(3), len(groups)) for column in weighted.T]
        return unit_vectors(np.column_stack(sums)).astype(np.float32)[groups]

    def parts(self, triangles: Indices) -> list[Part]:
        owners = self._owners[triangles[:, 0]]
        order = np.argsort(owners, kind="stable")
        groups = np.split(triangles[order], np.searchsorted(owners[order], np.arange(1, len(self._parts))))
        normals, parts = self._normals(triangles), list[Part]()
        for (mesh, material), group, start in zip(self._parts, groups, self._starts[:-1], strict=True):
            if len(group):
                own = None if normals is None or mesh.normals is None else normals[start:]
                ordered = meshopt.in_cache_order(group - start, len(mesh.positions))
                parts.append((_compact(mesh, ordered, own), material))
        return parts


def _joined(parts: Sequence[Part], name: str) -> NDArray[np.float32] | None:
    """Zeros for the parts that lack it, and for UVs that no texture reads, whose seams cannot show."""
    columns = []
    for mesh, material in parts:
        textures = () if material is None else material._values.textures
        is_read = "uv" not in name or any(each and each.uv_set == (name == "uvs2") for each in textures)
        columns.append(getattr(mesh, name) if is_read else None)
    if all(column is None for column in columns):
        return None
    return np.concatenate(
        [
            np.zeros((len(mesh.positions), _WIDTHS[name]), np.float32) if column is None else column
            for (mesh, _), column in zip(parts, columns, strict=True)
        ]
    )


def _compact(mesh: Mesh, elements: Indices, normals: NDArray[np.float32] | None = None) -> Mesh:
    indices, used = meshopt.in_fetch_order(elements, len(mesh.positions))
    columns = {name: column[used] for name, column in mesh._columns().items()}
    if normals is not None:
        columns["normals"] = normals[used]
    return Mesh(indices=indices, mode=mesh.mode, **columns)
