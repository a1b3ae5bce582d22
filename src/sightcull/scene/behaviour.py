"""The side of every node that takes part in steps: its callbacks, their settings, and messages."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from sightcull._interrupts import calls_users
from sightcull._kernels.node_layout import PROCESSING, ROOT
from sightcull._store import fields
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.scene.home import Handle, is_gone, read_state, write_state
from sightcull.scene.stepping import membership
from sightcull.scene.stepping.conduct import MODES, RANK_LIMIT, USUAL, Conduct, ProcessGroup, ProcessMode
from sightcull.scene.stepping.crew import send
from sightcull.scene.stepping.hooks import empty
from sightcull.scene.stored import Stored
from sightcull.scene.tree import Tree

if TYPE_CHECKING:
    from sightcull.scene.scene import Scene

T = TypeVar("T")


class BehaviourOptions(TypedDict, total=False):
    process_group: ProcessGroup | None
    process_mode: ProcessMode
    process_enabled: bool
    process_priority: int
    physics_priority: int
    pause_off_screen: bool


class _Setting(Stored[T]):
    """A field of the node's conduct. `check` takes a value and its name."""

    def __init__(self, check: Callable[[Any, str], T], doc: str) -> None:
        self._check, self.__doc__ = check, doc

    def read(self, node: Handle) -> T:
        value: T = getattr(read_state(node, "_sc_conduct"), self.name)
        return value

    def __set__(self, node: Handle, value: T) -> None:
        old, home = read_state(node, "_sc_conduct"), node._sc_home
        new = old._replace(**{self.name: self._check(value, self.name)})
        if new.process_group is not None and isinstance(home, Tree) and node._sc_row == ROOT:
            raise BadValueError("the root's group cannot change: it is order 0, on the main thread")
        settled = object.__getattribute__(node, "_sc_conduct")
        write_state(node, "_sc_conduct", new, None if new == settled else partial(_take_in, settled))


def _take_in(old: Conduct, node: Any) -> None:
    home, row = node._sc_home, node._sc_row
    fields.KIND.write(home.records, row, fields.KIND.read(home.records, row)[0] | PROCESSING)
    if isinstance(home, Tree):
        membership.follow_conduct(home, node, old)


def _group(value: Any, name: str) -> ProcessGroup | None:
    return None if value is None else checks.instance(value, name, ProcessGroup)


def _mode(value: Any, name: str) -> ProcessMode:
    mode: ProcessMode = checks.choice(value, name, MODES)
    return mode


_priority = partial(checks.integer, low=-RANK_LIMIT, high=RANK_LIMIT)


class _SceneOf(Stored["Scene | None"]):
    """It has no `__set__`, so that a subclass may keep an attribute of this name."""

    def read(self, node: Handle) -> "Scene | None":
        home = node._sc_home
        home.check()
        return home.scene if isinstance(home, Tree) and home.zones.is_in_tree(node._sc_row) else None


class Behaviour(Handle):
    __slots__ = ()

    _sc_conduct = USUAL
    _sc_ticks_in: int | None = None  # the phase in which the engine calls the node's `_sc_tick`

    scene = _SceneOf()
    """The scene whose tree the node is in, or None. A subclass may set an attribute of this name."""
    process_group = _Setting(_group, "The group of this node and its descendants, or None for the parent's.")
    process_mode = _Setting(
        _mode, 'When its subtree runs: "inherit", "pausable", "always", "when_paused" or "disabled".'
    )
    process_enabled = _Setting(checks.flag, "The switch of this node's own two callbacks, on at first.")
    process_priority = _Setting(_priority, "Within a group, lower ones `process` first. It is not inherited.")
    physics_priority = _Setting(_priority, "As `process_priority`, for `physics_process`.")
    pause_off_screen = _Setting(checks.flag, "Whether its subtree pauses while no active camera can see it.")

    @empty
    def enter_tree(self) -> None:
        """Called each time the node comes into a scene's tree, before its children are."""

    @empty
    def ready(self) -> None:
        """Called once, when the node has first entered a tree and its children are ready."""

    @empty
    def exit_tree(self) -> None:
        """Called just before the node leaves the tree, after its children are."""

    @empty
    def physics_process(self, dt: float) -> None:
        """Called by `Scene.step` at the scene's `physics_rate`, so `dt` is always the same."""

    @empty
    def process(self, dt: float) -> None:
        """Called once by each `Scene.step`, after physics and animators."""

    def call_deferred(self, callable: Callable[..., Any], /, *arguments: Any) -> None:
        """Have this node's group make a call. Any thread may ask."""
        send((self, checks.callback(callable, "callable"), arguments))

    def set_deferred(self, name: str, value: Any) -> None:
        """Have this node's group set an attribute of the node. Any thread may ask."""
        send((self, _set_unless_removed, (self, checks.instance(name, "name", str), value)))

    @calls_users
    def call_thread_safe(self, callable: Callable[..., Any], /, *arguments: Any) -> None:
        """Make a call at once if the caller may write this node, and otherwise defer it."""
        if self._sc_home.may_write(self._sc_row):
            checks.callback(callable, "callable")(*arguments)
        else:
            Behaviour.call_deferred(self, callable, *arguments)

    def set_thread_safe(self, name: str, value: Any) -> None:
        """Set an attribute at once if the caller may write this node, and otherwise defer that."""
        if self._sc_home.may_write(self._sc_row):
            _set_unless_removed(self, checks.instance(name, "name", str), value)
        else:
            Behaviour.set_deferred(self, name, value)

    def queue_remove(self) -> None:
        """Remove the subtree at the end of this step, or of the next. Any thread may ask."""
        home = self._sc_home
        if isinstance(home, Tree):
            home.refuse_root(self._sc_row, "removed")
        send((self, None, ()))


@calls_users
def _set_unless_removed(node: Handle, name: str, value: Any) -> None:
    if not is_gone(node):
        setattr(node, name, value)


def has_callbacks(kind: type[Behaviour]) -> bool:
    """A quick first sieve, for every new node. `overrides` has the last word."""
    return not (
        kind.process is Behaviour.process
        and kind.physics_process is Behaviour.physics_process
        and kind.ready is Behaviour.ready
        and kind.enter_tree is Behaviour.enter_tree
        and kind.exit_tree is Behaviour.exit_tree
    )
