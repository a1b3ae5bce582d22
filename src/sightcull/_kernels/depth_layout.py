"""The records of the depth rasteriser, which follows Masked Software Occlusion Culling.

That is by Hasselgren, Andersson and Akenine-Möller, 2016. A *tile* of 8x4 pixels has no depth for each
pixel. It has a `far` depth that holds for all of them, and a `near` one for those in its `mask`. A *block* of
4x4 tiles is one vector of each, and a *strip* is a row of blocks. Depth is reversed, so greater is nearer.
Pixels are counted from the top left, and their centres lie at whole numbers.
"""

from typing import Annotated, Any, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import lanes, raster_lanes
from sightcull._kernels.arrays import array_type

# `mirrored` is as the renderer has it, since rounding decides that for a matrix that flattens.
OCCLUDER = np.dtype(
    [
        ("matrix", np.float64, (3, 4)),
        ("shape", np.int32),
        *[(name, np.bool_) for name in ("two_sided", "forced", "mirrored")],
    ],
    align=True,
)

# A mesh's own arrays, by address, and their lengths in 32-bit words.
SHAPE = np.dtype(
    [
        (name + part, np.int64)
        for name in ("positions", "indices", "starts", "summaries")
        for part in ("", "_length")
    ]
)
# A shape has a row of float32 for each cluster: its box, and the mean area of its triangles. A last row has
# the whole box and the greatest of those areas.
SUMMARY_LENGTH, MEAN_AREA = 7, 6

# A software driver is told to push fragments back by their slope over this many pixels (slivers.wgsl):
# 1/256 for snapping, and as much for float32 in a picture 8,192 pixels wide and high.
SLIVER_PUSH = 1 / 128

BLOCK_WIDTH, BLOCK_HEIGHT, TILE_WIDTH, TILE_HEIGHT = 32, 16, 8, 4
BLOCK = np.dtype(
    [("far", np.float32, lanes.WIDTH), ("near", np.float32, lanes.WIDTH), ("mask", np.int32, lanes.WIDTH)]
)

CAMERA = np.dtype(
    [
        # From the world less `origin` to clip space, but with X and Y in pixels from the picture's middle.
        ("matrix", np.float64, (4, 4)),
        ("origin", np.float64, 3),
        ("handedness", np.float64),
        # The most that a step of a metre changes X or Y, Z and W.
        *[(name, np.float64) for name in ("xy_rate", "z_rate", "w_rate")],
        *[(name, np.int64) for name in ("width", "height", "columns", "strips")],
        ("bands", np.int64),  # runs of strips that are drawn apart; with none, nothing is hidden
    ]
)

# An occluder as the camera has it. The GPU puts a vertex within `drift + drift_rate * (|x| + |y| + |z|)`
# metres of its place. Occluders with the same matrix have the same `key`.
PLACED = np.dtype(
    [
        ("matrix", np.float64, (4, 4)),
        *[(name, np.float64) for name in ("drift", "drift_rate", "facing")],  # facing is 0 if two-sided
        ("key", np.int64),
        ("shape", np.int64),
    ]
)

# A cluster that may be drawn: its triangles, and the pixels and depth that it cannot exceed.
CANDIDATE = np.dtype(
    [
        *[(name, np.int32) for name in ("occluder", "first", "stop", "left", "top", "right", "bottom")],
        ("nearest", np.float32),
        ("pixels", np.float32),  # that one of its triangles may cover
        ("order", np.float32),
    ]
)

# The rows of a table of eight triangles that are set up. Each edge has the first five: how far it moves in X
# for each row, and where it bounds the pixels of row 0. Those within the *sure* bounds are covered however
# the GPU rounds, and those beyond the *maybe* bounds are not. An edge bounds one side, and is endlessly far
# on the other.
SLOPE, SURE_LEFT, SURE_RIGHT, MAYBE_LEFT, MAYBE_RIGHT, EDGE_ROWS = range(6)
DEPTH, DEPTH_BY_X, DEPTH_BY_Y, FARTHEST, CUT, SLACK, LEFT, TOP, RIGHT, BOTTOM, _ROWS = range(15, 26)

MOST_BANDS, SEAMS = 8, 2048
# What a thread needs to draw a band.
DESK = np.dtype(
    {
        "names": ["table", "starts", "stops", "seam_keys", "seam_runs", "seam_slacks", "drawn"],
        "formats": [
            (np.float32, (_ROWS + 1, raster_lanes.WIDTH)),
            (np.int32, (2, lanes.WIDTH)),
            (np.int32, (2, lanes.WIDTH)),
            (np.int64, SEAMS),
            (np.int32, (SEAMS, 2)),
            (np.float32, SEAMS),
            (np.int64, 8),
        ],
    }
)

Occluders: TypeAlias = Annotated[NDArray[np.void], array_type(OCCLUDER, read_only=True)]
ShapeRecords: TypeAlias = Annotated[NDArray[np.void], array_type(SHAPE)]
Cameras: TypeAlias = Annotated[NDArray[np.void], array_type(CAMERA)]
Placed: TypeAlias = Annotated[NDArray[np.void], array_type(PLACED)]
Candidates: TypeAlias = Annotated[NDArray[np.void], array_type(CANDIDATE)]
Desks: TypeAlias = Annotated[NDArray[np.void], array_type(DESK)]

# One camera; the blocks; and the coarse level, which is the least `far` of each block, and room for a vector.
DepthState: TypeAlias = Annotated[
    tuple[NDArray[np.void], NDArray[np.void], NDArray[Any]],
    numba.types.Tuple([array_type(CAMERA), array_type(BLOCK), array_type(np.float32)]),
]
