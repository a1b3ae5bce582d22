"""A map's own precomputed visibility, its PVS. Culling never uses it; it is what culling is measured by."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.errors import FormatError
from sightcull.formats.access import Access
from sightcull.formats.bsp.locating import find_map
from sightcull.formats.bsp.lumps import Lumps, check_numbers
from sightcull.formats.bsp.tree import WorldTree, world_tree


def read_visibility(path: Path) -> "Visibility | None":
    """None if the map was compiled without it."""
    content, _, game = find_map(path, Access())
    with np.errstate(all="ignore"):
        lumps = Lumps(content)
        tree = world_tree(lumps, game.allowance)
    return Visibility(lumps, tree) if tree and len(lumps["visibility"]) else None


class Visibility:
    """Leaves are grouped in clusters, and each cluster has a row of bits for those that it may see."""

    def __init__(self, lumps: Lumps, tree: WorldTree) -> None:
        self._planes, self._children, _ = tree.partition
        self._data, self._game = lumps["visibility"], lumps.version.game
        leaves = lumps["leaves"][tree.leaves]
        if self._game == 1:  # each leaf but the solid one is a cluster
            self._count = int(lumps["models"]["seen_leaves"][0])
            check_numbers(np.array([self._count]), len(lumps["leaves"]), "the world", "leaves")
            self._clusters = np.where(tree.leaves <= self._count, tree.leaves - 1, -1)
            self._offsets = leaves["visibility"].astype(np.int64)
            return
        words = self._data[: len(self._data) // 4 * 4].view("<i4").astype(np.int64)
        if len(words) < 2 or not 0 <= words[0] <= len(self._data):
            raise FormatError("the lump of visibility has a damaged header")
        self._count, self._clusters = int(words[0]), leaves["cluster"].astype(np.int64)
        offsets = words[1::2][: self._count] if self._game == 2 else 8 + words[1] * np.arange(self._count)
        known = self._clusters >= 0
        check_numbers(self._clusters[known], len(offsets), "a leaf", "clusters")
        self._offsets = np.full(len(leaves), -1)
        self._offsets[known] = offsets[self._clusters[known]]

    def sees(self, eye: ArrayLike, boxes: ArrayLike) -> NDArray[np.bool_]:
        """Which of the (N, 2, 3) boxes touch a leaf that may be seen from `eye`, in any direction.

        Both are in metres, in the space of the map's root. As in the games, from inside a wall all are.
        """
        point, corners = np.asarray(eye, np.float64), np.asarray(boxes, np.float64)
        node = 0
        while node >= 0:
            node = self._children[node, int(self._planes[node] @ (*point, 1) < 0)]
        if self._clusters[~node] < 0 or self._offsets[~node] < 0:
            return np.ones(len(corners), bool)
        bits = np.unpackbits(self._row(int(self._offsets[~node])), bitorder="little")
        return self._touching(corners, np.isin(self._clusters, np.flatnonzero(bits)))

    def _row(self, offset: int) -> NDArray[np.uint8]:
        size = (self._count + 7) // 8
        if self._game == 3:
            return self._data[offset : offset + size]
        row, packed = bytearray(), iter(self._data[offset : offset + 2 * size].tobytes())
        for byte in packed:  # a zero is followed by how many of them there are
            row += bytes([byte]) if byte else bytes(next(packed, 0))
        return np.frombuffer(row, np.uint8)[:size]

    def _touching(self, corners: NDArray[np.float64], is_seen: NDArray[np.bool_]) -> NDArray[np.bool_]:
        centres, halves = corners.mean(axis=1), (corners[:, 1] - corners[:, 0]) / 2
        found = np.zeros(len(corners), bool)
        boxes, nodes = np.arange(len(corners)), np.zeros(len(corners), np.int32)
        while len(boxes):
            planes = self._planes[nodes]
            heights = (planes[:, :3] * centres[boxes]).sum(axis=1) + planes[:, 3]
            reaches = (np.abs(planes[:, :3]) * halves[boxes]).sum(axis=1)
            pairs, sides = np.nonzero(np.column_stack([heights + reaches >= 0, heights - reaches < 0]))
            boxes, nodes = boxes[pairs], self._children[nodes[pairs], sides]
            found[boxes[nodes < 0][is_seen[~nodes[nodes < 0]]]] = True
            goes_on = (nodes >= 0) & ~found[boxes]
            boxes, nodes = boxes[goes_on], nodes[goes_on]
        return found
