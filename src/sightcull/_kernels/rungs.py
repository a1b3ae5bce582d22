"""Which of its ladder's loaded levels each node draws."""

from sightcull._kernels.arrays import Floats, Int32s, Int64s, Table64In, int64
from sightcull._kernels.compiler import kernel
from sightcull._kernels.node_layout import Authored

# A finer level is given up only once the coarser is well within the tolerance, so that it cannot flicker.
SLACK = 0.75


@kernel
def find_changes(
    authored: Authored,
    rows: Int32s,
    ladders: Int32s,
    sharpness: Floats,
    loaded: Int64s,
    errors: Table64In,
    tolerance: float,
    rung_of_look: Int32s,
    places: Int32s,
    changes: Int64s,
) -> int:
    """Write the places of the nodes that must change, and `look << 32 | new rung` for each; count them.

    `loaded` has a bit for each rung of a ladder that its nodes may draw. A node takes the first that is good
    enough, or else the last. A look whose rung is negative is out of date.
    """
    count = 0
    for i in range(len(rows)):
        ladder, look = ladders[i], authored[rows[i]].look
        shown, left, rung = rung_of_look[look], loaded[ladder], 0
        while left > 1:
            if left & 1 and errors[ladder, rung] * sharpness[i] <= tolerance * (
                SLACK if rung < shown else 1.0
            ):
                break
            left, rung = left >> 1, rung + 1
        places[count], changes[count] = i, int64(look) << 32 | rung
        count += rung != shown
    return count
