"""The tight loop of the 2D walk: a run of sprites that have no children and nothing unusual."""

from typing import Any

from sightcull._kernels import affine
from sightcull._kernels.arrays import int64, unsigned
from sightcull._kernels.compiler import helper
from sightcull._kernels.flat_fill import flipped, frame_of, list_sighting, order_key, start_piece
from sightcull._kernels.flat_layout import BEHIND, FLIP_X, FLIP_Y, SIZED, TOP_LEVEL, Z_ABSOLUTE
from sightcull._kernels.flat_order import add_member
from sightcull._kernels.node_layout import DRAWABLE, FLAT, NONE
from sightcull._kernels.pairs import color_at, packed, tinted
from sightcull._kernels.prefetch import AHEAD, prefetch
from sightcull._kernels.walk_layout import ON_SCREEN

_DRAWN_IN_2D = FLAT | DRAWABLE


@helper
def z_of(node: Any, above: int) -> int:
    return int64(node.z_index) + (0 if node.flags & Z_ABSOLUTE else above)


@helper
def stratum_of(level: Any, top_levels: int) -> int:
    """A root follows the top-level nodes of the roots before it."""
    return int64(level.stratum if level.in_2d else level.stratum & ON_SCREEN | top_levels)


@helper
def sorter_of(level: Any) -> Any:
    """A matrix whose first row gives Y in the space of the outermost sorter."""
    return level.sorter_y[0], level.sorter_y[1], level.sorter_y[2], 0.0, 0.0, 0.0


@helper
def walk_leaves(tree: Any, lookout: Any, level: Any, hits: Any, members: Any, haul: Any) -> int:
    """Go through a level's children, and return the first that needs the general way, or NONE at the end."""
    (nodes, links, looks, parts), found = tree, haul[0][0]
    above, region = affine.matrix_at(level.matrix), affine.rect_at(level.region)
    cursor, last_hit, by_links = int64(level.cursor), int64(level.last_hit), level.by_links
    layers, blind = lookout.layers, level.blind
    tests, stratum = lookout.frustum and not level.inside, stratum_of(level, found.top_levels)
    tint, clip, z, sorts = color_at(level.tint), int64(level.clip), int64(level.z), level.sorts
    room = min(len(haul[3]) - found.pieces, len(haul[1]) - 2 - max(found.seen, found.members))
    eligible = 0
    while True:
        if by_links:
            row = cursor
            if row == NONE:
                break
            cursor = int64(links[unsigned(row)].next)
        elif cursor < last_hit:
            prefetch(nodes, hits[unsigned(min(cursor + AHEAD, last_hit - 1))])
            row, cursor = int64(hits[unsigned(cursor)]), cursor + 1
        else:
            row = NONE
            break
        node = nodes[unsigned(row)]
        if not node.visible:
            continue
        if links[unsigned(row)].first_child != NONE:
            break
        if node.kind & _DRAWN_IN_2D != _DRAWN_IN_2D or not node.layers & layers:
            continue
        look = looks[unsigned(node.look + 1)]
        if look.traits != SIZED or look.margin or node.flags & (TOP_LEVEL | BEHIND) or room <= 0:
            break
        eligible += 1
        if blind:
            continue
        matrix, rect = affine.times(above, affine.own_matrix(node)), affine.sprite_rect(node, look)
        sides = affine.sides(matrix, flipped(rect, node.flags) if node.flags & (FLIP_X | FLIP_Y) else rect)
        if (tests and affine.misses(affine.span_as_drawn(sides), region)) or not affine.is_sane(matrix):
            continue
        if sorts:
            y = affine.apply(sorter_of(level), node.position[0], node.position[1])[0]
            add_member(members, found, int64(level.first_member), y)
        part = parts[unsigned(frame_of(node, look, parts, lookout.clock))]
        color = packed(tinted(tinted(tint, color_at(node.tint)), color_at(node.color)))
        affine.put_corners(start_piece(haul, found.pieces, part, color, clip).corners, sides)
        list_sighting(haul, row, order_key(stratum, z_of(node, z)), int64(1))
        room -= 1
    level.cursor = cursor
    found.tested += eligible * (tests and not blind)
    found.eligible += eligible * (level.seen_into and not lookout.hierarchy)
    return row
