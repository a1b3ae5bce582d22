"""The home of a scene's nodes: the store, the Python objects that go with it, and the spatial index."""

import threading
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._interrupts import shielded
from sightcull._kernels.node_layout import (
    AUTHORED,
    DRAWABLE,
    FLAT,
    LIGHT,
    NONE,
    OCCLUDES,
    PROCESSING,
    ROOT,
    ROW_MASK,
    ROWS_USED,
    SPATIAL,
    SPRITE,
)
from sightcull._store import fields
from sightcull._store.sharing import Run
from sightcull._store.store import Store
from sightcull._store.table import Table
from sightcull.cull.box_tree import BoxTree
from sightcull.errors import BadValueError
from sightcull.scene.animation.rigging import Rigging, hand_to_drafts, rigging_of_drafts
from sightcull.scene.animation.rigs import Rigs
from sightcull.scene.blueprint import Blueprint, Template
from sightcull.scene.detail.members import Members
from sightcull.scene.detail.stage import Detail
from sightcull.scene.draft import Draft
from sightcull.scene.flat.flatland import Flatland
from sightcull.scene.flat.looks import FlatLook
from sightcull.scene.flat.skin import Skin
from sightcull.scene.guarded import Guarded
from sightcull.scene.home import Wanted, assign, bury, label, read_state
from sightcull.scene.lighting.choosing import Lights
from sightcull.scene.looks import AnyLook, Look, Looks, is_deformed, portable
from sightcull.scene.occlusion.stage import Occlusion
from sightcull.scene.stepping import membership
from sightcull.scene.stepping.guard import Guard
from sightcull.scene.stepping.hooks import Hooks, raise_first
from sightcull.scene.stepping.mail import Mail
from sightcull.scene.stepping.pool import Pool
from sightcull.scene.stepping.roster import Roster
from sightcull.scene.stepping.spans import Span
from sightcull.scene.stepping.staging import Staging
from sightcull.scene.stepping.zones import Zones

if TYPE_CHECKING:
    from sightcull.scene.node import Node
    from sightcull.scene.scene import Scene


