"""A subtree as arrays, ready to be planted in a scene any number of times."""

from contextlib import suppress
from dataclasses import dataclass, field
from types import MemberDescriptorType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.scene.home import assign
from sightcull.scene.looks import AnyLook

if TYPE_CHECKING:
    from sightcull.scene.animation.rigging import Rigging
    from sightcull.scene.flat.skin import Skin
    from sightcull.scene.node import Node


@dataclass(frozen=True, eq=False, slots=True)
class Template:
    """What the object of a node is made from, when a user first asks for it."""

    kind: "type[Node]"
    name: str
    attributes: dict[str, Any] = field(default_factory=dict)
    slots: tuple[tuple[MemberDescriptorType, Any], ...] = ()

    @classmethod
    def of(cls, node: "Node") -> "Template":
        slots = []
        for owner in type(node).__mro__:
            for name, member in vars(owner).items():
                if isinstance(member, MemberDescriptorType) and not name.startswith(("_sc_", "__")):
                    with suppress(AttributeError):  # a slot that was never set
                        slots.append((member, member.__get__(node)))
        return cls(type(node), node._sc_name, dict(vars(node)), tuple(slots))

    def make(self) -> "Node":
        """A node with no home yet. Its `__init__` is not run, as with `copy.copy`."""
        node = object.__new__(self.kind)
        assign(node, "_sc_name", self.name)
        if self.attributes:
            vars(node).update(self.attributes)
        for member, value in self.slots:
            member.__set__(node, value)
        return node


class Blueprint(NamedTuple):
    """The top node comes first, and every other after its parent."""

    records: NDArray[np.void]  # of AUTHORED; `look` and `template` are places in the lists below
    parents: NDArray[np.int32]
    looks: list[AnyLook]
    templates: list[Template]
    custom_bounds: dict[int, NDArray[np.float64]]
    # By a polygon's place: its skin, and each bone's place, or None for a bone outside the subtree.
    skins: "dict[int, tuple[Skin, list[int | None]]]"
    rigging: "Rigging | None"
