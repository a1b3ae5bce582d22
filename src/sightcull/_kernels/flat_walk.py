"""The walk of the 2D tree that finds what a view sees.

Without `hierarchy` it is item mode: it composes every shown node's matrix and tests every drawable. With it,
cached bounds drop and accept whole branches, and a parent's index picks its children. A drawable that is
tested meets the same test in both, and the bounds are wider than that test, so both find the same.
"""

from typing import Any

from sightcull._kernels import affine, radix
from sightcull._kernels.arrays import Int32s, Int64s, Table64, int64
from sightcull._kernels.box_layout import Blocks
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.flat_children import SLACK, find_children, visit_hits
from sightcull._kernels.flat_fill import add_sighting, has_room, order_key
from sightcull._kernels.flat_layout import (
    BEHIND,
    CLIPS,
    SCREEN_FIXED,
    STRAYS,
    Y_SORT,
    Branches,
    FlatLooks,
    Flats,
    Tallies,
)
from sightcull._kernels.flat_leaves import sorter_of, stratum_of, walk_leaves, z_of
from sightcull._kernels.flat_order import add_member, move_behind, sort_members
from sightcull._kernels.flat_outlines import placed
from sightcull._kernels.node_layout import FLAT, NONE, ROOT, Links, Resolved
from sightcull._kernels.pairs import color_at, put_color, tinted
from sightcull._kernels.piece_layout import NO_CLIP, Parts, Pieces
from sightcull._kernels.walk_layout import ON_SCREEN, Clips, Expanses, Findings, Levels, Lookouts, Sightings

# The two levels that nodes start from when they inherit nothing.
_SCREEN, _WORLD = 0, 1


@helper
def _start(level: Any, matrix: Any, size: Any, seen_into: bool, stratum: int) -> None:
    affine.put_matrix(level.matrix, matrix)
    affine.put_rect(level.region, (0.0, 0.0, size[0], size[1]))
    affine.put_rect(level.tint, (1.0, 1.0, 1.0, 1.0))
    level.z, level.stratum, level.clip, level.cursor, level.last_hit = 0, stratum, NO_CLIP, ROOT, 0
    level.by_links, level.seen_into, level.blind = True, seen_into, not seen_into
    level.inside = level.in_2d = level.sorts = False


@helper
def _narrowed(region: Any, clip: Any) -> Any:
    """Written so that a clip of NaN leaves the region as it is."""
    return (
        clip[0] if clip[0] > region[0] else region[0],
        clip[1] if clip[1] > region[1] else region[1],
        clip[2] if clip[2] < region[2] else region[2],
        clip[3] if clip[3] < region[3] else region[3],
    )


