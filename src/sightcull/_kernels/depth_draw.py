"""Drawing clusters into the blocks. Each band is one job, which touches no other's blocks."""

from typing import Any

import numpy as np

from sightcull._kernels import depth_lanes as vec
from sightcull._kernels import depth_layout as at
from sightcull._kernels import lanes, raster_lanes
from sightcull._kernels.arrays import Int64s, Int64sIn, int64, unsigned
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.depth_layout import Candidates, DepthState, Desks, Placed, ShapeRecords
from sightcull._kernels.depth_seams import bounds, seal
from sightcull._kernels.depth_setup import set_up
from sightcull._kernels.depth_test import is_covered
from sightcull._kernels.raster_lanes import words_at
from sightcull._kernels.tickets import next_job


@helper
def _merge(block: Any, cover: Any, depth: Any, counts: Any) -> None:
    """Make two layers of three in the tiles where a triangle `counts`."""
    far, near, mask = lanes.load(block.far, 0), lanes.load(block.near, 0), lanes.load(block.mask, 0)
    both, upper = mask | cover, vec.where(depth > near, cover, mask)
    nearer, farther, is_full = vec.greater(near, depth), vec.lesser(near, depth), both == -1
    # The farther layer becomes the tile's, or adds no pixel, or would cost the nearer one too much.
    apart = is_full | (both == upper) | (depth - near > near - far)
    lanes.store(block.far, 0, vec.where(counts & is_full, vec.where(cover == -1, depth, farther), far))
    lanes.store(block.near, 0, vec.where(counts, vec.where(apart, nearer, farther), near))
    lanes.store(block.mask, 0, vec.where(counts, vec.where(apart, upper, both), mask))


@helper
def _runs(table: Any, lane: int, rows: Any, left: int, right: int, width: Any) -> Any:
    lefts, rights = bounds(table, lane, rows, left, right)
    start = vec.greater(vec.greater(lefts[0], lefts[1]), lefts[2])
    stop = vec.lesser(vec.lesser(rights[0], rights[1]), rights[2])
    return vec.pixel_from(start, width), vec.pixel_from(stop, width)


@helper
def _fill(camera: Any, blocks: Any, desk: Any, lane: int, key: int, positions: Any, corners: Any) -> None:
    table, width = desk.table, np.float32(camera.width)
    left, right = int64(table[at.LEFT, lane]) >> 5, int64(table[at.RIGHT, lane]) - 1 >> 5
    for strip in range(int64(table[at.TOP, lane]) >> 4, int64(table[at.BOTTOM, lane]) + 15 >> 4):
        # Pixels beyond the picture's bottom and right repeat the last, so that those tiles can fill up.
        top = strip * at.BLOCK_HEIGHT
        rows = vec.lesser(vec.counting() + top, camera.height - 1)
        starts, stops = _runs(table, lane, rows, at.SURE_LEFT, at.SURE_RIGHT, width)
        earliest, latest = _runs(table, lane, rows, at.MAYBE_LEFT, at.MAYBE_RIGHT, width)
        slack = table[at.SLACK, lane]
        if vec.bits((earliest < latest) & ((earliest != starts) | (latest != stops))):
            lanes.store(desk.starts, 0, starts)
            lanes.store(desk.stops, 0, stops)
            slack = seal(desk, lane, rows, top, width, key, positions, corners)
            starts, stops = lanes.load(desk.starts, 0), lanes.load(desk.stops, 0)
        first, last, has_run = left, right, starts < stops
        if last - first > 1:
            first = int64(vec.least(vec.where(has_run, starts, camera.width + at.BLOCK_WIDTH))) >> 5
            last = int64(vec.greatest(vec.where(has_run, stops, 0))) - 1 >> 5
        stops = vec.where(has_run & (stops == camera.width), stops + at.BLOCK_WIDTH, stops)
        depths = vec.multiply_add(vec.tile_tops() + top, table[at.DEPTH_BY_Y, lane], table[at.DEPTH, lane])
        for column in range(first, last + 1):
            block, x = blocks[unsigned(strip * camera.columns + column)], column * at.BLOCK_WIDTH
            plane = vec.multiply_add(vec.tile_lefts() + x, table[at.DEPTH_BY_X, lane], depths)
            depth = vec.greater(plane, table[at.FARTHEST, lane]) - slack
            is_nearer = depth > lanes.load(block.far, 0)
            if vec.bits(is_nearer):
                cover = vec.tile_masks(starts - x, stops - x)
                _merge(block, cover, depth, is_nearer & (cover != 0) & (plane < table[at.CUT, lane]))


@kernel
def draw_bands(
    state: DepthState,
    shapes: ShapeRecords,
    placed: Placed,
    candidates: Candidates,
    order: Int64sIn,
    desks: Desks,
    tickets: Int64s,
) -> None:
    """Clear and draw bands until none is left. A triangle is counted in the band of its first row."""
    cameras, blocks, coarse = state
    camera = cameras[0]
    while True:
        band = next_job(tickets, 0, camera.bands)
        if band < 0:
            break
        desk, drawn = desks[band], 0
        first_strip, stop_strip = (
            camera.strips * band // camera.bands,
            camera.strips * (band + 1) // camera.bands,
        )
        top, bottom = first_strip * at.BLOCK_HEIGHT, min(stop_strip * at.BLOCK_HEIGHT, camera.height)
        for i in range(first_strip * camera.columns, stop_strip * camera.columns):
            block, coarse[unsigned(i)] = blocks[unsigned(i)], 0
            lanes.store(block.far, 0, lanes.spread(0, coarse))
            lanes.store(block.near, 0, lanes.spread(0, coarse))
            lanes.store(block.mask, 0, vec.ints(0))
        for i in range(at.SEAMS):
            desk.seam_keys[i] = 0
        for i in order:
            cluster = candidates[unsigned(i)]
            first, stop = max(int64(cluster.top), top), min(int64(cluster.bottom), bottom)
            if first >= stop or is_covered(
                state, int64(cluster.left), first, int64(cluster.right), stop, cluster.nearest
            ):
                continue
            occluder = placed[cluster.occluder]
            shape = shapes[occluder.shape]
            positions = words_at(shape.positions, shape.positions_length)
            indices = words_at(shape.indices, shape.indices_length)
            for start in range(cluster.first, cluster.stop, raster_lanes.WIDTH):
                numbers = int64(start), int64(cluster.stop)
                waiting = set_up(camera, occluder, positions, indices, numbers, top, bottom, desk.table)
                while waiting:
                    lane = lanes.first(waiting)
                    waiting &= waiting - 1
                    place = 3 * (start + lane)
                    corners = indices[place], indices[place + 1], indices[place + 2]
                    _fill(camera, blocks, desk, unsigned(lane), occluder.key, positions, corners)
                    drawn += not band or desk.table[at.TOP, lane] > top
        for i in range(first_strip * camera.columns, stop_strip * camera.columns):
            coarse[unsigned(i)] = vec.least(lanes.load(blocks[unsigned(i)].far, 0))
        desk.drawn[0] = drawn
