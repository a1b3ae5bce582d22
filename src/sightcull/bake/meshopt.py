"""The calls into meshoptimizer, whose own binding passes some arguments with the wrong width."""

import ctypes
from ctypes import c_float, c_size_t, c_uint, c_void_p
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import MissingExtraError
from sightcull.formats.gltf.meshopt import is_installed

Indices = NDArray[np.uint32]

_LOCK_BORDER, _SPARSE, _PRUNE = 1, 2, 8
_ARRAY, _SIZE = c_void_p, c_size_t
_ARGUMENTS: dict[str, tuple[Any, ...]] = {
    "generateVertexRemap": (_ARRAY, _ARRAY, _SIZE, _ARRAY, _SIZE, _SIZE),
    "optimizeVertexCache": (_ARRAY, _ARRAY, _SIZE, _SIZE),
    "optimizeVertexFetchRemap": (_ARRAY, _ARRAY, _SIZE, _SIZE),
    "simplifyPoints": (_ARRAY, _ARRAY, _SIZE, _SIZE, _ARRAY, _SIZE, c_float, _SIZE),
    "spatialSortRemap": (_ARRAY, _ARRAY, _SIZE, _SIZE),
    "simplifyWithAttributes": (
        *(_ARRAY, _ARRAY, _SIZE),  # the result, and the indices
        *(_ARRAY, _SIZE, _SIZE),  # positions
        *(_ARRAY, _SIZE, _ARRAY, _SIZE),  # attributes and their weights
        *(_ARRAY, _SIZE, c_float, c_uint, _ARRAY),  # locks, targets, options, and the error reached
    ),
}


def require() -> None:
    if not is_installed():
        raise MissingExtraError("baking needs the extra `meshopt`: pip install 'sightcull[meshopt]'")


@cache
def _function(name: str) -> Any:
    """A pointer of our own, so that the binding's declarations stay as they are."""
    require()
    from meshoptimizer._loader import lib

    return ctypes.CFUNCTYPE(c_size_t, *_ARGUMENTS[name])((f"meshopt_{name}", lib))


def _call(name: str, *arguments: Any) -> int:
    assert all(each.flags.c_contiguous for each in arguments if isinstance(each, np.ndarray))
    addresses = (each.ctypes.data if isinstance(each, np.ndarray) else each for each in arguments)
    return int(_function(name)(*addresses))


def _floats(values: NDArray[Any]) -> NDArray[np.float32]:
    return np.ascontiguousarray(values, np.float32)


def first_equal(rows: NDArray[Any]) -> Indices:
    """For each row, the first that is equal to it."""
    rows = _floats(rows + np.float32(0))  # which turns -0.0 into 0.0, since bits are compared
    count = len(rows)
    groups = np.empty(count, np.uint32)
    firsts = np.full(_call("generateVertexRemap", groups, None, count, rows, count, rows[0].nbytes), count)
    np.minimum.at(firsts, groups, np.arange(count))
    return firsts[groups].astype(np.uint32)


def simplify(
    triangles: Indices,
    positions: NDArray[Any],
    attributes: NDArray[Any],
    *,
    count: int,
    error: float,
    lock_borders: bool,
    prune: bool,
) -> Indices:
    """Down to `count`, unless that takes over `error`, a share of the longest side.

    `attributes` are weighted already. Vertices that share a position are a seam, which is never opened.
    """
    triangles, attributes = np.ascontiguousarray(triangles, np.uint32), _floats(attributes)
    result, width = np.empty_like(triangles), attributes.shape[1]
    # Unless it is told that some are unused, vertices that were welded away would count as seams.
    options = _SPARSE | _LOCK_BORDER * lock_borders | _PRUNE * prune
    left = _call(
        "simplifyWithAttributes",
        *(result, triangles, triangles.size),
        *(_floats(positions), len(positions), 12),
        *(attributes, 4 * width, np.ones(width, np.float32), width),
        *(None, 3 * min(count, len(triangles)), error, options, None),
    )
    return result[: left // 3].copy()


def thin_out(positions: NDArray[Any], count: int) -> Indices:
    """The numbers of at most `count` points that are spread over all of them."""
    result = np.empty(count, np.uint32)
    return result[
        : _call("simplifyPoints", result, _floats(positions), len(positions), 12, None, 0, 0, count)
    ]


def in_cache_order(triangles: Indices, vertex_count: int) -> Indices:
    triangles = np.ascontiguousarray(triangles, np.uint32)
    result = np.empty_like(triangles)
    _call("optimizeVertexCache", result, triangles, triangles.size, vertex_count)
    return result


def in_fetch_order(elements: Indices, vertex_count: int) -> tuple[Indices, NDArray[np.intp]]:
    """The elements with vertices numbered by first use, and the old number of each that is used."""
    places = np.empty(vertex_count, np.uint32)
    padded = np.resize(
        elements.astype(np.uint32), elements.size + -elements.size % 3
    )  # it asks for triangles
    count = _call("optimizeVertexFetchRemap", places, padded, padded.size, vertex_count)
    return places[elements], np.argsort(places)[:count]


def spatial_order(points: NDArray[Any]) -> NDArray[np.intp]:
    """Along a Morton curve."""
    places = np.empty(len(points), np.uint32)
    _call("spatialSortRemap", places, _floats(points), len(points), 12)
    return np.argsort(places)