@kernel
def walk(
    nodes: Flats,
    resolved: Resolved,
    links: Links,
    looks: FlatLooks,
    parts: Parts,
    branches: Branches,
    blocks: Blocks,
    tallies: Tallies,
    blank: Flats,
    lookouts: Lookouts,
    findings: Findings,
    sightings: Sightings,
    expanses: Expanses,
    pieces: Pieces,
    paints: Int32s,
    paint_places: Int32s,
    levels: Levels,
    clips: Clips,
    regions: Table64,
    keyed: radix.Keyed,
    spare: radix.Keyed,
    buckets: Int32s,
    hits: Int32s,
    planes: Table64,
    stack: Int64s,
) -> bool:
    """False if it needs more room. `hits` holds every item, and what Python grows together is equally long.

    `blank` stands in for nodes that are not 2D. `regions` gets what each clip leaves of the picture.
    """
    lookout, found, room = lookouts[0], findings[0], len(levels) - 2
    layers, frustum, hierarchy = lookout.layers, lookout.frustum, lookout.hierarchy
    tree, haul = (
        (nodes, links, looks, parts),
        (findings, sightings, expanses, pieces, paints, paint_places),
    )
    for i in range(found.paints):  # of the walk before
        paint_places[paints[i]] = NONE
    found.seen = found.on_screen = found.paints = found.shuffled = found.pieces = found.expanses = (
        found.clips
    ) = 0
    found.tested = found.eligible = found.tail = found.members = found.top_levels = 0
    _start(levels[_SCREEN], affine.IDENTITY, lookout.size, lookout.of_camera, int64(ON_SCREEN))
    _start(levels[_WORLD], affine.matrix_at(lookout.camera), lookout.size, lookout.sees_world, int64(0))
    depth, counted = int64(_WORLD), hierarchy and lookout.tally != NONE
    while True:
        level = levels[depth]
        row = walk_leaves(tree, lookout, level, hits, keyed, haul)
        if row == NONE:
            if depth == _WORLD:
                if counted and lookout.sees_world:
                    found.eligible = tallies[ROOT, lookout.tally] + tallies[ROOT, lookout.tally + 1]
                return True
            depth -= 1
            if level.ends_sort:
                sort_members(sightings, keyed, found, int64(level.first_member), spare, buckets)
            if level.behind:
                move_behind(sightings, found, levels[depth], int64(level.before))
            continue

        descends, is_flat = links[row].first_child != NONE, nodes[row].kind & FLAT != 0
        node = nodes[row] if is_flat else blank[0]
        look = looks[node.look + 1]
        free = affine.is_free(node, look)
        space = levels[_SCREEN if look.traits & SCREEN_FIXED or level.stratum >= ON_SCREEN else _WORLD]
        base = space if free else level
        local = affine.local_matrix(node)
        matrix = placed(local, look, affine.matrix_at(base.matrix), base.stratum >= ON_SCREEN, lookout)
        region, inside, blind = affine.rect_at(base.region), base.inside, base.blind
        if look.traits & CLIPS and frustum:
            region = _narrowed(region, affine.span(matrix, affine.as_drawn(affine.rect_at(look.clip))))
            inside, blind = False, blind or region[0] > region[2] or region[1] > region[3]

        seen = look.form != 0 and node.layers & layers != 0 and base.seen_into
        if not hierarchy:
            found.eligible += seen
        elif look.traits & SCREEN_FIXED and level.stratum < ON_SCREEN and counted:
            found.eligible += seen + tallies[row, lookout.tally] + tallies[row, lookout.tally + 1]
        if hierarchy and descends:
            branch = branches[row]
            along, apart = branch.roots[0] | branch.roots[STRAYS], branch.roots[1] | branch.roots[STRAYS + 1]
            if counted:  # a branch with nothing on the lookout's layers
                along, apart = (
                    along * (tallies[row, lookout.tally] > 0),
                    apart * (tallies[row, lookout.tally + 1] > 0),
                )
            if along and not (inside or blind):
                found.tested += 1
                # Widened, or rounding loses the near side of a bound that reaches very far.
                spanned = affine.span(matrix, affine.as_drawn(affine.rect_at(branch.bound)))
                blind = affine.misses(spanned, affine.grown(region, SLACK))
                inside = affine.lies_in(spanned, affine.grown(region, -SLACK))
            descends = apart != 0 or (along != 0 and not blind)
        if seen and frustum and not (inside or blind):
            found.tested += 1
            seen = not affine.misses(
                affine.span(matrix, affine.as_drawn(affine.own_rect(node, look))), region
            )
        seen = seen and not blind and affine.is_sane(matrix)
        if not (seen or descends):
            continue
        if max(depth, found.clips) >= room or not has_room(haul, look):
            found.pieces += look.count
            return False

        found.top_levels += free
        z, stratum, tint = (
            z_of(node, int64(base.z)),
            stratum_of(base, found.top_levels),
            tinted(color_at(base.tint), color_at(node.tint)),
        )
        clip, before = int64(base.clip), found.tail
        if look.traits & CLIPS and not blind:
            affine.put_corners(clips[found.clips].corners, affine.sides(matrix, affine.rect_at(look.clip)))
            affine.put_rect(regions[found.clips], region)
            clips[found.clips].parent, clip = clip, found.clips
            found.clips += 1

        is_member, sorts = base.sorts, node.flags & Y_SORT != 0 and descends
        behind = node.flags & BEHIND != 0 and base.in_2d and not is_member
        first_member, sorter_y = found.members, (0.0, 1.0, 0.0)
        if is_member:
            first_member, sorter_y = int64(base.first_member), affine.times(sorter_of(base), local)[:3]
        if is_member or sorts:
            add_member(keyed, found, first_member, sorter_y[2])
        if seen:
            add_sighting(
                haul,
                parts,
                lookout,
                node,
                look,
                matrix,
                tint,
                (row, order_key(stratum, z), clip),
            )
        if not descends:
            if behind:
                move_behind(sightings, found, level, before)
            continue

        depth += 1
        below = levels[depth]
        affine.put_matrix(below.matrix, matrix)
        affine.put_rect(below.region, region)
        put_color(below.tint, tint)
        below.sorter_y[0], below.sorter_y[1], below.sorter_y[2] = sorter_y
        below.z, below.stratum, below.clip, below.first_member = z, stratum, clip, first_member
        below.before = below.behind_after = before
        below.inside, below.blind, below.seen_into = inside, blind, base.seen_into
        below.in_2d, below.behind = is_flat or level.in_2d, behind
        below.sorts, below.ends_sort = sorts, sorts and not is_member
        below.by_links, below.cursor = True, links[row].first_child
        below.first_hit = below.last_hit = level.last_hit

        # Where most children are wanted, their links are a cheaper way to tree order than a sort.
        enough = (resolved[row].children + 1) // 2
        if hierarchy and not (inside and branches[row].held[0] + branches[row].held[STRAYS] >= enough):
            count = find_children(blocks, branches[row], below, space, found, planes, stack, hits)
            if count < enough:
                if found.members + count > room:
                    return False
                visit_hits(links, hits, below, count, keyed, found.members, spare, buckets)
