"""The home of a node that no scene has seen: one record, and links in plain Python."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import AUTHORED, FLAT, NONE
from sightcull._store.fields import DEFAULT_RECORD, KIND, Field
from sightcull.geometry.transforms import compose
from sightcull.scene.home import ANYONE, Desk, Handle, Home, Wanted, assign, bury
from sightcull.scene.looks import AnyLook

if TYPE_CHECKING:
    from sightcull.scene.animation.rigging import Ties
    from sightcull.scene.node import Node
    from sightcull.scene.stepping.mail import Message

_UNREAD: set[int] = set()  # setters note their row, always 0 here, and nothing needs it


class Draft(Desk, Home):
    __slots__ = ("bounds", "children", "look", "mail", "node", "parent", "ties")

    lock = nullcontext()

    def __init__(self, node: "Node", record: bytes) -> None:
        """Becomes the node's home and desk."""
        self.records = self.target = bytearray(record)
        self.touched, self.writer, self.staging = _UNREAD, ANYONE, False
        self.mail: list[Message] = []  # it waits for a scene
        self.node = node
        self.parent: Draft | None = None
        self.children: dict[Draft, None] = {}  # in order, and any one is quick to take out
        self.look: AnyLook | None = None
        self.bounds: NDArray[np.float64] | None = None
        self.ties: Ties | None = None  # of an animator or posed model that has left a scene
        assign(node, "_sc_home", self)
        assign(node, "_sc_desk", self)
        assign(node, "_sc_row", 0)

    def admit(self, row: int) -> None:
        """Any thread may write a free node."""

    def write_as_guest(self, node: Handle, field: Field, values: tuple[Any, ...], *, marks: bool) -> None:
        field.pack(self.records, field.offset, *values)

    def post(self, message: "Message") -> None:
        self.mail.append(message)
        if self.node._sc_home is not self:  # another thread has just added the node
            self.forward_mail()

    def forward_mail(self) -> None:
        with suppress(IndexError):  # that thread may be at it too
            while self.mail:
                self.node._sc_home.post(self.mail.pop(0))

    def lineage(self) -> Iterator["Draft"]:
        """This draft and its ancestors, the top last."""
        draft: Draft | None = self
        while draft is not None:
            yield draft
            draft = draft.parent

    def _contains(self, other: "Draft") -> bool:
        """Climbs no further than this subtree is large, so a chain grows cheaply at either end."""
        waiting = [iter([self])]
        for above in other.lineage():
            while waiting and (below := next(waiting[-1], None)) is None:
                waiting.pop()
            if above is self or not waiting:
                return above is self
            waiting.append(iter(below.children if below else ()))
        return False

    def subtree(self) -> tuple[list["Draft"], list[int]]:
        """This draft and its descendants in tree order, and the place of each one's parent in that list."""
        drafts: list[Draft] = []
        parents: list[int] = []
        waiting = [(self, NONE)]
        while waiting:
            draft, parent = waiting.pop()
            if draft.children:
                waiting += [(child, len(drafts)) for child in reversed(draft.children)]
            drafts.append(draft)
            parents.append(parent)
        return drafts, parents

    def take(self, child: "Draft") -> bool:
        """Make `child` the last child. False if that would close a cycle."""
        if child is self or (child.children and child._contains(self)):
            return False
        child.detach(0)
        child.parent = self
        self.children[child] = None
        return True

    def parent_of(self, row: int) -> "Node | None":
        return None if self.parent is None else self.parent.node

    def children_of(self, row: int) -> list["Node"]:
        return [child.node for child in self.children]

    def search(self, row: int, wanted: Wanted) -> list["Node"]:
        nodes = (draft.node for draft in self.subtree()[0][1:])
        return [node for node in nodes if wanted(type(node), node._sc_name)]

    def detach(self, row: int) -> None:
        if self.parent is not None:
            del self.parent.children[self]
            self.parent = None

    def remove(self, row: int) -> None:
        self.detach(row)
        for draft in self.subtree()[0]:
            bury(draft.node)

    def look_of(self, row: int) -> AnyLook | None:
        return self.look

    def set_look(self, row: int, look: AnyLook) -> None:
        self.look = look

    def bounds_of(self, row: int) -> NDArray[np.float64] | None:
        return None if self.bounds is None else self.bounds.copy()

    def set_bounds(self, row: int, bounds: NDArray[np.float64] | None) -> None:
        self.bounds = bounds

    def world_of(self, row: int) -> tuple[float, ...]:
        chain = [draft.records for draft in self.lineage() if not KIND.read(draft.records, 0)[0] & FLAT]
        records = np.frombuffer(b"".join(chain[::-1]) or DEFAULT_RECORD, AUTHORED)
        with np.errstate(over="ignore", invalid="ignore"):
            world, *below = compose(records["position"], records["rotation"], records["scale"])
            for local in below:
                world = world @ local
        return tuple(world[:3].ravel().tolist())
