"""The walk of the 2D tree that finds what a view sees.

Without `hierarchy` it is item mode: it composes every shown node's matrix and tests every drawable. With it,
cached bounds drop and accept whole branches, and a parent's index picks its children. A drawable that is
tested meets the same test in both, and the bounds are wider than that test, so both find the same.
"""

from typing import Any

from sightcull._kernels import affine, radix
from sightcull._kernels.arrays import Int32s, Int64s, Int64sIn, Table64, int64
from sightcull._kernels.box_layout import LARGEST, Blocks
from sightcull._kernels.box_query import descend
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.flat_layout import (
    BEHIND,
    CLIPS,
    EXPANSE,
    FRAMES,
    PARALLAX,
    SCREEN_FIXED,
    Y_SORT,
    Z_ABSOLUTE,
    Branches,
    FlatLooks,
    Flats,
    Tallies,
)
from sightcull._kernels.flat_order import add_member, move_behind, sort_members
from sightcull._kernels.node_layout import FLAT, NONE, ROOT, Links, Resolved
from sightcull._kernels.piece_layout import NO_CLIP
from sightcull._kernels.prefetch import AHEAD, prefetch
from sightcull._kernels.resolve import packed_color
from sightcull._kernels.walk_layout import ON_SCREEN, Z_SHIFT, Clips, Findings, Levels, Lookouts, Sightings

# In pixels: more than float64 can be off by near the picture.
_SLACK = 2.0**-16
_Z_LIMIT = 2**31 - 1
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
def _placed(local: Any, look: Any, above: Any, on_screen: bool, lookout: Any) -> Any:
    """From a node's space to the picture, with what the view adds to its position."""
    x, y = local[2], local[5]
    if look.traits & SCREEN_FIXED:
        x, y = x + look.anchor[0] * lookout.size[0], y + look.anchor[1] * lookout.size[1]
    elif look.traits & PARALLAX and lookout.of_camera and not on_screen:
        back = affine.inverse(above)
        if affine.is_sane(back):
            centre_x, centre_y = affine.apply(back, lookout.size[0] * 0.5, lookout.size[1] * 0.5)
            x += (1 - look.parallax[0]) * (centre_x - look.parallax_origin[0])
            y += (1 - look.parallax[1]) * (centre_y - look.parallax_origin[1])
    return affine.times(above, (local[0], local[1], x, local[3], local[4], y))


@helper
def _narrowed(region: Any, clip: Any) -> Any:
    """Written so that a clip of NaN leaves the region as it is."""
    return (
        clip[0] if clip[0] > region[0] else region[0],
        clip[1] if clip[1] > region[1] else region[1],
        clip[2] if clip[2] < region[2] else region[2],
        clip[3] if clip[3] < region[3] else region[3],
    )


@helper
def _aim(planes: Any, level: Any) -> None:
    """The sides of the level's region, as planes in its own space. No inverse is needed for that."""
    m, region = level.matrix, level.region
    affine.put_rect(planes[0], (m[0], m[1], 0.0, m[2] - region[0] + _SLACK))
    affine.put_rect(planes[1], (m[3], m[4], 0.0, m[5] - region[1] + _SLACK))
    affine.put_rect(planes[2], (-m[0], -m[1], 0.0, region[2] - m[2] + _SLACK))
    affine.put_rect(planes[3], (-m[3], -m[4], 0.0, region[3] - m[5] + _SLACK))
    if not level.seen_into:  # only endless bounds pass, and all that is fixed to the screen has such
        affine.put_rect(planes[0], (1.0, 0.0, 0.0, -2 * LARGEST))


@helper
def _in_tree_order(
    links: Any, hits: Any, level: Any, keyed: Any, start: int, spare: Any, buckets: Any
) -> None:
    """Turn the level's hits from items into rows. A child that both tracks found is listed once."""
    count = int64(level.last_hit - level.first_hit)
    for i in range(count):
        row = hits[level.first_hit + i] >> 1
        keyed[start + i].key, keyed[start + i].first = links[row].joined, row
    radix.sort(keyed, start, start + count, spare, buckets)
    level.last_hit = level.first_hit
    for i in range(start, start + count):
        hits[level.last_hit] = keyed[i].first
        level.last_hit += i == start or keyed[i].first != keyed[i - 1].first


