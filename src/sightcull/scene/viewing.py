"""The order of one cull, for each kind of camera. Callers hold the tree's lock."""

from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull.errors import BadTypeError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec2, Vector
from sightcull.scene import batching
from sightcull.scene.camera import Camera3D, viewpoint_of
from sightcull.scene.culling import Culling
from sightcull.scene.flat.camera import Camera2D, world_to_picture
from sightcull.scene.flat.flatland import FlatView
from sightcull.scene.flat.picking import hit_in
from sightcull.scene.frame import Frame, Moment
from sightcull.scene.lighting.outcome import Outcome, without_lights
from sightcull.scene.lighting.search import Receivers
from sightcull.scene.occlusion.parts import WHOLE, Judges, parts_of
from sightcull.scene.picking import Hit
from sightcull.scene.screens.finding import feeds_at
from sightcull.scene.sights import Setup, Sights, Viewer
from sightcull.scene.tree import Tree


class Request(NamedTuple):
    size: tuple[int, int]
    layers: int
    culling: Culling
    passive: bool
    background: Vector
    camera: int  # its identity
    seen_before: NDArray[np.int64]
    started: float
    limits: tuple[int, float]  # the memory budget and the tolerance
    overlay: bool  # whether it sees what is fixed to the screen
    changes_levels: bool  # or else another view in the same frame has drawn them as they are


def checked_camera(camera: object) -> Camera2D | Camera3D:
    if not isinstance(camera, (Camera2D, Camera3D)):
        raise BadTypeError(f"camera must be a Camera2D or Camera3D, not {checks.describe(camera)}")
    camera._sc_home.check()
    return camera


def flat_frame(tree: Tree, camera: Camera2D, request: Request) -> Frame:
    size, layers, culling, passive, background, _, seen_before, started, limits, overlay, changes = request
    if tree.detail is not None and changes and not passive:
        tree.detail.wind_down(*limits)
    tree.commit()
    view = tuple.__new__(FlatView, (world_to_picture(camera, size), size, layers, True))
    sight = tree.flatland().see(view, culling, background, passive=passive)
    _, _, _, _, commit, in_tree, _ = tree.counters.tolist()
    seconds = sight.updated - started, sight.culled - sight.updated, perf_counter() - sight.culled
    counts = in_tree - 1, sight.haul.eligible, sight.haul.tested
    usage = limits[0] if tree.detail is None else tree.detail.usage(limits[0])
    moment = tuple.__new__(Moment, (commit, layers, seen_before, *counts, seconds, 0, usage, 0))
    return Frame._of(tree, None, sight, sight.draw_list if overlay else sight.without_overlay(), moment)


def solid_frame(tree: Tree, camera: Camera3D, setup: Setup, sights: Sights, request: Request) -> Frame:
    size, layers, culling, passive, background, identity, seen_before, started, limits, _, _ = request
    detail, taking = None if passive else tree.detail, 0.0
    if detail is not None and request.changes_levels:
        tree.commit()
        taking = -perf_counter()
        detail.take_in(*limits)
        taking += perf_counter()
    tree.commit()
    viewpoint = viewpoint_of(camera, size)
    if culling.frustum and culling.hierarchy and not passive:
        tree.index.tend()
    updated = perf_counter()

    rows_used, _, _, _, commit, in_tree, _ = tree.counters.tolist()
    if culling.frustum:
        rows, tested = tree.index.query(viewpoint.planes(padded=True), hierarchy=culling.hierarchy)
    else:  # straight from the store, so that this is a check on the index too
        rows, tested = np.arange(rows_used, dtype=np.int32), 0
    eligible = solids = tree.drawables_on(layers)
    sight = overlay = None
    if tree.flat is not None and request.overlay:
        sight = tree.flat.see(FlatView(None, size, layers), culling, background, passive=passive)
        eligible, tested = eligible + sight.haul.eligible, tested + sight.haul.tested
        overlay = sight.draw_list if len(sight.haul.ids) else None
    culled = perf_counter()

    viewer = tuple.__new__(Viewer, (identity, sights, viewpoint, layers, culling, passive))
    occlusion, stage, parts = tree.occlusion, None, WHOLE
    if occlusion is not None and (stage := occlusion.begin(viewer, setup.cell_size, len(rows))):
        rows = stage.sift(rows, all_on_layers=solids == len(tree.index))
    sifted = perf_counter()

    drawn = batching.batch(tree, rows, layers, viewpoint)
    if occlusion is not None and culling.frustum and tree.looks.split_count:
        parts = parts_of(tree, drawn, viewpoint, stage.judges() if stage else Judges(occlusion.blank))
    batched = perf_counter()

    if tree.lighting is None or occlusion is None:
        light = Outcome(without_lights(setup.ambient, viewpoint))
    else:
        seen = stage.receivers(drawn, parts) if stage else Receivers(None, occlusion.blank)
        light = tree.lighting.shine(setup, viewer, seen)
    lit = perf_counter()

    hides_detail, arrivals, planned = False, None, lit
    if detail is not None:
        hides_detail = detail.watch(viewer, stage.hidden if stage else None, drawn.rows)
        detail.plan()
        arrivals, planned = detail.arrivals(), perf_counter()

    has_saved = light.occluded_shadows > 0 or hides_detail
    if stage and not has_saved and 0 < len(stage.hidden) < len(drawn.rows):  # else it has paid
        has_saved = any(feeds_at(tree, stage.hidden, layers))
    occluded, questions = stage.end(drawn, parts, has_saved) if stage else (None, None)
    instances, poses = (drawn.instances, drawn.rows, drawn.batches), drawn.poses and drawn.poses.runs
    draw_list = DrawList(
        viewpoint, background, light.lighting, *instances, overlay, poses, parts.ranges, questions, arrivals
    )
    occluding = sifted - culled + perf_counter() - planned
    updating, detailing = updated - started - taking, planned - lit + taking
    seconds = updating, culled - updated, occluding, batched - sifted, lit - batched, detailing
    counts = in_tree - 1, eligible, tested
    usage = limits[0] if tree.detail is None else tree.detail.usage(limits[0])
    moment = tuple.__new__(Moment, (commit, layers, seen_before, *counts, seconds, parts.left_out, usage, 0))
    return Frame._of(tree, drawn, sight, draw_list, moment, light, occluded)


def pick_in_world(tree: Tree, point: Vec2, layers: int) -> Hit | None:
    """It looks through a picture of one pixel, and takes the lock itself."""
    with tree.lock:
        if tree.flat is None:
            return None
        tree.commit()
        view = FlatView((1.0, 0.0, -point[0], 0.0, 1.0, -point[1]), (1, 1), layers, of_camera=False)
        return hit_in(tree, tree.flat.see(view, Culling(), (0.0,) * 4, passive=True), Vec2(), point)
