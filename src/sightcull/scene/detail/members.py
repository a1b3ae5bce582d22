"""The nodes that have levels, and the looks that they are drawn with."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import rungs
from sightcull._kernels.arrays import with_room
from sightcull._kernels.node_layout import NONE, ROW_MASK
from sightcull._store.table import Table
from sightcull.assets.levels import Ladder
from sightcull.lod.streamer import Streamer
from sightcull.scene.looks import Streamed, look_at

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree


class _Ladders(Table[Ladder]):
    def __init__(self, streamer: Streamer) -> None:
        super().__init__()
        self._streamer = streamer

    def _added(self, number: int, item: Ladder) -> None:
        self._streamer.add(number, item)

    def _removing(self, number: int) -> None:
        self._streamer.remove(number)


class Members:
    """Callers hold the tree's lock, and `refresh` before they read the arrays."""

    def __init__(self, tree: "Tree", streamer: Streamer) -> None:
        self._tree, self._streamer, self._table = tree, streamer, _Ladders(streamer)
        self.rows, self.ladders = np.zeros(0, np.int32), np.zeros(0, np.int32)  # the rows ascend
        self.sharpness = np.zeros(0)  # of each, in its best view
        self._ladder_of_look = np.zeros(1, np.int32)  # 1 more than the number, and 0 for a plain look
        self._rung_of_look = np.zeros(0, np.int32)
        self._is_member = np.zeros(1, np.bool_)  # by row; the last is always False
        self._looks_of: dict[int, set[int]] = {}  # by ladder
        self._newcomers: list[NDArray[Any]] = []
        self._removals = tree.removals

    def add_look(self, number: int, streamed: Streamed) -> None:
        self._ladder_of_look = with_room(self._ladder_of_look, number + 2)
        self._rung_of_look = with_room(self._rung_of_look, number + 1)
        ladder = self._table.acquire(streamed.ladder)
        self._ladder_of_look[number] = ladder + 1
        self._looks_of.setdefault(ladder, set()).add(number)
        self._date(number, streamed, ladder)

    def _date(self, look: int, streamed: Streamed, ladder: int) -> None:
        is_loaded = self._streamer.stocks[ladder].contents.get(streamed.rung) is streamed.content
        self._rung_of_look[look] = streamed.rung if is_loaded else NONE

    def remove_look(self, number: int) -> None:
        ladder, self._ladder_of_look[number] = int(self._ladder_of_look[number]) - 1, 0
        self._looks_of[ladder].remove(number)
        self._table.release(ladder)

    def ladders_at(self, rows: NDArray[Any]) -> NDArray[np.int32]:
        """NONE for a node that has no levels. The table's last entry is always 0."""
        looks = self._tree.authored["look"][rows].view(np.uint32).astype(np.int64)
        return np.asarray(self._ladder_of_look.take(looks, mode="clip") - 1)

    def among(self, rows: NDArray[np.int32]) -> NDArray[np.int32]:
        """Those that are members. It is quicker than `ladders_at`, but knows no newcomer."""
        return rows[self._is_member.take(rows, mode="clip")]

    def note_new(self, rows: NDArray[Any]) -> None:
        self._note(rows[self.ladders_at(rows) != NONE])

    def note_look(self, row: int, old: int, new: int) -> None:
        table = self._ladder_of_look
        if any(0 <= look < len(table) and table[look] for look in (old, new)):
            self._note(np.array([row]))

    def _note(self, rows: NDArray[Any]) -> None:
        if len(rows):
            self._newcomers.append(rows)
        if len(self._newcomers) > 4096:  # a program may edit for long without a cull
            self._newcomers = [np.unique(np.concatenate(self._newcomers))]

    def refresh(self) -> bool:
        """Returns whether the members may have changed."""
        tree, old = self._tree, self.rows
        if not self._newcomers and self._removals == tree.removals:
            return False
        has_newcomers, self._removals = bool(self._newcomers), tree.removals
        rows = np.unique(np.concatenate([old, *self._newcomers])).astype(np.int32) if has_newcomers else old
        ladders, self._newcomers = self.ladders_at(rows), []
        kept = (ladders != NONE) & (tree.authored["kind"][rows] != 0)
        if not has_newcomers and kept.all():
            return False
        self.rows, self.ladders, self.sharpness = rows[kept], ladders[kept], np.zeros(int(kept.sum()))
        self._is_member = np.zeros(len(tree.resolved) + 1, np.bool_)
        self._is_member[self.rows] = True
        self._streamer.share(np.bincount(self.ladders, minlength=len(self._streamer.costs)) > 1)
        return True

    def show(self) -> bool:
        """Give each node the look of the level that it should draw, and say if any has changed."""
        tree, streamer = self._tree, self._streamer
        for ladder in streamer.changed:
            for look in self._looks_of[ladder]:
                self._date(look, tree.looks.items[look].streamed, ladder)
        streamer.changed.clear()
        places, changes = self._changes()
        order = changes.argsort()
        distinct, starts = np.unique(changes[order], return_index=True)
        groups = np.split(self.rows[places[order]], starts[1:])
        for change, rows in zip(distinct.tolist(), groups, strict=False):
            old, rung = change >> 32, change & ROW_MASK
            ladder, _, _, material = tree.looks.items[old].streamed
            content = streamer.stocks[int(self._ladder_of_look[old]) - 1].contents[rung]
            new = tree.looks.acquire(look_at(Streamed(ladder, rung, content, material)), len(rows))
            tree.authored["look"][rows] = new
            tree.looks.release(old, len(rows))
            tree.note_edits(rows.astype(np.int64))
        return len(places) > 0

    def has_changes(self) -> bool:
        return len(self._changes()[0]) > 0

    def _changes(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        streamer, nodes = self._streamer, (self._tree.authored, self.rows, self.ladders, self.sharpness)
        places, changes = np.empty(len(self.rows), np.int32), np.empty(len(self.rows), np.int64)
        levels = streamer.drawable, streamer.errors, streamer.tolerance, self._rung_of_look
        count = rungs.find_changes(*nodes, *levels, places, changes)
        return places[:count], changes[:count]