@kernel
def walk(
    nodes: Flats,
    resolved: Resolved,
    links: Links,
    looks: FlatLooks,
    branches: Branches,
    blocks: Blocks,
    tallies: Tallies,
    blank: Flats,
    lookouts: Lookouts,
    findings: Findings,
    levels: Levels,
    sightings: Sightings,
    expanses: Int32s,
    clips: Clips,
    regions: Table64,
    keyed: radix.Keyed,
    spare: radix.Keyed,
    buckets: Int32s,
    hits: Int32s,
    planes: Table64,
    stack: Int64s,
) -> bool:
    """False if it needs more room. `levels` to `spare` are equally long, and `hits` holds every item.

    `blank` stands in for nodes that are not 2D. `regions` gets what each clip leaves of the picture.
    """
    lookout, found, room = lookouts[0], findings[0], len(levels) - 2
    layers, frustum, hierarchy = lookout.layers, lookout.frustum, lookout.hierarchy
    found.seen = found.on_screen = found.pieces = found.expanses = found.clips = 0
    _start(levels[_SCREEN], affine.IDENTITY, lookout.size, lookout.of_camera, int64(ON_SCREEN))
    _start(levels[_WORLD], affine.matrix_at(lookout.camera), lookout.size, lookout.sees_world, int64(0))
    depth, tail, members, top_levels, tested, eligible = int64(_WORLD), int64(0), int64(0), 0, 0, 0
    while depth >= _WORLD:
        level = levels[depth]
        row = int64(level.cursor)
        if level.by_links:
            if row != NONE:
                level.cursor = links[row].next
        elif row < level.last_hit:
            prefetch(nodes, hits[min(row + AHEAD, level.last_hit - 1)])
            level.cursor, row = row + 1, int64(hits[row])
        else:
            row = NONE
        if row == NONE:
            depth -= 1
            if depth >= _WORLD and level.ends_sort:
                tail = sort_members(
                    sightings, keyed, int64(level.first_member), members, tail, spare, buckets
                )
                members = int64(level.first_member)
            if depth >= _WORLD and level.behind:
                tail = move_behind(sightings, levels[depth], int64(level.before), tail)
            continue

        node, descends = nodes[row], links[row].first_child != NONE
        is_flat = node.kind & FLAT != 0
        if not node.visible or not (is_flat or descends):
            continue
        if not is_flat:
            node = blank[0]
        look = looks[node.look + 1]
        free = affine.is_free(node, look)
        base = levels[_SCREEN if look.traits & SCREEN_FIXED else _WORLD] if free else level
        local = affine.local_matrix(node)
        matrix = _placed(local, look, affine.matrix_at(base.matrix), base.stratum >= ON_SCREEN, lookout)
        region, inside, blind = affine.rect_at(base.region), base.inside, base.blind
        if look.traits & CLIPS and frustum:
            region = _narrowed(region, affine.span(matrix, affine.as_drawn(affine.rect_at(look.clip))))
            inside, blind = False, blind or region[0] > region[2] or region[1] > region[3]

        seen = look.form != 0 and node.layers & layers != 0 and base.seen_into
        if not hierarchy:
            eligible += seen
        elif look.traits & SCREEN_FIXED:
            eligible += seen + tallies[row, lookout.tally]
        if hierarchy and descends:
            branch = branches[row]
            if branch.roots[0] and not (inside or blind):
                tested += 1
                # Widened, or rounding loses the near side of a bound that reaches very far.
                spanned = affine.span(matrix, affine.as_drawn(affine.rect_at(branch.bound)))
                blind = affine.misses(spanned, affine.grown(region, _SLACK, _SLACK))
                inside = affine.lies_in(spanned, affine.grown(region, -_SLACK, -_SLACK))
            descends = branch.roots[1] != 0 or (branch.roots[0] != 0 and not blind)
        if seen and frustum and not (inside or blind):
            tested += 1
            seen = not affine.misses(affine.span(matrix, affine.own_rect(node, look)), region)
        seen = seen and not blind and affine.is_sane(matrix)
        if not (seen or descends):
            continue
        if max(depth, found.seen, found.clips, members) >= room:
            return False

        z = int64(node.z_index) + (0 if node.flags & Z_ABSOLUTE else base.z)
        stratum, clip, before = base.stratum, int64(base.clip), tail
        if free or not level.in_2d:  # a root: it follows the top-level nodes of the roots before it
            top_levels += free
            stratum = stratum & ON_SCREEN | top_levels
        above, own = base.tint, node.tint
        tint = above[0] * own[0], above[1] * own[1], above[2] * own[2], above[3] * own[3]
        if look.traits & CLIPS and not blind:
            affine.put_corners(clips[found.clips].corners, matrix, affine.rect_at(look.clip))
            affine.put_rect(regions[found.clips], region)
            clips[found.clips].parent, clip = clip, found.clips
            found.clips += 1

        is_member, sorts = base.sorts, node.flags & Y_SORT != 0 and descends
        behind = node.flags & BEHIND != 0 and base.in_2d and not is_member
        first_member, sorter_y = members, (0.0, 1.0, 0.0)
        if is_member:
            first_member, y = int64(base.first_member), base.sorter_y
            sorter_y = affine.times((y[0], y[1], y[2], 0.0, 0.0, 0.0), local)[:3]
        if is_member or sorts:
            members = add_member(keyed, first_member, members, sorter_y[2], tail)

        if seen:
            found.seen += 1
            found.on_screen += stratum >= ON_SCREEN
            sightings[tail].next = tail = found.seen
            sighting, own = sightings[tail], node.color
            affine.put_matrix(sighting.matrix, matrix)
            sighting.key = stratum | (max(-_Z_LIMIT, min(z, _Z_LIMIT)) + _Z_LIMIT) << Z_SHIFT
            sighting.row, sighting.clip = row, clip
            sighting.color = packed_color(
                (tint[0] * own[0], tint[1] * own[1], tint[2] * own[2], tint[3] * own[3])
            )
            if look.form == EXPANSE:
                expanses[found.expanses] = tail
                found.expanses += 1
            else:
                found.pieces += 1 if look.form == FRAMES else look.count
        if not descends:
            if behind:
                tail = move_behind(sightings, level, before, tail)
            continue

        depth += 1
        below = levels[depth]
        affine.put_matrix(below.matrix, matrix)
        affine.put_rect(below.region, region)
        affine.put_rect(below.tint, tint)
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
        if hierarchy and not (inside and branches[row].held[0] >= enough):
            count = int64(below.first_hit)
            for track in range(1 if blind else 0, 2):
                if branches[row].roots[track]:
                    _aim(planes, levels[_WORLD] if track else below)
                    root = int64(branches[row].roots[track])
                    count, tests = descend(blocks, root, planes, hierarchy, stack, hits, count)
                    tested += tests
            if count - below.first_hit < enough:
                if members + count - below.first_hit > room:
                    return False
                below.by_links, below.cursor, below.last_hit = False, below.first_hit, count
                _in_tree_order(links, hits, below, keyed, members, spare, buckets)
    found.tested, found.eligible = tested, eligible
    return True


@kernel
def meets_picture(nodes: Flats, looks: FlatLooks, lookouts: Lookouts, lineage: Int64sIn) -> bool:
    """The test that a drawable would meet with no clip. `lineage` is the 2D rows from its top down to it."""
    lookout, node = lookouts[0], nodes[lineage[-1]]
    on_screen = looks[nodes[lineage[0]].look + 1].traits & SCREEN_FIXED != 0
    matrix = affine.IDENTITY if on_screen else affine.matrix_at(lookout.camera)
    for row in lineage:
        matrix = _placed(
            affine.local_matrix(nodes[row]), looks[nodes[row].look + 1], matrix, on_screen, lookout
        )
    rect = affine.span(matrix, affine.own_rect(node, looks[node.look + 1]))
    picture = 0.0, 0.0, lookout.size[0], lookout.size[1]
    return bool(affine.is_sane(matrix) and not affine.misses(rect, picture))
