"""A process group within one scene, and which of them each thread is running."""

import threading
from collections import deque
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from sightcull._store.fields import Field
from sightcull.scene.home import NOBODY, Desk, Handle
from sightcull.scene.stepping.conduct import ProcessGroup

if TYPE_CHECKING:
    from sightcull.scene.stepping.guard import Guard
    from sightcull.scene.stepping.mail import Letter, Message
    from sightcull.scene.tree import Tree


class Shift:
    """One thread's part of the threaded turns before a barrier, and all that the barrier must look at."""

    __slots__ = ("bulk_rows", "crews", "rows")

    def __init__(self) -> None:
        self.rows: set[int] = set()  # that have working copies
        self.bulk_rows: list[NDArray[np.int64]] = []  # and those that got them in bulk
        self.crews: list[Crew] = []  # that have left mail or pending state


class Crew(Desk):
    """Each has its own views of the records, because threads that share one contend for it."""

    __slots__ = (
        "group",
        "handed",
        "has_staged_looks",
        "heads",
        "inbox",
        "lock",
        "number",
        "outbox",
        "pending",
        "rank",
        "shift",
        "stage",
        "title",
        "tree",
    )

    def __init__(self, tree: "Tree", group: ProcessGroup, number: int) -> None:
        self.tree, self.lock, self.group, self.number = tree, tree.lock, group, number
        self.heads: set[int] = set()  # the rows of the nodes that name the group
        self.rank = self.stage = NOBODY  # its place in the order of groups, and of barriers
        self.title = ""
        self.inbox: deque[Letter] = deque()
        self.outbox: list[Message] = []
        self.handed: set[int] = set()  # rows that a main-thread turn has put in other groups
        self.shift: Shift | None = None  # during a threaded turn
        self.pending = {}
        self.has_staged_looks = False
        self.writer, self.staging, self.touched = NOBODY, False, tree.touched
        self.view_records()

    def view_records(self) -> None:
        self.records = self.target = self.tree.authored.view(np.uint8).data

    def admit(self, row: int) -> None:
        self.tree.guard.admit(row)

    def write_as_guest(self, node: Handle, field: Field, values: tuple[Any, ...], *, marks: bool) -> None:
        with self.lock:  # any thread may write a detached node, even while the records are being moved
            self.tree.guard.admit(node._sc_row)
            field.write(self.tree.records, node._sc_row, *values)
            if marks:
                self.tree.touched.add(node._sc_row)


class _Here(threading.local):
    crew: Crew | None = None

    def __init__(self) -> None:
        self.guards: WeakSet[Guard] = WeakSet()  # in which this thread has opened crews


here = _Here()


def running_crew() -> Crew | None:
    """The crew whose turn the caller is in, in any scene."""
    crew = here.crew
    return crew if crew is not None and crew.writer == threading.get_ident() else None


def send(message: "Message") -> None:
    """What a group sends, to whatever scene, waits for its barrier."""
    home, sender = message[0]._sc_home, running_crew()
    home.check()
    if sender is None:
        home.post(message)
    else:
        sender.outbox.append(message)
