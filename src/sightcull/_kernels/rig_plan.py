"""Grouping animators and deformed models into units, which threads can work on without meeting.

Two belong together if they use the same node, or if one uses a node below one that the other animates.
An animator is element `player` of `units`, and a deformed model element `len(players) + deformer`.
"""

from typing import Any

from sightcull._kernels.arrays import Int32s, Int64s, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.dirty import mark
from sightcull._kernels.node_layout import ROOT, Counts, Links, Resolved
from sightcull._kernels.rig_layout import Channels, Deformers, Players, Roles, Units
from sightcull._kernels.rig_sampling import row_of


@helper
def _leader(units: Any, element: int) -> Any:
    while units[element].leader:
        above = int64(units[element].leader)
        if units[above].leader:
            units[element].leader = units[above].leader
        element = above
    return element


@helper
def _unite(units: Any, one: int, other: int) -> None:
    one, other = _leader(units, one), _leader(units, other)
    if one != other:
        units[max(one, other)].leader = min(one, other)


@helper
def _use(roles: Any, units: Any, listed: Any, count: int, row: int, element: int) -> Any:
    if row and not roles[row].unit:
        roles[row].unit, listed[count] = element, row
        return count + 1
    if row:
        _unite(units, int64(roles[row].unit), element)
    return count


@helper
def _find_head(links: Any, roles: Any, listed: Any, count: int, start: int) -> Any:
    """Note the head of a row and of its ancestors. Each row is climbed through for one start only."""
    row, head = start, 0
    while row > ROOT and not roles[row].planned:
        head = row if roles[row].animated else head
        row = int64(links[row].parent)
    if row > ROOT and roles[row].head:
        head = int64(roles[row].head)
    row = start
    while row > ROOT and not roles[row].planned:
        roles[row].planned, roles[row].head = True, head
        if not roles[row].unit:
            listed[count] = row
            count += 1
        head = 0 if row == head else head
        row = int64(links[row].parent)
    return count


@kernel
def plan(
    resolved: Resolved,
    links: Links,
    queue: Int32s,
    counts: Counts,
    roles: Roles,
    players: Players,
    channels: Channels,
    deformers: Deformers,
    joints: Int64s,
    latest_first: Int64s,
    units: Units,
    listed: Int32s,
    count: int,
) -> int:
    """Fill in `units`, which are zeros. `listed` has the `count` rows that the last plan marked.

    Returns how many it has for this plan. A unit's animators are linked in the reverse of `latest_first`.
    A model that has lost a joint since the last plan is marked as edited.
    """
    for i in range(count):
        role = roles[listed[i]]
        role.unit, role.head, role.animated, role.planned = 0, 0, False, False
    count = 0
    for number in latest_first:
        player = players[number]
        for k in range(player.channels):
            row = row_of(resolved, channels[player.first_channel + k].node)
            roles[row].animated = row != 0
            count = _use(roles, units, listed, count, row, number)
    for number in range(len(deformers)):
        deformer = deformers[number]
        for k in range(-1, deformer.bones if deformer.row else -1):
            row = int64(deformer.row) if k < 0 else row_of(resolved, joints[deformer.first_joint + k])
            count = _use(roles, units, listed, count, row, len(players) + number)
            if not row and joints[deformer.first_joint + k]:
                joints[deformer.first_joint + k] = 0
                mark(links, queue, counts[0], int64(deformer.row))

    used = count
    for i in range(used):
        count = _find_head(links, roles, listed, count, int64(listed[i]))
        role = roles[listed[i]]
        if role.head:
            _unite(units, int64(role.unit), int64(roles[role.head].unit))
    for i in range(used):
        role = roles[listed[i]]
        role.unit = _leader(units, int64(role.unit))
        unit = units[role.unit]
        unit.cost += 1
        if role.head == listed[i]:
            role.next_head, unit.first_head = unit.first_head, listed[i]
    for number in latest_first:
        player = players[number]
        player.unit = _leader(units, number)
        unit = units[player.unit]
        player.next, unit.first_player, unit.cost = unit.first_player, number, unit.cost + player.channels
    for number in range(len(deformers)):
        deformer, unit = deformers[number], units[_leader(units, len(players) + number)]
        if deformer.row:
            deformer.next, unit.first_deformer, unit.cost = (
                unit.first_deformer,
                number,
                unit.cost + deformer.bones,
            )
    return count
