"""The passes of animation that any number of threads can share.

A job touches only its own nodes. It writes new world boxes to their rows of `boxes`, and links those rows
from its place in `chains`. They are collected in the order of the jobs, so nothing depends on timing.
"""

from typing import Any

from sightcull._kernels.arrays import Floats, Int32s, Int64s, Table64, int64
from sightcull._kernels.compiler import brief_kernel, helper, kernel
from sightcull._kernels.dirty import mark
from sightcull._kernels.node_layout import (
    DIRTY,
    DRAWABLE,
    FLAT,
    MIRRORED,
    NONE,
    ROOT,
    Authored,
    Counts,
    Links,
    Resolved,
    Shapes,
)
from sightcull._kernels.placing import is_mirrored, local_matrix, times, write_matrix, write_world_box
from sightcull._kernels.rig_layout import (
    Bones,
    Channels,
    Deformers,
    Fours,
    Memories,
    Playbacks,
    Players,
    Reaches,
    Reels,
    Roles,
    Tracks,
    Units,
)
from sightcull._kernels.rig_sampling import advance, row_of, write_pose
from sightcull._kernels.rig_skinning import has_moved, write_bounds
from sightcull._kernels.tickets import NEWS, leave_seat, next_job, take_seat

# What a pass does. The jobs of CARRY are the rows of subtrees that have moved, and the others' are units.
SAMPLE, PLACE, BOUND, CARRY = 1, 2, 4, 8


@helper
def _has_only_moved(authored: Any, resolved: Any, links: Any, row: int, joins: int) -> Any:
    """Whether a commit would change nothing of an edited node but its matrix. `joins` is the last one's."""
    node, result, parent = authored[row], resolved[row], links[row].parent
    if not node.kind or node.kind & (DRAWABLE | FLAT) or links[row].joined >= joins or parent == NONE:
        return False
    return node.layers == result.layers and result.shown == (
        node.visible and (parent == ROOT or resolved[parent].shown)
    )


@helper
def _place(
    top: int, chain: int, links: Any, nodes: Any, bounds: Any, stamp: int, joins: int, carry: bool
) -> Any:
    """Move what is stamped or edited in a subtree, and all below it. Other edits are left to the commit.

    To `carry` is also to link a row of each unit that is met, so that its bounds will be worked out.
    """
    (authored, resolved, roles), (shapes, custom_bounds, rounding, boxes) = nodes, bounds
    row, unit = top, 0
    while True:
        link, role, descend = links[row], roles[row], True
        if link.mark == DIRTY:
            descend = _has_only_moved(authored, resolved, links, row, joins)
            if descend:
                link.mark, role.stamp = 0, stamp
        if descend and (role.stamp == stamp or (row != top and roles[link.parent].stamp == stamp)):
            node, result, role.stamp = authored[row], resolved[row], stamp
            matrix = local_matrix(node)
            if link.parent > ROOT:
                matrix = times(resolved[link.parent].world, matrix)
            write_matrix(result.world, matrix)
            rigid = result.batch != NONE and not role.deformer
            if rigid or (carry and role.unit and role.unit != unit):
                boxes[row, 0], boxes[row, 3] = 1.0, 0.0
                if result.batch != NONE:
                    result.batch = result.batch & ~MIRRORED | MIRRORED * is_mirrored(matrix)
                    write_world_box(boxes, row, node, row, matrix, shapes, custom_bounds, rounding)
                role.next_moved, chain, unit = chain, row, int64(role.unit)
        if descend and link.first_child != NONE:
            row = int64(link.first_child)
            continue
        while row != top and links[row].next == NONE:
            row = int64(links[row].parent)
        if row == top:
            return chain
        row = int64(links[row].next)


