"""The records of 2D nodes, their looks and their cached bounds."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import array_type
from sightcull._kernels.node_layout import AUTHORED

assert AUTHORED.fields is not None
_SHARED = ("color", "size", "look", "template", "layers", "visible", "kind", "flags")
_FIELDS: Any = {
    "position": ((np.float64, 2), 0),
    "rotation": ((np.float64, 3), 16),  # the angle, its cosine and its sine
    "scale": ((np.float64, 2), 40),
    "phase": (np.float64, 56),  # a sprite's animation is at `phase + fps * clock`
    "tint": ((np.float32, 4), 64),
    "fps": (np.float32, 80),
    "z_index": (np.int32, 84),
    **{name: AUTHORED.fields[name] for name in _SHARED},  # a sprite that has no size of its own has -1
}
# Another view of the authored records, for the rows whose kind is FLAT.
AUTHORED_2D = np.dtype(_FIELDS)
Z_ABSOLUTE, BEHIND, Y_SORT, TOP_LEVEL, FLIP_X, FLIP_Y, ONCE = 1, 2, 4, 8, 16, 32, 64
# Added to an animation's time, because sums of time steps fall just short of where they should land.
NUDGE = 1e-6

# What nodes share or seldom have. A node's record is number `look + 1`, and the first is blank.
LOOK = np.dtype(
    [
        ("form", np.int32),
        ("traits", np.int32),
        ("first", np.int32),  # its parts in the pool: a sprite's frames, or one for each paint of an expanse
        ("count", np.int32),
        ("size", np.float64, 2),  # of a sprite that has none of its own
        ("pivot", np.float64, 2),
        ("margin", np.float64),
        ("rect", np.float64, 4),  # unless SIZED
        ("clip", np.float64, 4),
        ("parallax", np.float64, 2),
        ("parallax_origin", np.float64, 2),
        ("anchor", np.float64, 2),
    ],
    align=True,
)
NOTHING, FRAMES, PARTS, EXPANSE = range(4)
SIZED, CLIPS, PARALLAX, SCREEN_FIXED, REPEAT_X, REPEAT_Y, ANCHORED = 1, 2, 4, 8, 16, 32, 64

# A node has a bound on two tracks. Track 0 is in its own space, and holds it and all that moves with it.
# Track 1 is in the world, or the picture, and holds its top-level descendants. A parent has four indexes of
# children, in which a child is item `2 * row + track`: number `track` for those that keep their places, and
# number `STRAYS + track` for those that have left them and are still moving.
STRAYS = 2
_BRANCH_FIELDS = [
    ("holder", np.int32),  # the parent that knows this row, plus 1
    ("pending", np.int32),  # children still to be refitted
    ("counted", np.int64),  # what the tallies last saw of it
    ("moved_at", np.uint32),  # the epoch at which an entry last changed; it may wrap
    ("index", np.uint8, 2),  # which of the holder's indexes each entry is in
    ("boxes", np.float32, (2, 4)),  # those entries
    ("next_waiting", np.int32, 2),
    ("bound", np.float32, 4),  # on track 0; min X is above max X if there is none
    ("roots", np.int32, 4),  # of its own indexes
    ("held", np.int32, 4),
    ("first_waiting", np.int32, 4),  # the list of items that wait to get in, which ends with 0
]
BRANCH = np.dtype(_BRANCH_FIELDS, align=True)

# A row's mark is the epoch of its last edit, shifted, and these bits.
DIRTY = 1  # it is in the queue
STALE = 2  # its bound must be worked out again; an ancestor of an edit may turn out not to need that
RECOUNT = 4
STRAYING = 8  # it is among the strays, and each refit looks whether it has stopped
FOLLOWED = 16  # the bounds of another node depend on it
HOLDS_3D = 32  # a 3D node is or was below it
KNOWN = 64  # it is or was a 2D node, or above one
BACKLOG = 128  # it was taken out of the queue, to be refitted in a later frame
EPOCH_SHIFT = 8

# An epoch ends with each cull. Since the last that was not passive, which ended epoch `active`, `edits` rows
# were edited, of which `joins` came or went. `joined` is the tree's count of joins at the last commit.
_LEDGER_FIELDS = ("epoch", "queued", "stirred", "edits", "joins", "active", "joined")
LEDGER = np.dtype([(name, np.int64) for name in _LEDGER_FIELDS], align=True)
EPOCH, QUEUED, STIRRED, EDITS, JOINS, ACTIVE, _ = range(len(_LEDGER_FIELDS))  # Python reads it as integers

Flats: TypeAlias = Annotated[NDArray[np.void], array_type(AUTHORED_2D)]
FlatLooks: TypeAlias = Annotated[NDArray[np.void], array_type(LOOK)]
Branches: TypeAlias = Annotated[NDArray[np.void], array_type(BRANCH)]
Ledgers: TypeAlias = Annotated[NDArray[np.void], array_type(LEDGER)]  # of length 1, as kernels write to it
# Four columns for each watched layer mask: the shown drawables below a row on each track, and what its
# holder has been told of each.
Tallies: TypeAlias = Annotated[NDArray[np.int32], array_type(np.int32, 2)]
