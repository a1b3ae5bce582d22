"""How errors and traces name nodes, groups and operations."""

import inspect
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sightcull._interrupts import is_caller, is_engine
from sightcull._kernels.node_layout import NONE, ROOT
from sightcull.scene.home import Handle, label
from sightcull.scene.stepping.crew import Crew

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree


def path_of(tree: "Tree", row: int) -> str:
    """A node with no name goes by its class and its place among its siblings."""
    parts = []
    with tree.lock:
        while row != NONE:
            node, parent = tree.node_at(row), int(tree.links["parent"][row])
            part = node._sc_name or type(node).__name__
            if not node._sc_name and parent != NONE:
                part += f"[{np.flatnonzero(tree.rows_below(parent, deep=False) == row)[0]}]"
            parts.append(f"/{part}" if row == ROOT else part)
            row = parent
    return "/".join(reversed(parts))


def located(tree: "Tree", node: Handle) -> str:
    if node._sc_home is not tree:
        return f"{label(node)}, which has left the scene"
    return f"{type(node).__name__} {path_of(tree, node._sc_row)}"


def add_note(error: BaseException, note: str) -> None:
    with suppress(Exception):  # a frozen dataclass refuses, and must still come out as itself
        error.add_note(note)


def title_of(crew: Crew) -> str:
    if crew.group.name or not crew.heads:
        return crew.group.name or ("root" if crew is crew.tree.zones.root else "dissolved")
    return path_of(crew.tree, min(crew.heads, key=crew.tree.links["joined"].__getitem__))


def described(crew: Crew | None) -> str:
    if crew is None:
        return f"thread {threading.current_thread().name!r}, which is outside the engine"
    where = "threaded" if crew.group.threaded else "main thread"
    return f"group {title_of(crew)!r} (order {crew.group.order}, {where})"


class Operation(NamedTuple):
    name: str
    is_setter: bool

    def __str__(self) -> str:
        return f"set {self.name}" if self.is_setter else f"call {self.name}()"


def refused_operation() -> Operation:
    """The call by which the user's code came in. Reading it off the stack keeps names off the fast paths."""
    frame, entry = inspect.currentframe(), None
    while frame is not None and is_engine(frame) and not is_caller(frame):
        frame, entry = frame.f_back, frame
    assert entry is not None
    name, owner = entry.f_code.co_name, entry.f_locals.get("self")
    if name == "__set__":
        return Operation(getattr(owner, "name", name), True)
    if name == "__init__":
        return Operation(type(owner).__name__, False)
    return Operation(name, any(isinstance(vars(kind).get(name), property) for kind in type(owner).__mro__))
