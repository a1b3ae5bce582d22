"""The tight loop of the 2D walk: a run of siblings that have no children and nothing unusual."""

from typing import Any

from sightcull._kernels import affine
from sightcull._kernels.arrays import int64
from sightcull._kernels.compiler import helper
from sightcull._kernels.flat_fill import add_sighting, has_room, order_key, tinted
from sightcull._kernels.flat_layout import (
    BEHIND,
    CLIPS,
    PARALLAX,
    SCREEN_FIXED,
    TOP_LEVEL,
    Z_ABSOLUTE,
)
from sightcull._kernels.flat_order import add_member
from sightcull._kernels.node_layout import FLAT, NONE
from sightcull._kernels.prefetch import AHEAD, prefetch
from sightcull._kernels.walk_layout import ON_SCREEN


@helper
def z_of(node: Any, level: Any) -> int:
    return int64(node.z_index) + (0 if node.flags & Z_ABSOLUTE else int64(level.z))


@helper
def stratum_of(level: Any, top_levels: int) -> int:
    """A root follows the top-level nodes of the roots before it."""
    return int64(level.stratum if level.in_2d else level.stratum & ON_SCREEN | top_levels)


@helper
def id_of(resolved: Any, row: int) -> int:
    return int64(resolved[row].generation) << 32 | row


@helper
def walk_leaves(tree: Any, lookout: Any, level: Any, hits: Any, members: Any, haul: Any) -> int:
    """Go through a level's children, and return the first that needs the general way, or NONE at the end."""
    (nodes, resolved, links, looks, parts), found = tree, haul[0][0]
    above, region = affine.matrix_at(level.matrix), affine.rect_at(level.region)
    cursor, last_hit, by_links = int64(level.cursor), int64(level.last_hit), level.by_links
    layers, blind = lookout.layers * level.seen_into, level.blind
    tests, stratum = lookout.frustum and not level.inside, stratum_of(level, found.top_levels)
    eligible = tested = 0
    while True:
        if by_links:
            row = cursor
            if row == NONE:
                break
            cursor = int64(links[row].next)
        elif cursor < last_hit:
            coming = hits[min(cursor + AHEAD, last_hit - 1)]
            prefetch(nodes, coming)
            prefetch(resolved, coming)
            row, cursor = int64(hits[cursor]), cursor + 1
        else:
            row = NONE
            break
        node = nodes[row]
        if not node.visible:
            continue
        if links[row].first_child != NONE:
            break
        if not node.kind & FLAT:
            continue
        look = looks[node.look + 1]
        if node.flags & (TOP_LEVEL | BEHIND) | look.traits & (CLIPS | PARALLAX | SCREEN_FIXED):
            break
        if not (look.form and node.layers & layers):
            continue
        eligible += 1
        if blind:
            continue
        matrix = affine.times(above, affine.local_matrix(node))
        tested += tests
        if tests and affine.misses(affine.span(matrix, affine.own_rect(node, look)), region):
            continue
        if not affine.is_sane(matrix):
            continue
        if not has_room(haul, look):
            break  # the general way finds that too, and asks for more
        if level.sorts:
            y = (
                level.sorter_y[0] * node.position[0]
                + level.sorter_y[1] * node.position[1]
                + level.sorter_y[2]
            )
            add_member(members, found, int64(level.first_member), y)
        seen = id_of(resolved, row), order_key(stratum, z_of(node, level)), int64(level.clip)
        add_sighting(haul, parts, lookout, node, look, matrix, tinted(level.tint, node.tint), seen)
    level.cursor = cursor
    found.tested += tested
    found.eligible += eligible * (not lookout.hierarchy)
    return row
