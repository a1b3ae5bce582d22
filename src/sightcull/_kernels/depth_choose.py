"""Which clusters of the occluders to draw, and in what order."""

import math
from typing import Any

import numpy as np

from sightcull._kernels import depth_lanes as vec
from sightcull._kernels.arrays import Int64s, Table32, int64, unsigned
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.depth_layout import (
    MEAN_AREA,
    SUMMARY_LENGTH,
    Cameras,
    Candidates,
    Occluders,
    Placed,
    ShapeRecords,
)
from sightcull._kernels.depth_seams import mixed
from sightcull._kernels.depth_test import footprint, transformed
from sightcull._kernels.instance_layout import CELL_METRES
from sightcull._kernels.raster_lanes import words_at

# Setting up a triangle costs as much as testing a box, so one that covers fewer pixels seldom pays.
_FEWEST_PIXELS = 2.0
_ROUNDING = 2.0**-23  # two of float32, of lengths that are overrated as sums over the axes
_LARGEST_SCALE = 1e30  # beyond it the GPU's numbers may overflow
GRADES, _GRADES_A_DOUBLING = 128, 4


@kernel
def summarise(shapes: ShapeRecords, number: int, summaries: Table32) -> None:
    """Write the mean areas of a shape's clusters."""
    shape = shapes[number]
    positions = words_at(shape.positions, shape.positions_length).view(np.float32)
    indices, starts = (
        words_at(shape.indices, shape.indices_length),
        words_at(shape.starts, shape.starts_length),
    )
    for cluster in range(len(starts) - 1):
        first, stop, total = int64(starts[cluster]), int64(starts[cluster + 1]), 0.0
        for at in range(3 * first, 3 * stop, 3):
            a, b, c = 3 * int64(indices[at]), 3 * int64(indices[at + 1]), 3 * int64(indices[at + 2])
            x, y, z = np.float64(positions[a]), np.float64(positions[a + 1]), np.float64(positions[a + 2])
            ux, uy, uz = positions[b] - x, positions[b + 1] - y, positions[b + 2] - z
            vx, vy, vz = positions[c] - x, positions[c + 1] - y, positions[c + 2] - z
            nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
            total += math.sqrt(nx * nx + ny * ny + nz * nz)
        summaries[cluster, MEAN_AREA] = 0.5 * total / (stop - first)


@helper
def _place(camera: Any, occluder: Any, placed: Any) -> Any:
    """Returns about the most that the matrix multiplies an area by, or NaN if it is of no use."""
    world, key, stretch, distance, total, growth = occluder.matrix, 0, 0.0, 0.0, 0.0, 0.0
    for column in range(4):
        x, y, z = world[0, column], world[1, column], world[2, column]
        key, total = mixed(mixed(mixed(key, x), y), z), total + x + y + z
        if column == 3:
            x, y, z = x - camera.origin[0], y - camera.origin[1], z - camera.origin[2]
            distance = abs(x) + abs(y) + abs(z)
        else:
            stretch = max(stretch, math.sqrt(x * x + y * y + z * z))
            after = column + 1 if column < 2 else 0
            u, v, w = world[0, after], world[1, after], world[2, after]
            nx, ny, nz = y * w - z * v, z * u - x * w, x * v - y * u
            growth = max(growth, nx * nx + ny * ny + nz * nz)
        for row in range(4):
            line = camera.matrix[row]
            placed.matrix[row, column] = line[0] * x + line[1] * y + line[2] * z + line[3] * (column == 3)
    placed.drift, placed.drift_rate = _ROUNDING * (distance + CELL_METRES / 2), _ROUNDING * stretch
    placed.facing = (
        0.0 if occluder.two_sided else -camera.handedness if occluder.mirrored else camera.handedness
    )
    placed.key, placed.shape = key, occluder.shape
    return math.sqrt(growth) if abs(total) < np.inf and stretch + distance < _LARGEST_SCALE else np.nan


