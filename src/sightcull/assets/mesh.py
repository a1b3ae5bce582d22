"""Geometry that any number of models can share."""

from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.assets.clusters import FEWEST_TO_SPLIT, Clusters, split
from sightcull.assets.deformation import Influences, Morphs
from sightcull.errors import BadIndexError, BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.color import rgba_array

Mode: TypeAlias = Literal["triangles", "lines", "points"]

_CORNERS = {"triangles": 3, "lines": 2, "points": 1}
_COLUMNS = ("positions", "normals", "tangents", "uvs", "uvs2", "colors")


class Mesh:
    """Triangles, lines or points. A mesh is immutable: to change a model's shape, give it another mesh.

    `indices` has a row for each triangle, line or point, or is flat; without it the vertices are taken in
    order. A triangle's front is the side from which its corners run anticlockwise. Triangles without
    `normals` are shaded flat. `uvs` start at a texture's top left, `colors` are sRGB with optional alpha,
    and `tangents` carry the bitangent's sign in their fourth column. Arrays are copied, as float32.
    """

    __slots__ = (
        "__weakref__",
        "_bounds",
        "_clusters",
        "_colors",
        "_indices",
        "_influences",
        "_mode",
        "_morphs",
        "_normals",
        "_positions",
        "_tangents",
        "_translucent",
        "_uvs",
        "_uvs2",
    )

    def __init__(
        self,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        mode: Mode = "triangles",
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        uvs2: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        self._mode: Mode = checks.choice(mode, "mode", _CORNERS)
        self._positions = _own_copy(positions, "positions", (None, 3))
        count = len(self._positions)
        self._indices = _checked_indices(indices, count, self._mode)
        self._normals = None if normals is None else _own_copy(normals, "normals", (count, 3))
        self._tangents = None if tangents is None else _own_copy(tangents, "tangents", (count, 4))
        self._uvs = None if uvs is None else _own_copy(uvs, "uvs", (count, 2))
        self._uvs2 = None if uvs2 is None else _own_copy(uvs2, "uvs2", (count, 2))
        self._colors = None if colors is None else checks.read_only(rgba_array(colors, "colors", count))
        self._translucent = self._colors is not None and bool((self._colors[:, 3] < 1).any())
        used = self._used_positions()
        corners = [[column.min(), column.max()] if len(used) else [0, 0] for column in used.T]
        self._bounds = checks.read_only(np.array(corners, np.float64).T.copy())
        self._influences: Influences | None = None
        self._morphs: Morphs | None = None
        self._clusters: Clusters | None = None

    def _bent_by(self, influences: Influences | None, morphs: Morphs | None) -> Self:
        """For whoever has just made this mesh, and has checked the arrays."""
        for array in (*(influences or ()), *(morphs or ())):
            if isinstance(array, np.ndarray):
                checks.read_only(array)
        self._influences, self._morphs = influences, morphs
        return self

    @property
    def _is_split(self) -> bool:
        """If so, it is drawn in the order of its clusters wherever it is not blended, whole or in part."""
        rigid = self._influences is None and self._morphs is None
        return rigid and self.triangle_count >= FEWEST_TO_SPLIT

    def _clustered(self) -> Clusters:
        """Of a mesh that has triangles. The first call takes about 0.4 s for a million."""
        if self._clusters is None:
            self._clusters = split(self._positions, self._indices)
        return self._clusters

    def _columns(self) -> dict[str, NDArray[np.float32]]:
        """The vertex arrays that it has, by their keywords."""
        return {name: column for name in _COLUMNS if (column := getattr(self, name)) is not None}

    @property
    def _vertex_bytes(self) -> int:
        return sum(column.itemsize * column.shape[1] for column in self._columns().values())

    def _used_vertices(self) -> NDArray[np.bool_]:
        used = np.zeros(len(self._positions), bool)
        used[self._indices.ravel()] = True
        return used

    def _used_positions(self) -> NDArray[np.float32]:
        used = self._used_vertices()
        return self._positions if used.all() else self._positions[used]

    @property
    def _target_count(self) -> int:
        return 0 if self._morphs is None else len(self._morphs.positions)

    @property
    def mode(self) -> Mode:
        """What the rows of `indices` are."""
        return self._mode

    @property
    def positions(self) -> NDArray[np.float32]:
        """The (N, 3) vertices. Like all its arrays, this is read-only."""
        return self._positions

    @property
    def indices(self) -> NDArray[np.uint32]:
        """A row of vertex numbers for each triangle, line or point."""
        return self._indices

    @property
    def normals(self) -> NDArray[np.float32] | None:
        """An (N, 3) array, or None."""
        return self._normals

    @property
    def tangents(self) -> NDArray[np.float32] | None:
        """An (N, 4) array, or None."""
        return self._tangents

    @property
    def uvs(self) -> NDArray[np.float32] | None:
        """An (N, 2) array, or None."""
        return self._uvs

    @property
    def uvs2(self) -> NDArray[np.float32] | None:
        """An (N, 2) array for the textures with `uv_set=1`, or None."""
        return self._uvs2

    @property
    def colors(self) -> NDArray[np.float32] | None:
        """An (N, 4) array of sRGB and alpha, or None."""
        return self._colors

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The min and max corners of the vertices that `indices` uses."""
        return self._bounds

    @property
    def triangle_count(self) -> int:
        """The number of triangles, which is 0 for lines and points."""
        return len(self._indices) if self._mode == "triangles" else 0

    def __reduce__(self) -> tuple[Any, ...]:
        """Through the constructor, so that the arrays are checked and read-only again."""
        extras = {
            name: getattr(self, name) for name in ("mode", "normals", "tangents", "uvs", "uvs2", "colors")
        }
        return _rebuilt, (self._positions, self._indices, extras, self._influences, self._morphs)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Mesh of {len(self._indices)} {self._mode}>"


def _rebuilt(positions: Any, indices: Any, extras: dict[str, Any], *deformation: Any) -> Mesh:
    return Mesh(positions, indices, **extras)._bent_by(*deformation)


def _own_copy(value: Any, name: str, shape: tuple[int | None, ...]) -> NDArray[np.float32]:
    return checks.read_only(checks.finite_array(value, name, shape, dtype=np.float32).copy())


def _checked_indices(indices: Any, vertex_count: int, mode: Mode) -> NDArray[np.uint32]:
    corners = _CORNERS[mode]
    if indices is None:
        given, counted = np.arange(vertex_count, dtype=np.uint32), "vertices"
    else:
        given, counted = checks.shaped_array(indices, "indices", (None, corners), (None,)), "indices"
    if given.size % corners:
        raise BadValueError(f"{mode} need a multiple of {corners} {counted}, not {given.size}")
    if given.size:
        if given.dtype.kind not in "iu":
            raise BadTypeError(f"indices must be integers, not {given.dtype}")
        for extreme in (given.min(), given.max()):
            if not 0 <= extreme < vertex_count:
                raise BadIndexError(f"index {extreme} is out of range for {vertex_count} vertices")
    return checks.read_only(given.astype(np.uint32, order="C").reshape(-1, corners))
