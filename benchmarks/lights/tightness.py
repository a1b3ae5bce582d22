"""Whether caster culling keeps all that is needed, and how much more than the exact hull's planes keep."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

import sightcull as sc
from benchmarks import world
from benchmarks.lights import exact
from benchmarks.lights.exact import Floats, Mask
from benchmarks.lights.places import Place
from benchmarks.lights.studio import CASTERS
from benchmarks.measure import Row
from sightcull._drawlist.shadows import footprint
from sightcull._kernels.node_layout import ROW_MASK
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.camera import viewpoint_of
from sightcull.scene.extents import extents
from sightcull.scene.lighting.projections import lamp_lens, splits

_BOXES, _VIEWS, _RECEIVERS = 4_000, 40, 200
_FRAMES, _RAYS_ACROSS, _RAYS_DOWN = 8, 16, 9


def _rows(name: str, tallies: dict[str, Counter[str]]) -> Iterator[Row]:
    total = sum(tallies.values(), Counter[str]())
    yield Row(f"{name}: needed casters dropped", total["dropped"], "needed", total["needed"], "", within=0)
    for lights, tally in tallies.items():
        for hull in (key for key in tally if "hull" in key):
            yield Row(f"{name}, {lights}: casters kept", tally["kept"], hull, tally[hull], "", within=1.05)


def _tally(kept: Mask, needed: Mask, hulls: dict[str, Mask]) -> dict[str, int]:
    masks = {"kept": kept, "needed": needed, "dropped": needed & ~kept, **hulls}
    return {name: int(mask.sum()) for name, mask in masks.items()}


def of_shadow_volume() -> Iterator[Row]:
    """The hull knows no cone, so spots are counted apart. Only lights that do light the view count."""
    random, tallies = np.random.default_rng(0), defaultdict(Counter)
    centres, halves = random.uniform(-100, 100, (_BOXES, 1, 3)), random.uniform(0.2, 3, (_BOXES, 1, 3))
    boxes = centres + halves * [[-1], [1]]
    for _ in range(_VIEWS):
        camera = sc.Camera3D(position=random.uniform(-50, 50, 3), rotation=random.normal(size=4))
        camera.fov_y, camera.far = random.uniform(0.5, 1.5), random.uniform(40, 150)
        view, viewpoint = sc.Scene().cull(camera, size=world.SIZE).view, viewpoint_of(camera, world.SIZE)
        seen = _points_in(viewpoint, random)
        position, axis = random.uniform(-80, 80, 3), random.normal(size=3)
        axis /= np.linalg.norm(axis)
        point = {"position": position, "range": random.uniform(30, 150)}
        spot = point | {"direction": axis, "half_angle": random.uniform(0.3, 1.3)}
        for lights, given in (("suns", {"direction": axis}), ("points", point), ("spots", spot)):
            light, receivers, near = np.append(-axis, 0), seen, True
            if "position" in given:
                light, near = np.append(position, 1), exact.in_ball(boxes, position, given["range"])
                receivers = exact.lit_by(
                    seen, position, given["range"], axis, given.get("half_angle", math.pi)
                )
            if len(receivers):
                kept = np.isin(np.arange(_BOXES), sc.cull_boxes(boxes, sc.shadow_volume(view, **given)))
                hull = {"exact hull": exact.in_hull(boxes, viewpoint, light) & near}
                tallies[lights].update(_tally(kept, exact.in_the_way(boxes, receivers, light), hull))
    return _rows("`shadow_volume`", tallies)


def _points_in(viewpoint: Viewpoint, random: np.random.Generator) -> Floats:
    """Many are on the view's faces, edges and corners."""
    x, y, z = random.uniform(-0.25, 1.25, (3, _RECEIVERS)).clip(0, 1)
    weights = [a * b * c for a, b, c in itertools.product((1 - x, x), (1 - y, y), (1 - z, z))]
    corners = exact.corners(viewpoint)
    return np.transpose(weights) @ (corners[:, :3] / corners[:, 3:]) + viewpoint.eye


