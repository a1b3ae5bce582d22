"""Keeping zones, crews, the roster and hooks in step with the tree. Callers hold the tree's lock."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import NONE, PROCESSING
from sightcull.scene.home import NOBODY, assign
from sightcull.scene.stepping.conduct import Conduct
from sightcull.scene.stepping.crew import Crew
from sightcull.scene.stepping.zones import LOOSE

if TYPE_CHECKING:
    from sightcull.scene.node import Node
    from sightcull.scene.tree import Tree


def take_in(tree: "Tree", rows: NDArray[Any], parent: int, kinds: int) -> None:
    """New subtrees, each with parents first, have the zone above them and these kind bits among them."""
    if tree.zones.is_in_tree(int(rows[0])):
        if kinds & PROCESSING:
            _note_arrivals(tree, _rezone(tree, rows, tree.zones.above(int(rows[0]), parent)))
        _hand_over(tree, rows)


def follow_move(tree: "Tree", row: int, old_parent: int) -> None:
    zones, parent = tree.zones, int(tree.links["parent"][row])
    zone = zones.above(row, parent)
    tree.hooks.moves += 1
    if zone != zones.above(row, old_parent):
        nodes = _regroup(tree, row, zone)
    elif zone != LOOSE and tree.behaving:  # only the order has changed
        nodes = _behaving(tree, tree.subtree_rows(row))
        for node in nodes:
            tree.roster.enlist(node)
            tree.roster.is_ranked &= node._sc_conduct.process_group is None
    else:
        return
    if zone != LOOSE:
        _note_arrivals(tree, nodes)


def follow_conduct(tree: "Tree", node: "Node", old: Conduct) -> None:
    row = node._sc_row
    tree.behaving.add(row)
    if not tree.zones.is_in_tree(row):
        return
    if old.inherited == node._sc_conduct.inherited:
        tree.roster.enlist(node)
    else:
        _regroup(tree, row, tree.zones.above(row, int(tree.links["parent"][row])))


def forget(tree: "Tree", nodes: dict[int, "Node"]) -> None:
    """These nodes, by the rows that they had, are gone."""
    tree.mail.misaddressed = True
    for row in tree.behaving.intersection(nodes):
        tree.behaving.remove(row)
        tree.roster.discharge(nodes[row], row)
        tree.hooks.entered.pop(row, None)
        if (crew := tree.zones.end(row)) is not None:
            _review(tree, crew)


def _behaving(tree: "Tree", rows: NDArray[Any]) -> list["Node"]:
    return [tree.node_at(row) for row in rows[tree.authored["kind"][rows] & PROCESSING != 0].tolist()]


def _regroup(tree: "Tree", top: int, zone: int) -> list["Node"]:
    rows, caller = tree.subtree_rows(top), tree.guard.caller()
    had = rows if caller is None else rows[np.isin(tree.zones.crews_at(rows), (LOOSE, caller.number))]
    nodes = _rezone(tree, rows, zone)
    _hand_over(tree, had)
    return nodes


def _rezone(tree: "Tree", rows: NDArray[Any], zone: int) -> list["Node"]:
    """Work out the zones of whole subtrees that lie in `zone`. Returns their nodes that behave."""
    zones, records = tree.zones, tree.authored
    nodes = _behaving(tree, rows)
    before = zones.crews_at(rows)
    named = {zones.end(node._sc_row) for node in nodes}
    zones.numbers[rows] = zone
    zones.version += 1
    for node in nodes if zone != LOOSE else ():
        if node._sc_conduct.starts_zone:
            zones.start(node._sc_row, node._sc_conduct)
            if node._sc_conduct.process_group is not None:
                tree.roster.is_ranked = False
    for row in rows[(zones.crews_at(rows) != before) & (records["template"][rows] == NONE)].tolist():
        assign(tree.node_at(row), "_sc_desk", zones.crew_at(row))
        tree.mail.misaddressed = True
    for node in nodes:
        tree.roster.enlist(node)
    for crew in named:
        if crew is not None:
            _review(tree, crew)
    return nodes


def _review(tree: "Tree", crew: Crew) -> None:
    """A crew has lost a node that named it, and is dissolved if that was the last."""
    tree.roster.is_ranked = False
    if not crew.heads:
        del tree.zones.crews[crew.group]
        crew.stage = NOBODY


def _note_arrivals(tree: "Tree", nodes: list["Node"]) -> None:
    for node in nodes:
        tree.hooks.note(node)


def _hand_over(tree: "Tree", rows: NDArray[Any]) -> None:
    """A main-thread group may write what it has put in other groups until its turn ends."""
    caller = tree.guard.caller()
    if caller is not None and not caller.staging:
        caller.handed.update(rows[tree.zones.crews_at(rows) != caller.number].tolist())