@helper
def _survey(camera: Any, matrix: Any, summaries: Any, at: int, growth: float, candidate: Any) -> Any:
    """Fill in where a cluster is in the picture. Returns the pixels of a triangle, or -1 if it is outside."""
    x, y, z, w = transformed(
        matrix,
        vec.corner_xs(summaries[at], summaries[at + 3]),
        vec.corner_ys(summaries[at + 1], summaries[at + 4]),
        vec.corner_zs(summaries[at + 2], summaries[at + 5]),
    )
    across, down = w * (0.5 * camera.width), w * (0.5 * camera.height)
    before = vec.bits((z < w) & (w > 0.0))
    sideways = vec.bits(x < across) and vec.bits(x + across > 0.0)
    if not (sideways and vec.bits(y < down) and vec.bits(y + down > 0.0) and vec.bits(z > 0.0) and before):
        return -1.0
    left, top, right, bottom, nearest = 0, 0, camera.width, camera.height, 1.0
    if before == 0xFF:
        left, top, right, bottom, nearest = footprint(camera, x, y, z, w)
    candidate.left, candidate.top, candidate.right, candidate.bottom = left, top, right, bottom
    candidate.nearest = nearest
    closest, farthest = vec.least(w), vec.greatest(w)
    candidate.order = (vec.least(z) + vec.greatest(z)) / (max(closest, 0.0) + farthest)
    scale = camera.xy_rate / max(closest, 0.25 * farthest)
    return min(summaries[at + MEAN_AREA] * growth * scale * scale, float((right - left) * (bottom - top)))


@helper
def _grade(pixels: Any) -> Any:
    """A rough logarithm, from the bits of a float32 that is at least 1."""
    exponent = int64(np.float32(pixels).view(np.int32)) - (127 << 23)
    return unsigned(min(exponent * _GRADES_A_DOUBLING >> 23, GRADES - 1))


@kernel
def choose(
    cameras: Cameras,
    shapes: ShapeRecords,
    occluders: Occluders,
    budget: int,
    placed: Placed,
    candidates: Candidates,
    totals: Int64s,
) -> int:
    """List the clusters that are worth drawing, and count them, or give -1 if `candidates` is too short.

    `totals` has a number for each grade. The first two end as the triangles and the pixels that are to draw.
    """
    camera, count = cameras[0], 0
    for grade in range(GRADES):
        totals[grade] = 0
    for number in range(len(occluders)):
        occluder, matrix = occluders[number], placed[number].matrix
        growth = _place(camera, occluder, placed[number])
        if not (growth >= 0 and 0 <= occluder.shape < len(shapes)):
            continue
        shape = shapes[occluder.shape]
        summaries = words_at(shape.summaries, shape.summaries_length).view(np.float32)
        starts = words_at(shape.starts, shape.starts_length)
        clusters = len(starts) - 1
        # The row of the whole shape comes first, and may spare the others.
        for cluster in range(clusters - (clusters == 1), -1, -1):
            if count == len(candidates):
                return -1
            candidate = candidates[count]
            pixels = _survey(camera, matrix, summaries, cluster * SUMMARY_LENGTH, growth, candidate)
            is_useful = pixels >= (0.0 if occluder.forced else _FEWEST_PIXELS)
            if cluster == clusters:
                if not is_useful:
                    break
            elif is_useful:
                candidate.occluder, candidate.first, candidate.stop = (
                    number,
                    starts[cluster],
                    starts[cluster + 1],
                )
                candidate.pixels = pixels
                if not occluder.forced:
                    totals[_grade(pixels)] += candidate.stop - candidate.first
                count += 1
    # The totals become what each grade may spend.
    for grade in range(GRADES - 1, -1, -1):
        totals[grade] = min(totals[grade], budget)
        budget -= totals[grade]
    kept, all_triangles, all_pixels = 0, 0, 0.0
    for i in range(count):
        candidate = candidates[i]
        triangles = int64(candidate.stop - candidate.first)
        if not occluders[candidate.occluder].forced:
            if totals[_grade(candidate.pixels)] < triangles:
                continue
            totals[_grade(candidate.pixels)] -= triangles
        area = float((candidate.right - candidate.left) * (candidate.bottom - candidate.top))
        all_triangles, all_pixels = (
            all_triangles + triangles,
            all_pixels + min(candidate.pixels * triangles, area),
        )
        candidates[kept] = candidate
        kept += 1
    totals[0], totals[1] = all_triangles, all_pixels
    return kept