class Tree(Guarded):
    """Kernels release the GIL and share scratch arrays, so whoever calls one holds `lock`."""

    scene: "Scene"
    root: "Node"

    def __init__(self, threads: int) -> None:
        self.pool = Pool(threads)
        self.spans: list[Span] | None = None
        self.lock = threading.RLock()
        self.guard = Guard(self)
        self.closed = False
        self.removals = 0  # while this stands still, ids that were valid are valid
        self.clock = 0.0
        self._start_empty()

    def _start_empty(self) -> None:
        Store.__init__(self)
        self.index = BoxTree()
        self.looks = Looks(self._streaming)
        self.detail: Detail | None = None  # until the first model with levels comes
        self.flat: Flatland | None = None
        self.rigs: Rigs | None = None
        self._templates: Table[Template] = Table()
        self._nodes: dict[int, Node] = {}  # by row, for the nodes that have an object
        self.lights: dict[int, Node] = {}
        self.lighting: Lights | None = None  # until the first light comes
        self.occlusion: Occlusion | None = None  # until the first light or 3D drawable comes
        self.behaving: set[int] = set()  # the rows that have the PROCESSING bit
        self.zones, self.roster, self.hooks = Zones(self), Roster(self), Hooks(self)
        self.staging, self.mail = Staging(self), Mail(self)

    def follow_growth(self) -> None:
        self.zones.follow_records()

    def sharer(self) -> Run | None:
        return self.pool.run if self.pool.threads > 1 and not self.guard.parallel else None

    def flatland(self) -> Flatland:
        """The first call loads the 2D kernels, which a scene of 3D alone never waits for."""
        if self.flat is None:
            self.flat = Flatland(self)
        return self.flat

    def _rigs(self) -> Rigs:
        """Likewise for the kernels of animation."""
        if self.rigs is None:
            self.rigs = Rigs(self)
        return self.rigs

    def _streaming(self) -> Members:
        """And for those of levels of detail."""
        if self.detail is None:
            self.detail = Detail(self)
        return self.detail.members

    def rigging_of(self, rows: list[int]) -> Rigging | None:
        with self.lock:
            return None if self.rigs is None else self.rigs.rigging_of(rows)

    def _prepare(self, records: NDArray[np.void], kinds: int, rigging: Rigging | None) -> None:
        """Get ready for new records that have these kind bits among them."""
        if rigging is not None:
            self._rigs()
        if kinds & FLAT:
            self.flatland()
        if kinds & SPATIAL and kinds & (DRAWABLE | LIGHT):
            self.occlusion = self.occlusion or Occlusion(self)
            if (records["flags"] & OCCLUDES).any():  # a flipped sprite too, which does no harm
                self.occlusion.chooser.some_are_forced = True
        if kinds & LIGHT and self.lighting is None:
            self.lighting = Lights(self)
        if kinds & SPRITE and self.clock:
            fields.carry_animations(records, self.clock)

    def note_light(self, row: int) -> None:
        assert self.lighting is not None
        self.lighting.edited.add(row)

    def node_at(self, row: int) -> "Node":
        node = self._nodes.get(row)
        if node is None:
            with self.lock:
                (number,) = fields.TEMPLATE.read(self.records, row)
                if number != NONE:  # else another thread was first
                    self._house(self._templates.items[number].make(), row)
                    fields.TEMPLATE.write(self.records, row, NONE)
                    self._templates.release(number)
                node = self._nodes[row]
        return node

    def name_at(self, row: int) -> str:
        """It makes no object."""
        (number,) = fields.TEMPLATE.read(self.records, row)
        name: str = self._nodes[row]._sc_name if number == NONE else self._templates.items[number].name
        return name

    def id_of(self, row: int) -> int:
        return int(self.resolved["generation"][row]) << 32 | row

    def _house(self, node: "Node", row: int) -> None:
        assign(node, "_sc_row", row)
        assign(node, "_sc_desk", self.zones.crew_at(row))
        assign(node, "_sc_home", self)
        self._nodes[row] = node
        (kind,) = fields.KIND.read(self.records, row)
        if kind & LIGHT:
            self.lights[row] = node
            self.note_light(row)
        if kind & PROCESSING:
            self.behaving.add(row)

    def _graft(
        self, records: NDArray[np.void], parents: NDArray[np.int32], parent: int, copies: int = 1
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The ids and the rows of the new nodes."""
        ids = self.add_rows(records, parents, parent, copies)
        rows = ids & ROW_MASK
        self.zones.numbers[rows] = self.zones.above(int(rows[0]), parent)
        self.note_streamed(rows)
        return ids, rows

    def adopt(self, top: Draft, parent: int) -> None:
        """Move a free subtree in, below `parent` or with none."""
        drafts, parents = top.subtree()
        kinds = 0
        for draft in drafts:
            check_ready(draft.node)
            kinds |= fields.KIND.read(draft.records, 0)[0]
        rigging = rigging_of_drafts(drafts)
        with self.lock:
            for draft in drafts:
                fields.LOOK.write(draft.records, 0, self.looks.acquire(draft.look) if draft.look else NONE)
            records = np.frombuffer(bytearray().join([draft.records for draft in drafts]), AUTHORED)
            self._prepare(records, kinds, rigging)
            ids, rows = self._graft(records, np.array(parents, np.int32), parent)
            top.detach(0)
            for draft, row in zip(drafts, rows.tolist(), strict=True):
                self._house(draft.node, row)
                if draft.bounds is not None:
                    self.set_custom_bounds(row, draft.bounds)
                if draft.mail:
                    draft.forward_mail()
                draft.children.clear()  # so that the drafts are freed at once, not by the cycle collector
            if rigging is not None:
                self._rigs().install(rigging, ids[None])
            if self.flat is not None:
                self.flat.welcome(draft.node for draft in drafts)
            membership.take_in(self, rows, parent, kinds)

    def plant(self, blueprint: Blueprint, parent: int, copies: int) -> NDArray[np.int64]:
        """Add copies of a subtree, and return a row of ids for each, its top first. Skins are left out."""
        if not copies:
            return np.zeros((0, len(blueprint.records)), np.int64)
        records = blueprint.records.copy()
        with self.lock:
            kinds = int(np.bitwise_or.reduce(records["kind"]))
            self._prepare(records, kinds, blueprint.rigging)
            self.reserve(len(records) * copies)
            tables: dict[str, tuple[Table[Any], list[Any]]] = {
                "look": (self.looks, blueprint.looks),
                "template": (self._templates, blueprint.templates),
            }
            for name, (table, items) in tables.items():
                users = np.bincount(records[name] + 1, minlength=len(items) + 1)[1:] * copies
                pairs = zip(items, users.tolist(), strict=True)
                numbers = [table.acquire(item, count) if count else NONE for item, count in pairs]
                records[name] = np.array([*numbers, NONE])[records[name]]
            ids, rows = self._graft(records, blueprint.parents, parent, copies)
            ids = ids.reshape(copies, -1)
            for place, bounds in blueprint.custom_bounds.items():
                self.set_custom_bounds(ids[:, place] & ROW_MASK, bounds)
            if blueprint.rigging is not None:
                self._rigs().install(blueprint.rigging, ids)
            for node_id in ids[:, records["kind"] & (LIGHT | PROCESSING) != 0].ravel().tolist():
                self.node_at(node_id & ROW_MASK)  # the engine itself needs these objects
            membership.take_in(self, rows, parent, kinds)
            return ids

    def copy_skins(self, blueprint: Blueprint, ids: NDArray[np.int64]) -> None:
        """Give planted copies their skins, once they are where they will rest."""
        for rows in (ids & ROW_MASK).tolist() if blueprint.skins else ():
            for place, (skin, bones) in blueprint.skins.items():
                self._copy_skin(skin, rows[place], [None if at is None else rows[at] for at in bones])

    def _copy_skin(self, skin: Skin, row: int, bone_rows: list[int | None]) -> None:
        pairs, look = zip(skin.bones, bone_rows, strict=True), self.look_of(row)
        bones = [bone if at is None else self.node_at(at) for bone, at in pairs]
        assert isinstance(look, FlatLook)
        # A bone outside the subtree takes its rest pose anew, or it would pull all copies to one place.
        binds = np.where([[at is None] for at in bone_rows], np.nan, skin.binds)
        copy = Skin(self.node_at(row), skin.outline, bones, skin.weights, binds)
        self.set_look(row, look._replace(content=copy))

    def export(self, top: int) -> Draft:
        """Turn a subtree into free nodes."""
        with self.lock:
            drafts: dict[int, Draft] = {}
            rows = self.subtree_rows(top).tolist()
            for row, node in [(row, self.node_at(row)) for row in rows]:
                draft = drafts[row] = Draft(node, self.authored[row].tobytes())
                draft.look, draft.bounds = portable(self.look_of(row)), self.custom_bounds(row)
                if node._sc_kind & SPRITE:
                    fields.carry_animations(np.frombuffer(draft.records, AUTHORED), -self.clock)
                if row != top:
                    drafts[int(self.links["parent"][row])].take(draft)
            if (rigging := self.rigging_of(rows)) is not None:
                hand_to_drafts(rigging, list(drafts.values()))
            self.remove_all(np.array([top], np.int64))
            if self.guard.on_main_thread():  # else the next barrier does it
                self.mail.forward()
            return drafts[top]

    def move(self, row: int, parent: int) -> bool:
        """False if that would close a cycle."""
        with self.lock:
            old_parent = int(self.links["parent"][row])
            if not self.reparent(row, parent):
                return False
            if self.rigs is not None:
                self.rigs.note_moved(row)
            membership.follow_move(self, row, old_parent)
            return True

    @shielded
    def detach(self, row: int) -> None:
        self.refuse_root(row, "detached")
        self.guard.admit_tree_change(row)
        node, errors = self.node_at(row), self.hooks.leave(np.array([row]))
        if node._sc_home is self:  # else a hook has dealt with it
            self.move(node._sc_row, NONE)
        raise_first(errors)

    def remove(self, row: int) -> None:
        self.refuse_root(row, "removed")
        self.remove_subtrees(np.array([self.id_of(row)], np.int64))

    @shielded
    def remove_subtrees(self, ids: NDArray[np.int64]) -> None:
        rows = ids & ROW_MASK
        self.guard.admit_tree_changes(rows)
        removals, errors = self.removals, self.hooks.leave(rows)
        if not self.closed:
            self.remove_all(ids if self.removals == removals else ids[self.are_alive(ids)])
        raise_first(errors)

    def refuse_root(self, row: int, fate: str) -> None:
        if row == ROOT:
            raise BadValueError(f"a scene's root cannot be {fate}")

    def remove_all(self, ids: NDArray[np.int64]) -> None:
        with self.lock:
            self.removals += 1
            rows = self.remove_rows(ids)
            if self.rigs is not None:
                self.rigs.note_removed(rows)
            templates = self.authored["template"][rows]
            self.looks.release_all(self.authored["look"][rows])
            self._templates.release_all(templates)
            # The objects are kept until the end, because a user's `__del__` may edit the scene.
            nodes = {row: self._nodes.pop(row) for row in rows[templates == NONE].tolist()}
            for row, node in nodes.items():
                if node._sc_home is self:  # else it was exported
                    bury(node)
                if self.lights.pop(row, None) is not None:
                    self.note_light(row)
            membership.forget(self, nodes)

    def close(self) -> None:
        errors = self.hooks.leave(np.array([ROOT]))
        self.pool.close()
        with self.lock:
            self.closed = True
            self.removals += 1
            for node in self._nodes.values():
                bury(node, "belonged to a scene that is closed")
            self.guard.close_crews()
            if self.detail is not None:
                self.detail.streamer.close()
            self._start_empty()
        raise_first(errors)

    def commit(self) -> None:
        """Bring resolved state and the index up to date. The caller holds the lock."""
        if self.has_changes:
            if self.touched:
                self.note_touched(alone=threading.get_ident() == self.guard.main)
            self.index.reserve(self.counters[ROWS_USED])
            if self.rigs is None:
                self.commit_to(self.looks.shapes, self.index.put)
            else:
                self.rigs.passes.commit()

    def set_look(self, row: int, look: AnyLook) -> None:
        if not (is_deformed(look) or (self.rigs is not None and isinstance(look, Look))):
            super().set_look(row, look)
            return
        with self.lock:
            rigs = self._rigs()
            super().set_look(row, look)
            rigs.note_look(row)

    def parent_of(self, row: int) -> "Node | None":
        parent = int(self.links["parent"][row])
        return None if parent == NONE else self.node_at(parent)

    def children_of(self, row: int) -> NDArray[np.int64]:
        with self.lock:
            return self.ids_of(self.rows_below(row, deep=False))

    def search(self, row: int, wanted: Wanted) -> NDArray[np.int64]:
        with self.lock:
            rows = self.rows_below(row, deep=True)
            return self.ids_of(rows[self.are_wanted(rows, wanted)])

    def are_wanted(self, rows: NDArray[Any], wanted: Wanted) -> NDArray[np.bool_]:
        numbers = self.authored["template"][rows]
        # Each template in use is asked once. The extra place at the end takes NONE.
        answers = np.zeros(len(self._templates.items) + 1, np.bool_)
        answers[numbers] = True
        for number in np.flatnonzero(answers[:-1]).tolist():
            template = self._templates.items[number]
            answers[number] = wanted(template.kind, template.name)
        kept: NDArray[np.bool_] = answers[numbers]
        nodes = [self._nodes[row] for row in rows[numbers == NONE].tolist()]
        kept[numbers == NONE] = [wanted(type(node), read_state(node, "_sc_name")) for node in nodes]
        return kept


def check_ready(node: "Node") -> None:
    if node._sc_kind & DRAWABLE and node._sc_home.look_of(node._sc_row) is None:
        raise BadValueError(f"{label(node)} has nothing to draw: its __init__ must call super().__init__")
