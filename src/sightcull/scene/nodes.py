"""Many nodes as one sequence, edited with arrays."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any, NoReturn, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels.node_layout import ALIVE, FLAT, NO_SHADOW, NONE, ROOT, ROW_MASK, SPATIAL
from sightcull._store import fields
from sightcull.errors import BadIndexError, BadTypeError, BadValueError, RemovedNodeError
from sightcull.geometry import checks
from sightcull.scene import columns, home
from sightcull.scene.flat import bulk, placing
from sightcull.scene.stepping.crew import send
from sightcull.scene.tree import Tree

if TYPE_CHECKING:
    from sightcull.scene.node import Node


class _Bulk:
    """A property of `Nodes`. It reads as a read-only array, and takes a row for each node or one for all."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, nodes: None, owner: type) -> Self: ...
    @overload
    def __get__(self, nodes: "Nodes", owner: type) -> NDArray[Any]: ...
    def __get__(self, nodes: "Nodes | None", owner: type) -> Any:
        if nodes is None:
            return self
        column = columns.named(self.name, nodes._first_kind())
        with nodes._checked(column.needs, column.name):
            values = nodes._read(column.field)
            if column is columns.SIZES:
                values = bulk.sizes(nodes, values)
            elif column is columns.FRAMES:
                values = bulk.frames(nodes, values)
            elif column is columns.CASTS_SHADOW:
                nodes._checked(SPATIAL, column.name)
                values = values & NO_SHADOW == 0
        if column is columns.ROTATIONS_2D:
            values = values[:, 0].copy()
        # Signed, so that `layers & ~bit` works as it does on one node's.
        return columns.snapshot(values.astype(np.int64) if column is columns.LAYERS else values)

    def __set__(self, nodes: "Nodes", value: ArrayLike) -> None:
        column = columns.named(self.name, nodes._first_kind())
        if not (len(nodes) or nodes._kinds):  # with no node to ask, the value may be for either space
            with suppress(BadValueError):
                columns.named(self.name, FLAT).check(value, 0)
                return
        try:
            values = column.check(value, len(nodes))
        except BadValueError:
            nodes._checked(column.needs, column.name)  # a node of the wrong kind is the likelier cause
            raise
        nodes._write(column, values)


