"""The base of every node: a name and a place in a tree."""

from collections.abc import Iterable
from typing import Any, ClassVar, NoReturn, Self, TypeVar, Unpack

from sightcull._kernels.node_layout import ALIVE, FLAT, PROCESSING
from sightcull._store import fields
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.scene.attaching import admit_tree_change, attach, attach_children
from sightcull.scene.behaviour import Behaviour, BehaviourOptions, has_callbacks
from sightcull.scene.draft import Draft
from sightcull.scene.home import Gone, assign, checked_class, read_state, write_state
from sightcull.scene.nodes import Nodes

N = TypeVar("N", bound="Node")


class NodeOptions(BehaviourOptions, total=False):
    name: str
    parent: "Node | None"
    children: Iterable["Node"]


class Node(Behaviour):
    """A place in the tree with no transform of its own. Subclass it and override `process` for behaviour."""

    __slots__ = ()

    _sc_kind: ClassVar[int] = ALIVE
    _sc_defaults: ClassVar[bytes] = fields.DEFAULT_RECORD

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # Here and not in __init__, so that a subclass can set properties before it calls super().__init__.
        node = super().__new__(cls)
        assign(node, "_sc_name", "")
        kind = cls._sc_kind | PROCESSING * has_callbacks(cls)
        fields.KIND.write(Draft(node, cls._sc_defaults).records, 0, kind)
        return node

    def __init__(
        self,
        *,
        name: str = "",
        parent: "Node | None" = None,
        children: Iterable["Node"] = (),
        **settings: Unpack[BehaviourOptions],
    ) -> None:
        if name != "":
            assign(self, "_sc_name", checks.instance(name, "name", str))
        for setting, value in settings.items():
            if setting not in BehaviourOptions.__annotations__:
                raise BadTypeError(f"{type(self).__name__}() got an unexpected keyword argument {setting!r}")
            vars(Behaviour)[setting].__set__(self, value)
        if parent is not None:
            admit_tree_change(checks.instance(parent, "parent", Node))
        if not (isinstance(children, tuple) and not children):
            attach_children(self, list(Nodes(children)), parent)
        if parent is not None:
            attach(parent, self, constructing=True)

    @property
    def name(self) -> str:
        """Any text. Names need not be unique."""
        name: str = read_state(self, "_sc_name")
        return name

    @name.setter
    def name(self, value: str) -> None:
        write_state(self, "_sc_name", checks.instance(value, "name", str))

    @property
    def parent(self) -> Any:
        """The node above, or None. Setting it is `add` on that node, or `detach` for None."""
        return self._sc_home.parent_of(self._sc_row)

    @parent.setter
    def parent(self, value: "Node | None") -> None:
        if value is None:
            self._sc_home.detach(self._sc_row)
        else:
            attach(checks.instance(value, "parent", Node), self)

    @property
    def children(self) -> Nodes:
        """The nodes directly below at this moment, in the order they were added."""
        members = self._sc_home.children_of(self._sc_row)
        return Nodes._of(self._sc_home, members, 0 if len(members) else self._sc_kind & FLAT)

    @property
    def is_removed(self) -> bool:
        """Whether the node is gone for good. Anything else that is asked of such a node raises."""
        return isinstance(self._sc_home, Gone)

    def add(self, child: N) -> N:
        """Make `child` the last child, taking it from any other parent. It keeps its local transform."""
        attach(self, checks.instance(child, "a child", Node))
        return child

    def detach(self) -> None:
        """Take this node and its descendants out of the tree, to be added again."""
        self._sc_home.detach(self._sc_row)

    def remove(self) -> None:
        """Remove this node and its descendants for good."""
        self._sc_home.remove(self._sc_row)

    def find(self, name: str) -> Any:
        """The first descendant with this name, in tree order, or None."""
        checks.instance(name, "name", str)
        home = self._sc_home
        found = Nodes._of(home, home.search(self._sc_row, lambda _, each: each == name))
        return found[0] if found else None

    def find_all(self, type: Any = None) -> Nodes:
        """The descendants that are instances of `type`, or all of them, in tree order."""
        wanted = Node if type is None else checked_class(type, "find_all")
        home = self._sc_home
        found = home.search(self._sc_row, lambda kind, _: issubclass(kind, wanted))
        return Nodes._of(home, found, getattr(wanted, "_sc_kind", 0))

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise BadTypeError("a node cannot be copied or pickled; scene.add_many(node, count=1) makes a copy")

    def __repr__(self) -> str:
        name = f" {self._sc_name!r}" if self._sc_name else ""
        return f"<{type(self).__name__}{name}{', removed' if isinstance(self._sc_home, Gone) else ''}>"


class StandIn(Node):
    """What a loop over `Nodes` gives in place of a removed node, whose own object is not kept."""

    __slots__ = ()

    def __init__(self) -> None:
        gone = Gone("this node was removed, or moved to another scene")
        assign(self, "_sc_home", gone)
        assign(self, "_sc_desk", gone)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # libraries probe for these
            raise AttributeError(name)
        return getattr(self._sc_home, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._sc_home.check()


def check_one_placement(
    position: Any, rotation: Any, scale: Any, world_position: Any, world_matrix: Any
) -> None:
    """A constructor's keywords must not place the node in two ways."""
    if world_matrix is not None and any(
        part is not None for part in (position, rotation, scale, world_position)
    ):
        raise BadValueError("world_matrix sets position, rotation and scale, so give it alone")
    if world_position is not None and position is not None:
        raise BadValueError("give position or world_position, not both")
