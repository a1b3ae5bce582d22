"""Where a view puts 2D nodes in its picture, for the walk and for questions about single nodes."""

from typing import Any

from sightcull._kernels import affine
from sightcull._kernels.arrays import Int32s, Int64sIn, Table64, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.flat_layout import ANCHORED, PARALLAX, SCREEN_FIXED, FlatLooks, Flats
from sightcull._kernels.flat_pose import inherits_from
from sightcull._kernels.node_layout import FLAT, NONE, ROW_MASK, Links
from sightcull._kernels.walk_layout import Lookouts


@helper
def placed(local: Any, look: Any, above: Any, on_screen: bool, lookout: Any) -> Any:
    """From a node's space to the picture, with what the view adds to its position."""
    x, y = local[2], local[5]
    if look.traits & PARALLAX and lookout.of_camera and not on_screen:
        back = affine.inverse(above)
        if affine.is_sane(back):
            centre_x, centre_y = affine.apply(back, lookout.size[0] * 0.5, lookout.size[1] * 0.5)
            x += (1 - look.parallax[0]) * (centre_x - look.parallax_origin[0])
            y += (1 - look.parallax[1]) * (centre_y - look.parallax_origin[1])
    a, b, x, c, d, y = affine.times(above, (local[0], local[1], x, local[3], local[4], y))
    if look.traits & ANCHORED and on_screen:
        x, y = x + look.anchor[0] * lookout.size[0], y + look.anchor[1] * lookout.size[1]
    return a, b, x, c, d, y


@kernel
def outlines(
    nodes: Flats,
    links: Links,
    looks: FlatLooks,
    lookouts: Lookouts,
    ids: Int64sIn,
    chain: Int32s,
    corners: Table64,
) -> None:
    """Write the four corners of what each drawable is culled by. `chain` is scratch as long as `nodes`."""
    lookout = lookouts[0]
    for i in range(len(ids)):
        row, depth = ids[i] & ROW_MASK, 0
        while row != NONE:
            chain[depth] = row
            row, depth = inherits_from(nodes, links, looks, row), depth + int64(nodes[row].kind & FLAT != 0)
        row, on_screen = int64(chain[depth - 1]), False
        while row != NONE:
            on_screen |= nodes[row].kind & FLAT != 0 and looks[nodes[row].look + 1].traits & SCREEN_FIXED != 0
            row = int64(links[row].parent)
        matrix = affine.IDENTITY if on_screen else affine.matrix_at(lookout.camera)
        for k in range(depth - 1, -1, -1):
            node = nodes[chain[k]]
            matrix = placed(affine.own_matrix(node), looks[node.look + 1], matrix, on_screen, lookout)
        rect = affine.own_rect(nodes[chain[0]], looks[nodes[chain[0]].look + 1])
        for k in range(4):
            corners[i, 2 * k], corners[i, 2 * k + 1] = affine.apply(
                matrix, rect[2 * (k & 1)], rect[1 + (k & 2)]
            )