def of_frames(kind: type[Place]) -> Iterator[Row]:
    """Receivers are what pixels show. A light that the frame skips adds no hull, but may drop casters."""
    place, tallies = kind(), defaultdict(Counter)
    place.scene.culling = CASTERS
    across, down = (
        np.linspace(0, side - 1, rays)
        for side, rays in zip(world.SIZE, (_RAYS_ACROSS, _RAYS_DOWN), strict=True)
    )
    for camera in place.route(_FRAMES):
        frame, viewpoint = place.scene.cull(camera, size=world.SIZE), viewpoint_of(camera, world.SIZE)
        assert not frame.stats.shadows_over_budget
        seen = np.array([hit.position for hit in map(frame.pick, itertools.product(across, down)) if hit])
        rows, boxes = _casters_in(place.scene, camera)
        for light in (*place.suns, *place.lamps):
            casters = frame.casters(light)
            kept = np.isin(rows, _rows_of(casters) if casters else [])
            judge = _of_sun if isinstance(light, sc.SunLight) else _of_lamp
            needed, bare, grown = judge(light, boxes, viewpoint, seen)
            hulls = {} if casters is None else {"exact hull": bare, "hull with filter and bias": grown}
            tallies[f"`{type(light).__name__}`"].update(_tally(kept, needed, hulls))
    return _rows(kind.name, tallies)


def _rows_of(nodes: sc.Nodes) -> np.ndarray:
    return nodes._members & ROW_MASK


def _casters_in(scene: sc.Scene, camera: sc.Camera3D) -> tuple[np.ndarray, Floats]:
    """Their rows and their boxes."""
    drawables = scene.cull(camera, culling=sc.Culling.OFF, passive=True).visible
    drawables = drawables[_rows_of(drawables).argsort()]  # the order of `extents`
    casting = drawables.casts_shadow
    return _rows_of(drawables)[casting], extents(scene).boxes[casting]


def _of_sun(sun: sc.SunLight, boxes: Floats, viewpoint: Viewpoint, seen: Floats) -> Mask:
    """The needed casters, those in a cascade's hull, and those in one that is grown."""
    light, masks = np.append(sun.world_matrix[:3, 2], 0), np.zeros((3, len(boxes)), bool)
    masks[0] = exact.in_the_way(
        boxes, seen[(viewpoint.eye - seen) @ viewpoint.back <= sun.shadow_distance], light
    )
    for split in splits(sun._sc_light, viewpoint.lens, viewpoint.size):
        served = viewpoint._replace(lens=split.served)
        masks[1] |= exact.in_hull(boxes, served, light)
        masks[2] |= exact.in_hull(
            boxes, served, light, footprint(sun.shadow_bias) * split.width / sun.shadow_size
        )
    return masks


def _of_lamp(lamp: sc.PointLight | sc.SpotLight, boxes: Floats, viewpoint: Viewpoint, seen: Floats) -> Mask:
    """The same within a lamp's range. It grows by the footprint at that range."""
    light, back, masks = lamp.world_matrix[:, 3], lamp.world_matrix[:3, 2], np.zeros((3, len(boxes)), bool)
    texel = 2 * lamp_lens(lamp._sc_light, lamp.range).tangent * lamp.range / lamp.shadow_size
    margin = footprint(lamp.shadow_bias) * texel
    near = exact.in_ball(boxes, light[:3], lamp.range + margin)
    receivers = exact.lit_by(seen, light[:3], lamp.range, -back, getattr(lamp, "half_angle", math.pi))
    boxes = boxes[near]
    masks[:, near] = (
        exact.in_the_way(boxes, receivers, light),
        exact.in_hull(boxes, viewpoint, light) & exact.in_ball(boxes, light[:3], lamp.range),
        exact.in_hull(boxes, viewpoint, light, margin),
    )
    return masks
