"""The records of one walk of the 2D tree."""

import struct
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import array_type
from sightcull._kernels.piece_layout import CLIP

# What a walk is asked.
LOOKOUT = np.dtype(
    [
        ("camera", np.float64, 6),  # from the world to the picture
        ("size", np.float64, 2),
        ("clock", np.float64),
        ("layers", np.int64),
        ("tally", np.int64),  # the first column of the tallies for these layers, or NONE
        ("sees_world", np.bool_),  # or else only what is fixed to the screen
        ("of_camera", np.bool_),  # or else there is no parallax, and nothing fixed to the screen
        ("frustum", np.bool_),
        ("hierarchy", np.bool_),
    ],
    align=True,
)
LOOKOUT_BYTES = struct.Struct("9d2q4?")  # it fills one ten times faster than NumPy does

# What it counts. `eligible` are the shown drawables on the lookout's layers. `shuffled` is whether draw order
# may differ from the order of the walk.
_FINDINGS = ("seen", "on_screen", "pieces", "paints", "expanses", "clips", "tested", "eligible", "shuffled")
# The last sighting in draw order, the members of unfinished y-sorts, and the top-level nodes met so far.
_PROGRESS = ("tail", "members", "top_levels")
FINDINGS = np.dtype([(name, np.int64) for name in (*_FINDINGS, *_PROGRESS)], align=True)

# What the children of one node inherit, and how far the walk has got among them.
LEVEL = np.dtype(
    [
        ("matrix", np.float64, 6),
        ("region", np.float64, 4),
        ("tint", np.float32, 4),
        ("sorter_y", np.float64, 3),  # the row that gives Y in the space of the outermost sorter
        ("z", np.int64),
        ("stratum", np.int64),  # the parts of the order key that are not z
        *[(name, np.int32) for name in ("clip", "cursor", "first_hit", "last_hit", "first_member")],
        ("before", np.int32),  # the sighting that this node's block follows
        ("behind_after", np.int32),  # the one that its next child with `behind_parent` will follow
        ("by_links", np.bool_),  # the cursor is a row, and not a place among the hits
        ("inside", np.bool_),  # all that moves with it is in the region
        ("blind", np.bool_),  # nothing that moves with it is
        ("seen_into", np.bool_),  # the lookout sees the space that it is in
        ("in_2d", np.bool_),  # it or an ancestor is a 2D node
        ("behind", np.bool_),
        ("sorts", np.bool_),
        ("ends_sort", np.bool_),
    ],
    align=True,
)

# An expanse in view, which Python asks for its pieces after the walk.
SEEN_EXPANSE = np.dtype(
    [("matrix", np.float64, 6), *[(name, np.int64) for name in ("sighting", "look", "color", "clip")]],
    align=True,
)

# A drawable in view, with the range of its pieces. Sightings are a linked list, of which the first is only
# the head. Sorted by `key`, that list is the draw order.
SIGHTING = np.dtype(
    [("key", np.int64), *[(name, np.int32) for name in ("row", "next", "first", "last")]],
    align=True,
)
# A key is ON_SCREEN, then z, then the number of the top-level node that the drawable moves with.
ON_SCREEN, Z_SHIFT = 1 << 62, 30

Lookouts: TypeAlias = Annotated[NDArray[np.void], array_type(LOOKOUT)]
Findings: TypeAlias = Annotated[NDArray[np.void], array_type(FINDINGS)]
Levels: TypeAlias = Annotated[NDArray[np.void], array_type(LEVEL)]
Sightings: TypeAlias = Annotated[NDArray[np.void], array_type(SIGHTING)]
Clips: TypeAlias = Annotated[NDArray[np.void], array_type(CLIP)]
Expanses: TypeAlias = Annotated[NDArray[np.void], array_type(SEEN_EXPANSE)]
