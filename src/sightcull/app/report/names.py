"""What the objects of each name add to a frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import DRAWABLE, NONE, ROW_MASK
from sightcull.formats.wording import one_line, shortened
from sightcull.scene.frame import Frame
from sightcull.scene.tree import Tree

_MOST_NAMES = 12
_COLUMNS = "drawn", "occluded", "triangles"


class NameTally:
    """It sums by row, and reads the names once, at the end."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._frames = tree, 0
        self._sums = {column: np.zeros(0, np.int64) for column in _COLUMNS}

    def add(self, frame: Frame) -> None:
        self._frames += 1
        self._add("drawn", frame._ids, 1)
        if frame._occlusion is not None:
            self._add("occluded", frame._occlusion.ids, 1)
        if (solid := frame._solid) is not None and solid.batches:
            counts = [(each.mesh.triangle_count, each.stop - each.start) for each in solid.batches]
            self._add("triangles", solid.ids, np.repeat(*np.transpose(counts)))
        if frame._flat is not None:
            haul = frame._flat.haul
            is_four_sided = (haul.pieces["corners"][:, 2] != haul.pieces["corners"][:, 3]).any(axis=1)
            before = np.r_[0, (1 + is_four_sided).cumsum()]
            self._add("triangles", haul.ids, np.diff(before[haul.starts[: len(haul.ids)]], append=before[-1]))

    def _add(self, column: str, ids: NDArray[np.int64], amounts: NDArray[np.int64] | int) -> None:
        np.add.at(self._grown(column), ids & ROW_MASK, amounts)

    def _grown(self, column: str) -> NDArray[np.int64]:
        if missing := self._tree.counts["rows_used"] - len(self._sums[column]):
            self._sums[column] = np.pad(self._sums[column], (0, missing))
        return self._sums[column]

    def heaviest(self) -> list[dict[str, Any]]:
        """Those with the most triangles drawn, each with its objects and its means over the frames."""
        tree = self._tree
        rows = np.flatnonzero(tree.authored["kind"][: tree.counts["rows_used"]] & DRAWABLE)
        # Nodes that were added in bulk share a template, whose name is read once.
        templates = tree.authored["template"][rows]
        kinds = np.where(templates == NONE, -1 - rows, templates)
        _, firsts, kind_of = np.unique(kinds, return_index=True, return_inverse=True)
        numbers: dict[str, int] = {}
        named = [numbers.setdefault(tree.name_at(row), len(numbers)) for row in rows[firsts].tolist()]
        groups, names = np.array(named, np.int64)[kind_of], list(numbers)
        means = {each: np.bincount(groups, self._grown(each)[rows]) / self._frames for each in _COLUMNS}
        table = {"objects": np.bincount(groups), **means}
        return [
            {"name": one_line(shortened(names[group]))} | {key: table[key][group].item() for key in table}
            for group in (-means["triangles"]).argsort(kind="stable")[:_MOST_NAMES].tolist()
        ]
