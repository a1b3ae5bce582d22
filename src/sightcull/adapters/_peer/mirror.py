"""A copy of another library's tree in columns, with an index of the world boxes of what it draws."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress, count, repeat
from operator import ne, not_
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import compiler
from sightcull._kernels.box_layout import LARGEST
from sightcull.cull import box_tree

Rows: TypeAlias = NDArray[np.int32]
Box: TypeAlias = tuple[float, ...]  # min and max corners

TOP = 0  # the row above the library's own root
ENDLESS: Box = (-np.inf,) * 3 + (np.inf,) * 3

# A node's own traits.
DRAWN = 1  # it is in the index while it is shown
HIDEABLE = 2  # behind an occluder it changes no pixel
SOLID = 4  # it may be an occluder
SEALED = 8  # the library draws it and its descendants as one, in a way that is not understood
UNMASKED = 16  # it is in the index even while it is not shown
FIRST_FREE_TRAIT = 32

# A row's mask is its parent's, with some bits cleared and some set. The low 32 are Panda3D's draw mask.
LAYERS, SHOWN = (1 << 31) - 1, 1 << 31
UNSEALED, FORCED, BANNED = 1 << 32, 1 << 33, 1 << 34

_COLUMNS: dict[str, Any] = {
    "key": np.int64,
    "parent": np.int32,
    "place": np.int32,
    "depth": np.int32,
    "traits": np.int32,
    "cleared": np.int64,
    "raised": np.int64,
    "mask": np.int64,
    "stamp": np.int64,
    "local": (np.float64, (4, 4)),
    "world": (np.float64, (4, 4)),
    "box": (np.float64, (2, 3)),
}
_NO_BOX = (1.0, 0.0, 0.0, 0.0, 0.0, 0.0)
_ROUNDING = 2.0**-19  # 32 steps of float32, in which the library may compose its matrices


def differing(now: list[Any], before: list[Any]) -> list[int]:
    """The places at which two lists differ, found with no Python for each item."""
    return [] if now == before else list(compress(count(), map(ne, now, before)))


class Mirror:
    """Edits are collected, and `commit` carries them down the tree and into the index."""

    key: NDArray[np.int64]  # the node's identity
    parent: Rows
    place: NDArray[np.int32]  # among its siblings
    depth: NDArray[np.int32]
    traits: NDArray[np.int32]
    cleared: NDArray[np.int64]
    raised: NDArray[np.int64]
    mask: NDArray[np.int64]
    stamp: NDArray[np.int64]  # for the owner's use
    local: NDArray[np.float64]
    world: NDArray[np.float64]
    box: NDArray[np.float64]  # in the node's own space

    def __init__(
        self, as_matrices: Callable[[Sequence[Any]], NDArray[Any]], choice: Callable[[int], bool | None]
    ) -> None:
        """`as_matrices` converts the library's transforms, and `choice` is the user's say on occluders."""
        compiler.load(*box_tree.KERNELS)
        self._as_matrices, self._choice = as_matrices, choice
        for name, kind in _COLUMNS.items():
            setattr(self, name, np.zeros(1, kind))
        self.world[TOP], self.place[TOP], self.mask[TOP] = np.eye(4), -1, LAYERS | SHOWN | UNSEALED
        self.nodes: list[Any] = [None]
        self.children: dict[int, list[int]] = {}
        self.index = box_tree.BoxTree()
        self.layers = LAYERS
        self._free: list[int] = []
        self._dropped: list[int] = []
        self._described: dict[int, tuple[Any, ...]] = {}
        self._moved: dict[int, Any] = {}

    def adopt(self, row: int, keys: list[int], nodes: Sequence[Any]) -> tuple[list[int], list[int]]:
        """Give a row its present children. Returns the new rows, and all that went, descendants too."""
        before = self.children.pop(row, [])
        known = dict(zip(self.key[before].tolist(), before, strict=True))
        rows = list(map(known.pop, keys, repeat(TOP)))
        gone = self._with_descendants(known.values())
        for each in gone:
            self.nodes[each] = None
            for table in (self.children, self._described, self._moved):
                table.pop(each, None)
        self._dropped += gone
        new = []
        for place in compress(count(), map(not_, rows.copy())):
            rows[place] = taken = self._take()
            self.nodes[taken] = nodes[place]
            new.append(taken)
        if rows:
            self.children[row] = rows
            at = np.array(rows)
            self.key[at], self.parent[at], self.depth[at] = keys, row, self.depth[row] + 1
            self.place[at] = np.arange(len(rows))
        return new, gone

    def _take(self) -> int:
        if self._free:
            return self._free.pop()
        self.nodes.append(None)
        if len(self.nodes) > len(self.key):
            for name in _COLUMNS:
                column = getattr(self, name)
                longer = np.zeros((len(column) * 3 // 2 + 64, *column.shape[1:]), column.dtype)
                longer[: len(column)] = column
                setattr(self, name, longer)
        return len(self.nodes) - 1

    def describe(self, row: int, key: int, box: Box, traits: int, cleared: int = 0, raised: int = 0) -> None:
        """Say what a row is. A new one must be given a transform too."""
        if (choice := self._choice(key)) is not None:
            cleared, raised = cleared | FORCED | BANNED, raised | (FORCED if choice else BANNED)
        self._described[row] = box, traits, cleared | UNSEALED * bool(traits & SEALED), raised

    def move(self, row: int, transform: Any) -> None:
        self._moved[row] = transform

    def rows_of(self, key: int) -> list[int]:
        return [row for row in np.flatnonzero(self.key == key).tolist() if self.nodes[row] is not None]

    def commit(self, layers: int = LAYERS) -> None:
        self.index.reserve(len(self.key))
        if self._dropped:
            gone = np.array(self._dropped, np.int32)
            self.traits[gone] = self.mask[gone] = 0
            self.local[gone] = np.nan  # so that whatever takes the row counts as moved
            self.index.put(gone, np.tile(_NO_BOX, (len(gone), 1)))
            self._free += self._dropped
            self._dropped = []
        edited, spreading = [*self._described], []
        if self._described:
            rows = np.array(edited)
            boxes, self.traits[rows], cleared, raised = zip(*self._described.values(), strict=True)
            spreading += rows[(self.cleared[rows] != cleared) | (self.raised[rows] != raised)].tolist()
            self.box[rows] = np.array(boxes).reshape(-1, 2, 3)
            self.cleared[rows], self.raised[rows] = cleared, raised
        if self._moved:
            rows, matrices = np.array([*self._moved]), self._as_matrices([*self._moved.values()])
            spreading += rows[(self.local[rows] != matrices).any(axis=(1, 2))].tolist()
            self.local[rows] = matrices
        if layers != self.layers:
            self.layers, spreading = layers, self.children.get(TOP, [])
        self._described, self._moved = {}, {}
        if edited or spreading:
            self._resolve(np.unique(np.array(edited + self._with_descendants(spreading), np.int32)))

    def _with_descendants(self, rows: Iterable[int]) -> list[int]:
        """Each is visited once, however many of its ancestors are given."""
        found = level = set(rows)
        while level:
            level = set(chain.from_iterable(map(self.children.get, level, repeat(())))) - found
            found = found | level
        return [*found]

    def _resolve(self, rows: Rows) -> None:
        rows = rows[self.depth[rows].argsort(kind="stable")]
        with np.errstate(all="ignore"):
            for level in np.split(rows, np.flatnonzero(np.diff(self.depth[rows])) + 1):
                above = self.parent[level]
                self.world[level] = self.world[above] @ self.local[level]
                self.mask[level] = self.mask[above] & ~self.cleared[level] | self.raised[level]
            boxes = _world_boxes(self.world[rows], self.box[rows])
        traits = self.traits[rows]
        listed = (traits & DRAWN != 0) & (self.mask[self.parent[rows]] & UNSEALED != 0)
        boxes[~(listed & (self.is_shown(rows) | (traits & UNMASKED != 0)))] = _NO_BOX
        self.index.put(rows, boxes)

    def is_shown(self, rows: Rows) -> NDArray[np.bool_]:
        masks = self.mask[rows]
        shown: NDArray[np.bool_] = (masks & SHOWN != 0) & (masks & self.layers != 0)
        return shown

    def lineage(self, rows: Rows) -> Rows:
        """A column for each row, with its ancestor at each depth, then itself, and then `TOP`."""
        table = np.zeros((self.depth[rows].max(initial=0) + 1, len(rows)), np.int32)
        columns = np.arange(len(rows))
        for _ in range(len(table) - 1):
            table[self.depth[rows], columns] = rows
            rows = self.parent[rows]
        return table

    def in_tree_order(self, rows: Rows) -> Rows:
        return rows[np.lexsort(self.place[self.lineage(rows)][::-1])]

    def query(self, planes: NDArray[np.float64], *, hierarchy: bool) -> Rows:
        return self.index.query(planes, hierarchy=hierarchy)[0].copy()


def _world_boxes(matrices: NDArray[np.float64], boxes: NDArray[np.float64]) -> NDArray[np.float64]:
    """(N, 6). What is not finite, or not affine, has the whole of space."""
    axes, origins = matrices[:, :3, :3], matrices[:, :3, 3]
    middles, halves = (boxes[:, 1] + boxes[:, 0]) / 2, (boxes[:, 1] - boxes[:, 0]) / 2
    centres = np.einsum("nij,nj->ni", axes, middles) + origins
    reaches = np.einsum("nij,nj->ni", np.abs(axes), halves + _ROUNDING * (halves + np.abs(middles)))
    reaches += _ROUNDING * np.abs(origins).sum(axis=1, keepdims=True)
    found = np.hstack([centres - reaches, centres + reaches])
    sound = (np.abs(found) < LARGEST).all(axis=1) & (matrices[:, 3] == (0, 0, 0, 1)).all(axis=1)
    found[~sound] = (-LARGEST,) * 3 + (LARGEST,) * 3
    return found
