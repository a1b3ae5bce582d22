"""The tight loop of the 2D walk: a run of siblings that have no children and nothing unusual."""

from typing import Any

from sightcull._kernels import affine
from sightcull._kernels.arrays import int64
from sightcull._kernels.compiler import helper
from sightcull._kernels.flat_layout import (
    BEHIND,
    CLIPS,
    EXPANSE,
    FRAMES,
    PARALLAX,
    SCREEN_FIXED,
    TOP_LEVEL,
    Z_ABSOLUTE,
)
from sightcull._kernels.flat_order import add_member
from sightcull._kernels.node_layout import FLAT, NONE
from sightcull._kernels.prefetch import AHEAD, prefetch
from sightcull._kernels.resolve import packed_color
from sightcull._kernels.walk_layout import ON_SCREEN, Z_SHIFT

_Z_LIMIT = 2**31 - 1


@helper
def z_of(node: Any, level: Any) -> int:
    return int64(node.z_index) + (0 if node.flags & Z_ABSOLUTE else int64(level.z))


@helper
def tinted(tint: Any, color: Any) -> Any:
    return tint[0] * color[0], tint[1] * color[1], tint[2] * color[2], tint[3] * color[3]


@helper
def stratum_of(level: Any, top_levels: int) -> int:
    """A root follows the top-level nodes of the roots before it."""
    return int64(level.stratum if level.in_2d else level.stratum & ON_SCREEN | top_levels)


@helper
def add_sighting(
    sightings: Any, expanses: Any, found: Any, look: Any, row: int, matrix: Any, stratum: int, z: int
) -> Any:
    """Returns it, for the caller to fill in its clip and colour."""
    found.seen += 1
    found.on_screen += stratum >= ON_SCREEN
    sightings[found.tail].next = found.tail = found.seen
    if look.form == EXPANSE:
        expanses[found.expanses] = found.seen
        found.expanses += 1
    else:
        found.pieces += 1 if look.form == FRAMES else look.count
    sighting = sightings[found.seen]
    affine.put_matrix(sighting.matrix, matrix)
    sighting.row, sighting.key = row, stratum | (max(-_Z_LIMIT, min(z, _Z_LIMIT)) + _Z_LIMIT) << Z_SHIFT
    return sighting


@helper
def walk_leaves(
    nodes: Any,
    links: Any,
    looks: Any,
    lookout: Any,
    found: Any,
    level: Any,
    hits: Any,
    sightings: Any,
    expanses: Any,
    members: Any,
) -> int:
    """Go through a level's children, and return the first that needs the general way, or NONE at the end."""
    above, region = affine.matrix_at(level.matrix), affine.rect_at(level.region)
    cursor, last_hit, by_links = int64(level.cursor), int64(level.last_hit), level.by_links
    layers, blind = lookout.layers * level.seen_into, level.blind
    tests, room = lookout.frustum and not level.inside, len(sightings) - 2
    eligible = tested = 0
    while True:
        if by_links:
            row = cursor
            if row == NONE:
                break
            cursor = int64(links[row].next)
        elif cursor < last_hit:
            prefetch(nodes, hits[min(cursor + AHEAD, last_hit - 1)])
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
        if max(found.seen, found.members) >= room:
            break  # the general way finds that too, and asks for more
        if level.sorts:
            y = (
                level.sorter_y[0] * node.position[0]
                + level.sorter_y[1] * node.position[1]
                + level.sorter_y[2]
            )
            add_member(members, found, int64(level.first_member), y)
        stratum, z = stratum_of(level, found.top_levels), z_of(node, level)
        sighting = add_sighting(sightings, expanses, found, look, row, matrix, stratum, z)
        sighting.clip, sighting.color = (
            level.clip,
            packed_color(tinted(tinted(level.tint, node.tint), node.color)),
        )
    level.cursor = cursor
    found.tested += tested
    found.eligible += eligible * (not lookout.hierarchy)
    return row
