"""Keeping a mirror in step with a pygfx scene.

pygfx tells a tracker of changes to what is in an object's, geometry's or material's store. Of the rest it
tells nobody, so those few attributes are compared with the last frame's, in loops that run in C.
"""

from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np
import pygfx as gfx

from sightcull.adapters._peer import mirror as rows
from sightcull.adapters._peer.mirror import TOP, Mirror, differing
from sightcull.adapters._pygfx import looks

PLAIN = rows.FIRST_FREE_TRAIT  # a mesh whose box is known
CASTS, PICKED, UNCOUNTED, GROUP, WEIGHTED = (PLAIN << bit for bit in range(1, 6))

_NOTHING = SimpleNamespace(last_modified=0, _material=None, _cast_shadow=False, _rev=0, _children=[])


class _Column:
    """One attribute of an object for each row, and its value when it was last looked at."""

    def __init__(self, name: str) -> None:
        self._read = attrgetter(name)
        self._owners: list[Any] = []
        self._values: list[Any] = []

    def watch(self, row: int, owner: Any) -> None:
        if (missing := row + 1 - len(self._owners)) > 0:
            self._owners += [_NOTHING] * missing
            self._values += [self._read(_NOTHING)] * missing
        self._owners[row], self._values[row] = owner, self._read(owner)

    def changed(self) -> list[int]:
        before, self._values = self._values, list(map(self._read, self._owners))
        return differing(self._values, before)


class Follower:
    def __init__(self, scene: Any, choice: Callable[[int], bool | None]) -> None:
        self.mirror = Mirror(np.array, choice)
        self._scene, self._root_stamp = scene, -1
        self._transforms = _Column("last_modified")
        self._materials, self._casting, self._positions = map(_Column, ("_material", "_cast_shadow", "_rev"))
        self._live_children: list[list[Any]] = []
        self._children: list[list[Any]] = []
        self._stores: dict[int, list[Any]] = {}  # by row
        self._readers: defaultdict[int, set[int]] = defaultdict(set)  # the rows that depend on each store
        self._stale_stores: set[int] = set()
        self._stale_rows: set[int] = set()
        self._unnumbered: list[int] = []
        self._add(self.mirror.adopt(TOP, [id(scene)], [scene])[0])

    def _track_set(self, name: tuple[int, str], old: object, new: object) -> None:
        """A store calls this of each of its trackers, which it holds weakly."""
        self._stale_stores.add(name[0])

    def read_again(self, key: int) -> None:
        self._stale_rows.update(self.mirror.rows_of(key))

    def follow(self) -> None:
        mirror = self.mirror
        for row in differing(self._live_children, self._children):
            if mirror.nodes[row] is not None:
                self._add(self._adopt(row))
        stale, stores, self._stale_rows, self._stale_stores = (
            self._stale_rows,
            self._stale_stores,
            set(),
            set(),
        )
        stale.update(self._materials.changed(), self._casting.changed(), self._positions.changed())
        stale.update(*(self._readers.get(store, ()) for store in stores))
        for row in stale:
            if mirror.nodes[row] is not None:
                self._describe(row)
        for row in self._transforms.changed():
            mirror.move(row, mirror.nodes[row].local.matrix)
        # The scene may be a part of a larger one.
        root, world = mirror.children[TOP][0], self._scene.world
        if world.last_modified != self._root_stamp:
            self._root_stamp = world.last_modified
            mirror.move(root, world.matrix)
        mirror.commit()

    def number(self, count: int) -> int:
        """Give objects the ids that the renderer would have, since dithering is seeded by them."""
        if self._unnumbered:
            waiting = np.unique(np.array(self._unnumbered, np.int32))
            shown = self.mirror.is_shown(waiting)
            for row in self.mirror.in_tree_order(waiting[shown]).tolist():
                count += self.mirror.nodes[row]._assign_renderer_id(count + 1)
            self._unnumbered = waiting[~shown & (self.mirror.mask[waiting] != 0)].tolist()
        return count

    def _adopt(self, row: int) -> list[int]:
        children = self._children[row] = self._live_children[row].copy()
        new, gone = self.mirror.adopt(row, list(map(id, children)), children)
        for each in gone:
            self._live_children[each] = self._children[each] = _NOTHING._children
            for column in (self._transforms, self._materials, self._casting, self._positions):
                column.watch(each, _NOTHING)
            self._depend(each, [])
        return new

    def _add(self, waiting: list[int]) -> None:
        while waiting:
            row = waiting.pop()
            node = self.mirror.nodes[row]
            for table in (self._live_children, self._children):
                table += [_NOTHING._children] * (row + 1 - len(table))
            self._live_children[row] = node._children
            self._transforms.watch(row, node.local)
            self.mirror.move(row, node.local.matrix)
            self._describe(row)
            if not node._renderer_id:
                self._unnumbered.append(row)
            if node._children:
                waiting += self._adopt(row)

    def _describe(self, row: int) -> None:
        node = self.mirror.nodes[row]
        material, geometry = node.material, node.geometry
        box, traits, positions = None, 0, _NOTHING
        if looks.updates_itself(node.__class__):
            traits = rows.DRAWN | rows.SEALED
        elif material is not None and looks.is_plain_mesh(node):
            positions = geometry.positions
            box = looks.box_of(positions)
        if box is not None:
            traits = rows.DRAWN | PLAIN | CASTS * node.cast_shadow | PICKED * material.pick_write
            traits |= rows.HIDEABLE * looks.is_hideable(material) | rows.SOLID * looks.may_be_solid(material)
        elif isinstance(node, gfx.Light):
            traits |= rows.DRAWN | UNCOUNTED
        elif material is not None or (node.cast_shadow and geometry is not None):
            traits |= rows.DRAWN
        traits |= GROUP * isinstance(node, gfx.Group)
        traits |= WEIGHTED * (material is not None and material.alpha_method == "weighted")
        self.mirror.describe(row, id(node), box or rows.ENDLESS, traits, 0 if node.visible else rows.SHOWN)
        self._materials.watch(row, node)
        self._casting.watch(row, _NOTHING if isinstance(node, gfx.Light) else node)
        self._positions.watch(row, positions)
        stores = [node._store, geometry, None if material is None else material._store]
        self._depend(row, [store for store in stores if store is not None])

    def _depend(self, row: int, stores: list[Any]) -> None:
        for store in self._stores.pop(row, ()):
            readers = self._readers[store["_trackable_id"]]
            readers.discard(row)
            if not readers:
                del self._readers[store["_trackable_id"]]
                store["_trackable_trackers"].discard(self)
        for store in stores:
            if not (readers := self._readers[store["_trackable_id"]]):
                store["_trackable_trackers"].add(self)
            readers.add(row)
        if stores:
            self._stores[row] = stores
