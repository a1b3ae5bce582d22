"""Giving a node a parent, whichever homes the two have."""

from typing import TYPE_CHECKING

import numpy as np

from sightcull._interrupts import shielded
from sightcull._kernels.node_layout import NONE
from sightcull.errors import BadValueError
from sightcull.scene.draft import Draft
from sightcull.scene.home import label
from sightcull.scene.stepping.hooks import raise_first
from sightcull.scene.tree import Tree, check_ready

if TYPE_CHECKING:
    from sightcull.scene.node import Node


def admit_tree_change(node: "Node") -> None:
    node._sc_home.check()
    if isinstance(node._sc_home, Tree):
        node._sc_home.guard.admit_tree_change(node._sc_row)


def attach_children(node: "Node", children: list["Node"], parent: "Node | None") -> None:
    """Everything is checked first, so that a constructor that raises has taken no node from its parent."""
    above = {id(parent)}
    if any(len(child._sc_home.children_of(child._sc_row)) for child in children):  # else none is an ancestor
        while parent is not None:
            above.add(id(parent))
            parent = parent._sc_home.parent_of(parent._sc_row)
    for child in children:
        check_ready(child)
        admit_tree_change(child)
        if isinstance(child._sc_home, Tree):
            child._sc_home.refuse_root(child._sc_row, "given a parent")
        if id(child) in above:
            raise BadValueError(f"{label(child)} cannot be both above and below {label(node)}")
    for child in children:
        attach(node, child)


def attach(parent: "Node", child: "Node", *, constructing: bool = False) -> None:
    if isinstance(parent._sc_home, Draft) and isinstance(child._sc_home, Draft):
        _link(parent, child)
    else:
        _attach_in_scene(parent, child, constructing)


@shielded
def _attach_in_scene(parent: "Node", child: "Node", constructing: bool) -> None:
    admit_tree_change(child)
    admit_tree_change(parent)
    errors: list[BaseException] = []
    if isinstance(home := child._sc_home, Tree):
        home.refuse_root(child._sc_row, "given a parent")
        if home.hooks.entered and not (parent._sc_home is home and home.zones.is_in_tree(parent._sc_row)):
            errors = home.hooks.leave(np.array([child._sc_row]))
            parent._sc_home.check()
            child._sc_home.check()
    if parent._sc_home is not child._sc_home:
        _free_if_off_main_thread(parent)
        _free_if_off_main_thread(child)
    _link(parent, child)
    if isinstance(home := parent._sc_home, Tree) and home.hooks.fresh and home.guard.on_main_thread():
        if constructing:
            home.hooks.postpone()
        else:
            home.hooks.announce()
    raise_first(errors)


def _free_if_off_main_thread(node: "Node") -> None:
    """Only the main thread may add rows to a scene, so a detached subtree leaves it to take in new nodes."""
    if isinstance(home := node._sc_home, Tree) and not home.guard.on_main_thread():
        home.export([*home.rows_up_from(node._sc_row)][-1])


def _link(parent: "Node", child: "Node") -> None:
    parent_home, child_home = parent._sc_home, child._sc_home
    if isinstance(child_home, Tree):
        if isinstance(parent_home, Draft):
            # The parent comes to the child's scene, so that any `Nodes` that hold the child stay valid.
            child_home.adopt([*parent_home.lineage()][-1], NONE)
            parent_home = child_home
        elif parent_home is not child_home:
            child_home = child_home.export(child._sc_row)
    if isinstance(parent_home, Draft):
        assert isinstance(child_home, Draft)
        acyclic = parent_home.take(child_home)
    else:
        assert isinstance(parent_home, Tree)
        if isinstance(child_home, Draft):
            parent_home.adopt(child_home, parent._sc_row)
            return
        acyclic = parent_home.move(child._sc_row, parent._sc_row)
    if not acyclic:
        raise BadValueError(f"{label(child)} cannot be added below itself: that would make a cycle")