@kernel
def work(
    authored: Authored,
    resolved: Resolved,
    links: Links,
    roles: Roles,
    units: Units,
    shapes: Shapes,
    custom_bounds: Table64,
    boxes: Table64,
    players: Players,
    playbacks: Playbacks,
    reels: Reels,
    tracks: Tracks,
    key_times: Floats,
    keys: Fours,
    channels: Channels,
    memories: Memories,
    deformers: Deformers,
    joints: Int64s,
    bones: Bones,
    reaches: Reaches,
    weights: Fours,
    jobs: Int32s,
    chains: Int32s,
    tickets: Int64s,
    calls: Int64s,
    stages: int,
    stamp: int,
    joins: int,
    rounding: float,
    dt: float,
) -> None:
    """Take jobs until none is left. A unit goes through all `stages` while it is in the CPU's cache.

    NEWS is set if an animator has finished or come to rest.
    """
    nodes, bounds = (authored, resolved, roles), (shapes, custom_bounds, rounding, boxes)
    clips, state = (reels, tracks, key_times, keys), (channels, memories, deformers, weights)
    seat, carry = take_seat(tickets, calls), stages == CARRY
    while True:
        job = next_job(tickets, seat, len(jobs))
        if job == NONE:
            leave_seat(tickets, seat)
            return
        unit, chain = units[0 if carry else jobs[job]], int64(0)
        number = int64(unit.first_player) if stages & SAMPLE else 0
        while number:
            player = players[number]
            if player.advancing:
                if advance(player, playbacks[number], reels, dt):
                    tickets[NEWS] = 1
                write_pose(player, playbacks[number], clips, state, nodes, stamp)
            number = int64(player.next)
        head = int64(jobs[job]) if carry else int64(unit.first_head) if stages & PLACE else 0
        while head:
            chain = _place(head, chain, links, nodes, bounds, stamp, joins, carry)
            head = 0 if carry else int64(roles[head].next_head)
        number = int64(unit.first_deformer) if stages & BOUND else 0
        while number:
            deformer = deformers[number]
            if resolved[deformer.row].batch != NONE and has_moved(deformer, joints, resolved, roles, stamp):
                write_bounds(deformer, (joints, bones, reaches, weights), nodes, bounds)
                roles[deformer.row].next_moved, chain = chain, int64(deformer.row)
            number = int64(deformer.next)
        chains[job] = chain


@brief_kernel
def collect(roles: Roles, boxes: Table64, chains: Int32s, rows: Int32s, found: Table64) -> int:
    """List the rows that the jobs linked, and their boxes."""
    count = 0
    for row in chains:
        while row:
            rows[count] = row
            for k in range(6):
                found[count, k] = boxes[row, k]
            count, row = count + 1, roles[row].next_moved
    return count


@brief_kernel
def find_carriers(
    authored: Authored,
    resolved: Resolved,
    links: Links,
    roles: Roles,
    queue: Int32s,
    joins: int,
    tops: Int32s,
) -> tuple[int, int]:
    """List the topmost edited nodes that have only moved, and have a unit's node at or below them.

    Returns how many there are, and how many of those are heads.
    """
    count = heads = 0
    for row in queue:
        if roles[row].planned and _has_only_moved(authored, resolved, links, int64(row), joins):
            above = links[row].parent
            while above != NONE and links[above].mark != DIRTY:
                above = links[above].parent
            tops[count] = row
            count, heads = count + (above == NONE), heads + (above == NONE and roles[row].head == row)
    return count, heads


@brief_kernel
def mark_heads(links: Links, queue: Int32s, counts: Counts, roles: Roles, units: Units, jobs: Int32s) -> None:
    """Leave it to the next commit to place and bound these units."""
    for job in jobs:
        head = int64(units[job].first_head)
        while head:
            mark(links, queue, counts[0], head)
            head = int64(roles[head].next_head)


@brief_kernel
def note_moved(roles: Roles, units: Units, rows: Int32s, stamp: int, stale: Int32s, count: int) -> int:
    """Stamp rows, and add their units to the `count` in `stale`, whose models need new bounds."""
    for row in rows:
        role = roles[row]
        if role.unit:
            unit, role.stamp = units[role.unit], stamp
            if unit.first_deformer and unit.stamp != stamp:
                unit.stamp, stale[count] = stamp, role.unit
                count += 1
    return count


@brief_kernel
def show(
    authored: Authored,
    resolved: Resolved,
    links: Links,
    roles: Roles,
    queue: Int32s,
    counts: Counts,
    players: Players,
    playbacks: Playbacks,
    reels: Reels,
    tracks: Tracks,
    key_times: Floats,
    keys: Fours,
    channels: Channels,
    memories: Memories,
    deformers: Deformers,
    weights: Fours,
    numbers: Int32s,
    stamp: int,
) -> None:
    """Write some animators' poses as edits, for the next commit."""
    clips, state = (reels, tracks, key_times, keys), (channels, memories, deformers, weights)
    for number in numbers:
        player = players[number]
        write_pose(player, playbacks[number], clips, state, (authored, resolved, roles), stamp)
        for k in range(player.channels):
            row = row_of(resolved, channels[player.first_channel + k].node)
            if row and roles[row].stamp == stamp:
                mark(links, queue, counts[0], row)