class Nodes(Sequence["Node"]):
    """A fixed sequence of nodes. An integer gives one node; a slice, index array or mask gives `Nodes`.

    A bulk edit runs no Python for each node, and changes all of them or, if it raises, none.
    `Nodes(iterable)` gathers nodes that were made one by one.
    """

    # `_members` holds ids in `_tree`; or, with no tree, places in `_listed`, for nodes not all in one scene.
    __slots__ = ("_checked_at", "_kinds", "_listed", "_members", "_tree")

    positions = _Bulk("(N, 3), or (N, 2) in 2D, relative to each node's parent.")
    rotations = _Bulk("(N, 4) XYZW quaternions, which are normalised when set, or (N,) angles in 2D.")
    scales = _Bulk("(N, 3), or (N, 2) in 2D. It also takes (N, 1) or one number, for uniform scales.")
    colors = _Bulk("(N, 4) sRGB and alpha. It also takes (N, 3).")
    visible = _Bulk("(N,) booleans: each node's own switch.")
    layers = _Bulk("(N,) bit masks.")
    casts_shadow = _Bulk("(N,) booleans, of models and billboards.")
    tints = _Bulk("(N, 4), of 2D nodes. It also takes (N, 3).")
    z_indexes = _Bulk("(N,) integers, of 2D nodes.")
    sizes = _Bulk("(N, 2), of sprites. It also takes (N, 1) or one number, for squares.")
    frames = _Bulk("(N,) integers: the frame that each sprite shows.")

    def __init__(self, nodes: Iterable["Node"] = ()) -> None:
        if not isinstance(nodes, Iterable):
            raise BadTypeError(f"Nodes needs an iterable of nodes, not {checks.describe(nodes)}")
        self._gather(list(nodes))

    def _gather(self, listed: list["Node"]) -> None:
        for node in listed:
            if not isinstance(node, home.Handle):
                raise BadTypeError(f"Nodes can hold only nodes, not {checks.describe(node)}")
            node._sc_home.check()
        tree = listed[0]._sc_home if listed else None
        if isinstance(tree, Tree) and all(node._sc_home is tree for node in listed):
            self._fill(tree, tree.ids_of(np.array([node._sc_row for node in listed], np.int32)), [])
        else:
            self._fill(None, np.arange(len(listed)), listed)

    def _fill(self, tree: Tree | None, members: NDArray[np.int64], listed: list["Node"]) -> "Nodes":
        self._tree, self._members, self._listed = tree, members, listed
        self._checked_at, self._kinds = NONE, 0  # the tree's `removals` then, and kind bits that all have
        return self

    @staticmethod
    def _of(place: home.Home, members: home.Members, kinds: int = 0) -> "Nodes":
        """`kinds` are bits that all are known to have. They tell an empty sequence which space it is in."""
        if isinstance(members, list):
            nodes = Nodes(members)
        else:
            assert isinstance(place, Tree)
            nodes = Nodes.__new__(Nodes)._fill(place, members, [])
        nodes._kinds = kinds
        return nodes

    def _first_kind(self) -> int:
        if self._kinds & (FLAT | SPATIAL) or not len(self._members):
            return self._kinds
        first, tree = int(self._members[0]), self._tree
        if tree is None:
            return self._listed[first]._sc_kind
        with self._checked(ALIVE, "kind"):
            return int(fields.KIND.read(tree.records, first & ROW_MASK)[0])

    def __len__(self) -> int:
        return len(self._members)

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> "Nodes": ...
    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, (int, np.integer, slice)):
            index = _index_array(index)
        try:
            members = self._members[index]
        except (IndexError, OverflowError) as error:
            raise BadIndexError(f"cannot index {len(self)} nodes: {error}") from None
        except (TypeError, ValueError) as error:
            kind = BadTypeError if isinstance(error, TypeError) else BadValueError
            raise kind(f"cannot index nodes with {index}: {error}") from None
        if members.ndim > 1:
            raise BadTypeError("an index cannot be a single True or False")
        if members.ndim:
            return self._part(np.ascontiguousarray(members))
        node = self._node(int(members))
        if isinstance(node._sc_home, home.Gone):
            self._refuse(int(index) % len(self))
        return node

    def _part(self, members: NDArray[np.int64]) -> "Nodes":
        part = Nodes.__new__(Nodes)._fill(self._tree, members, self._listed)
        part._checked_at, part._kinds = self._checked_at, self._kinds
        if not len(members):
            with suppress(RemovedNodeError):
                part._kinds = self._first_kind()
        return part

    def _node(self, member: int) -> "Node":
        tree = self._tree
        if tree is None:
            return self._listed[member]
        if self._checked_at != tree.removals and (tree.closed or tree.id_of(member & ROW_MASK) != member):
            return _stand_in()
        return tree.node_at(member & ROW_MASK)

    def __iter__(self) -> Iterator[Any]:
        """A removed node keeps its place, as an object that `is_removed` and raises at any other use."""
        return map(self._listed.__getitem__ if self._tree is None else self._node, self._members.tolist())

    def __reversed__(self) -> Iterator[Any]:
        return iter(self[::-1])

    def _places_of(self, node: Any) -> NDArray[np.intp]:
        if self._tree is None:
            return np.flatnonzero([each is node for each in self])
        if isinstance(node, home.Handle) and node._sc_home is self._tree:
            return np.flatnonzero(self._members == self._tree.id_of(node._sc_row))
        return np.zeros(0, np.intp)

    def __contains__(self, node: object) -> bool:
        return len(self._places_of(node)) > 0

    def count(self, value: Any) -> int:
        """How many times a node is among them."""
        return len(self._places_of(value))

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """The first place of a node among them. It raises `ValueError` if there is none."""
        allowed = range(len(self))[start:stop]
        for place in self._places_of(value).tolist():
            if place in allowed:
                return int(place)
        raise BadValueError(f"{checks.describe(value)} is not among these nodes")

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Nodes) and self._tree is other._tree is not None:
            return np.array_equal(self._members, other._members)
        if not isinstance(other, Nodes | list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.is_, self, other))

    def __repr__(self) -> str:
        return f"<Nodes: {len(self)}>"

    @property
    def is_removed(self) -> NDArray[np.bool_]:
        """(N,) booleans. `nodes[~nodes.is_removed]` are the ones that can still be used."""
        if self._tree is None:
            return columns.snapshot(np.array([isinstance(node._sc_home, home.Gone) for node in self], bool))
        with self._tree.lock:
            closed = self._tree.closed
            return columns.snapshot(
                np.ones(len(self), bool) if closed else ~self._tree.are_alive(self._members)
            )

    @property
    def world_positions(self) -> NDArray[np.float64]:
        """(N, 3), or (N, 2) in 2D. It is read-only."""
        if self._first_kind() & FLAT:
            with self._checked(FLAT, "world_positions"):
                if self._tree is not None:
                    return columns.snapshot(placing.world_positions(self._tree, self._members))
                return columns.snapshot(np.reshape([placing.world_of(node)[2:6:3] for node in self], (-1, 2)))
        with self._checked(SPATIAL, "world_positions"):
            if self._tree is None:
                worlds = np.array([node._sc_home.world_of(node._sc_row) for node in self]).reshape(-1, 3, 4)
                return columns.snapshot(worlds[:, :, 3].copy())
            if (crew := self._tree.guard.staging_caller()) is not None:
                return columns.snapshot(self._tree.staging.worlds(crew, self._members)[:, :, 3].copy())
            self._tree.commit()
            return columns.snapshot(self._tree.resolved["world"][self._members & ROW_MASK, :, 3])

    def of_type(self, type: Any) -> "Nodes":
        """Those that are instances of a class, or of one of a tuple of classes."""
        wanted = home.checked_class(type, "of_type")
        with self._checked(ALIVE, "of_type"):
            if self._tree is None or not len(self):
                kept = np.array([isinstance(node, wanted) for node in self], bool)
            else:
                kept = self._tree.are_wanted(
                    self._members & ROW_MASK, lambda kind, _: issubclass(kind, wanted)
                )
            part = self._part(self._members[kept])
            part._checked_at, part._kinds = NONE, getattr(wanted, "_sc_kind", 0)
            return part

    def remove(self) -> None:
        """Remove these nodes and their descendants for good."""
        self._refuse_roots("remove")
        if self._tree is not None:
            self._tree.remove_subtrees(self._members)
            return
        for node in self:
            if isinstance(node._sc_home, Tree):
                node._sc_home.guard.admit_tree_change(node._sc_row)
        for node in self:
            if not isinstance(node._sc_home, home.Gone):  # it may have gone with an ancestor
                node._sc_home.remove(node._sc_row)

    def queue_remove(self) -> None:
        """Remove them at the end of this step, or of the next. Any thread may ask."""
        self._refuse_roots("queue_remove")
        if self._tree is not None and len(self):
            send((self._tree.root, None, (self,)))
        for node in self if self._tree is None else ():
            send((node, None, ()))

    def _refuse_roots(self, operation: str) -> None:
        self._checked(ALIVE, operation)
        if self._tree is not None:
            self._tree.refuse_root(int(self._members.min(initial=ROOT + 1)), "removed")
        for node in self if self._tree is None else ():
            if isinstance(node._sc_home, Tree):
                node._sc_home.refuse_root(node._sc_row, "removed")

    def _read(self, field: fields.Field) -> NDArray[Any]:
        """The caller has `_checked` the nodes."""
        if self._tree is not None:
            return self._tree.read_column(self._members & ROW_MASK, field)
        dtype = field.record[field.name]
        return np.array([home.read(node, field) for node in self], dtype.base).reshape(
            len(self), *dtype.shape
        )

    def _write(self, column: columns.Column, values: NDArray[Any]) -> None:
        with self._checked(column.needs, column.name):
            if column is columns.FRAMES:
                values = bulk.phases(self, values)
            elif column is columns.CASTS_SHADOW:
                self._checked(SPATIAL, column.name)
                values = self._read(column.field) & ~np.uint8(NO_SHADOW) | values
            if self._tree is not None:
                unmarked = bool(self._kinds & FLAT) and column.field in fields.UNCACHED_IN_2D
                self._tree.write_all(self._members, column.field, values, marks=not unmarked)
                return
            for node in self:
                home.admit(node)
            rows = values.reshape(len(values), -1).tolist() if len(values) else []
            for place, node in enumerate(self):
                new = tuple(rows[place % len(rows)])
                if column.field in (fields.VISIBLE, fields.LAYERS) and home.read(node, column.field) != new:
                    node._sc_home.note_switch(node._sc_row)
                home.write(node, column.field, *new)

    def _checked(self, needs: int, operation: str) -> Any:
        """Raises unless every node is alive and of the needed kind. Returns the lock to hold."""
        if self._tree is None:  # this checks them, and finds the fast way if a scene has them all by now
            kinds = self._kinds
            self._gather(list(self))
            self._kinds = kinds
        tree = self._tree
        if tree is not None and len(self):
            if self._checked_at != tree.removals or not self._kinds & needs:
                with tree.lock:
                    removed, kinds = (0, 0) if tree.closed else tree.check_ids(self._members)
                    if removed != NONE:
                        self._refuse(removed)
                    self._checked_at, self._kinds = tree.removals, kinds
            if self._kinds & needs:
                return tree.lock if tree.guard.staging_caller() is None else nullcontext()
        for place, node in enumerate(self):
            if not node._sc_kind & needs:
                space = (
                    {FLAT: "2D ", SPATIAL: "3D "}.get(needs, "") if node._sc_kind & (FLAT | SPATIAL) else ""
                )
                raise BadTypeError(f"nodes[{place}], {home.label(node)}, has no {space}{operation}")
        return nullcontext() if tree is None else tree.lock

    def _refuse(self, place: int) -> NoReturn:
        if self._tree is not None and self._tree.closed:
            raise RemovedNodeError("these nodes belonged to a scene that is closed")
        raise RemovedNodeError(f"nodes[{place}] was removed, or moved to another scene")


def _stand_in() -> "Node":
    from sightcull.scene.node import StandIn  # here, because a node's children are Nodes

    return StandIn()


def _index_array(index: Any) -> NDArray[Any]:
    given = checks.numeric_array(index, "an index")
    if isinstance(index, tuple) or given.ndim > 1 or (given.size and given.dtype.kind == "f"):
        raise BadTypeError("an index must be an integer, a slice, or a flat array of integers or booleans")
    if given.dtype == np.uint64:
        given = np.asarray(np.minimum(given, np.iinfo(np.intp).max))  # or the cast would wrap
    return given if given.dtype.kind == "b" else given.astype(np.intp, copy=False)
