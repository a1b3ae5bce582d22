"""The records of animation. Number 0 of each array is never used, so 0 means none and new memory is empty.

That holds for the rows and ids of nodes too, because the root is never animated or drawn.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import array_type


def _record(integers: str = "", floats: str = "", flags: str = "", **others: Any) -> np.dtype[np.void]:
    kinds = ((floats, np.float64), (integers, np.int32), (flags, np.bool_))
    plain = [(name, kind) for names, kind in kinds for name in names.split()]
    return np.dtype([*others.items(), *plain], align=True)


POSITION, SCALE, ROTATION, WEIGHTS = range(4)  # those of three numbers come first
STEP, LINEAR, CUBIC = range(3)
PAUSED, PLAYING, ENDED = range(3)
# In place of a clip's number: the values from before the animator took over, or an interrupted fade's.
REST, FROZEN = -1, -2

# Every animated value is four numbers. Morph weights take as many fours as they need.
FOUR = _record(value=(np.float64, 4))

# Shared by all animators that have the same clips. A clip's tracks are in the order of their channels.
REEL = _record("first_track last_track", "duration")
TRACK = _record("channel interpolation count first_time first_key")

# A channel is one value of one node that some clip of an animator sets. It is `held` while one does.
CHANNEL = _record("four", flags="held", node=np.int64, property=np.int16)
# What a channel seldom needs: its value before it was held, and those that a fade last showed and began with.
MEMORY = _record(rest=(np.float64, 4), shown=(np.float64, 4), frozen=(np.float64, 4))

# An animator. It looked for names below the node whose id is `below`, when `joins` stood at `searched`.
PLAYER = _record(
    "row repertoire first_reel first_channel first_memory channels unit next",
    flags="advancing finished",
    below=np.int64,
    searched=np.int64,
)
# The fields of `scene.animation.playback.Playback`, in its order. `old_` is the clip that fades out.
PLAYBACK = np.dtype(
    [
        *[("status", np.int32), ("clip", np.int32), ("time", np.float64), ("speed", np.float64)],
        *[("loop", np.bool_), ("freeze", np.bool_), ("old_loop", np.bool_), ("old_clip", np.int32)],
        *[(name, np.float64) for name in ("old_time", "old_speed", "fade", "faded")],
    ],
    align=True,
)

# Shared by all models with the same mesh and armature. `box` holds the unposed vertices that follow the
# joint, `share` is their total weight, and `above` is the nearest ancestor among the joints, or NONE.
BONE = _record("above", "share", inverse_bind=(np.float64, (3, 4)), box=(np.float64, 6))
# The least and the most that a morph target adds to any vertex.
REACH = _record(box=(np.float64, 6))

# A model that is skinned or morphed. It has the ids of `joints` joints, and `bones` is as many if its mesh
# can follow them, or else 0. While it is drawn, `matrix` places it and `box` holds it in that matrix's space.
DEFORMER = _record(
    "row form first_joint joints first_bone bones first_weight first_reach targets next",
    matrix=(np.float64, (3, 4)),
    box=(np.float64, 6),
)

# What a node is to animation. `stamp` is the last pass that moved it, and `next_moved` links the rows that
# one job has boxes for. The plan fills in the rest: `head` is the topmost animated node at or above it.
ROLE = _record("player deformer stamp next_moved unit head next_head", flags="animated planned")
# Animators and deformers that depend on one another, and so are one job. `cost` counts values and joints.
UNIT = _record("leader first_player first_deformer first_head cost stamp")

Fours: TypeAlias = Annotated[NDArray[np.void], array_type(FOUR)]
Reels: TypeAlias = Annotated[NDArray[np.void], array_type(REEL)]
Tracks: TypeAlias = Annotated[NDArray[np.void], array_type(TRACK)]
Channels: TypeAlias = Annotated[NDArray[np.void], array_type(CHANNEL)]
Memories: TypeAlias = Annotated[NDArray[np.void], array_type(MEMORY)]
Players: TypeAlias = Annotated[NDArray[np.void], array_type(PLAYER)]
Playbacks: TypeAlias = Annotated[NDArray[np.void], array_type(PLAYBACK)]
Bones: TypeAlias = Annotated[NDArray[np.void], array_type(BONE)]
Reaches: TypeAlias = Annotated[NDArray[np.void], array_type(REACH)]
Deformers: TypeAlias = Annotated[NDArray[np.void], array_type(DEFORMER)]
Roles: TypeAlias = Annotated[NDArray[np.void], array_type(ROLE)]
Units: TypeAlias = Annotated[NDArray[np.void], array_type(UNIT)]
