"""The records of caster culling."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import array_type

FACES = 6
PATCHES = 16  # a map has so many squares a side, by which it is drawn again in part
# Four, and one behind a face or beyond a cascade. A large box behind a face is not outside any of the four.
SIDES = 5
# A frustum has six planes and one at infinity. Four inside and three outside give the most.
HULL_PLANES = 16
# Those, and a box round the light's range, and the sides of a single face.
MOST_BOUNDS = HULL_PLANES + 6 + SIDES

# Where a caster must be. A light shines on the part of a ball that is within an angle of `axis`; a sun's is
# all of space. All tests are grown by `margin`, and by `spread` for each metre from the light.
VOLUME = np.dtype(
    [
        ("position", np.float64, 3),
        ("axis", np.float64, 3),
        *((name, np.float64) for name in ("range", "cos", "sin", "margin", "spread")),
        ("hull", np.float64, (HULL_PLANES, 4)),
        ("hull_count", np.int64),  # 0 for the light's whole volume
        ("outer", np.float64, (6, 4)),  # the frustum's planes that a lamp is outside, with it as their origin
        ("outer_count", np.int64),
        ("sides", np.float64, (FACES, SIDES, 4)),  # of each face or of a cascade, which are not grown
        ("face_count", np.int64),
    ],
    align=True,
)

# A caster in a volume. `mark` is a hash of all that its shadow depends on, and `faces` has a bit for each.
FOUND = np.dtype(
    [("box", np.float32, 6), ("mark", np.uint64), ("row", np.int32), ("code", np.int32), ("faces", np.int64)],
    align=True,
)

# By code, which is `look << 1` and the node's TRANSLUCENT bit. Casters of one `kind` share a draw call; NONE
# casts nothing. No two kinds ever have the same `salt`. `checked` is the cull that last asked for them.
CASTING = np.dtype(
    [("kind", np.int32), ("posed", np.bool_), ("salt", np.uint64), ("checked", np.int64)], align=True
)

Volumes: TypeAlias = Annotated[NDArray[np.void], array_type(VOLUME)]  # of length 1
Found: TypeAlias = Annotated[NDArray[np.void], array_type(FOUND)]
Castings: TypeAlias = Annotated[NDArray[np.void], array_type(CASTING)]
