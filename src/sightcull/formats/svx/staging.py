"""The lens of each camera node, and the moves that Voyager makes of its camera and lights on opening."""

import numpy as np

from sightcull.formats.gltf.hierarchy import NO_PARENT
from sightcull.formats.gltf.schema import LARGEST_FLOAT32
from sightcull.formats.svx import schema
from sightcull.formats.svx.cameras import (
    Subject,
    framing,
    orbit_rotation,
    orbiting,
    read_lens,
    shows_any,
    unclipped,
)
from sightcull.formats.svx.hierarchy import Hierarchy, Matrix
from sightcull.formats.wording import Warnings
from sightcull.geometry.viewpoint import Lens

_WORST_CONDITION = 1e9


def stage_cameras(
    svx: schema.Svx, tree: Hierarchy, navigation: schema.Navigation, subject: Subject, warnings: Warnings
) -> dict[int, Lens]:
    """By node. The first camera is the one that Voyager looks through, and the only one that is moved."""
    lenses: dict[int, Lens] = {}
    worlds = tree.worlds()
    for index, node in tree.nodes.items():
        if node.camera is None:
            continue
        camera, world = svx.cameras[node.camera], worlds[index]
        if (lens := read_lens(camera, f"cameras[{node.camera}]", tree.unit, warnings)) is None:
            continue
        if not lenses and _can_move(index, tree, worlds):
            aimed, lens = _aimed(index, camera, lens, world, navigation, tree.unit, subject, warnings)
            local = np.linalg.solve(worlds[tree.parents[index]], aimed).astype(np.float64)
            if aimed is not world and np.abs([local, aimed]).max() < LARGEST_FLOAT32:
                tree.locals[index], world = local, aimed
        lenses[index] = unclipped(lens, world, subject) if camera.auto_near_far else lens
    return lenses


def turn_lights(tree: Hierarchy, navigation: schema.Navigation) -> None:
    """Lights that follow the camera are turned once, to where it starts."""
    if not (navigation.enabled and navigation.lights_follow_camera and navigation.orbit):
        return
    index = next((index for index, node in tree.nodes.items() if node.name == "Lights"), None)
    if index is not None and tree.parents[index] == NO_PARENT and not _holds_models(index, tree):
        local, turn = tree.locals[index], orbit_rotation((0, navigation.orbit.orbit[1], 0))
        local[:3, :3] = turn[:3, :3] * np.linalg.norm(local[:3, :3], axis=0)


def _aimed(
    index: int,
    camera: schema.Camera,
    lens: Lens,
    world: Matrix,
    navigation: schema.Navigation,
    unit: float,
    subject: Subject,
    warnings: Warnings,
) -> tuple[Matrix, Lens]:
    orbit = navigation.orbit if navigation.enabled else None
    if orbit is not None:
        world, lens = orbiting(orbit, lens, unit, subject)
    if not len(subject.corners):
        return world, lens
    is_placed = not np.array_equal(world, np.eye(4))
    if is_placed and not (navigation.enabled and navigation.auto_zoom):
        if shows_any(unclipped(lens, world, subject) if camera.auto_near_far else lens, world, subject):
            return world, lens
        warnings.add(f"nodes[{index}]", "its camera shows no model, so it is moved to frame them")
    world, lens = framing(navigation.orbit or schema.Orbit(), lens, subject)
    return world, unclipped(lens, world, subject)


def _can_move(index: int, tree: Hierarchy, worlds: dict[int, Matrix]) -> bool:
    largest, _, least = np.linalg.svd(worlds[tree.parents[index]][:3, :3], compute_uv=False)
    return bool(least > max(largest, 1e-9) / _WORST_CONDITION) and not _holds_models(index, tree)


def _holds_models(index: int, tree: Hierarchy) -> bool:
    return any(tree.nodes[below].model is not None for below in tree.subtree(index))
