"""What a display region's camera sees, and whether the way that it is drawn is understood."""

from typing import Any

import numpy as np
from panda3d import core

from sightcull.adapters._panda3d.follower import matrix_of
from sightcull.adapters._peer.sight import Sight

_TO_DEPTH_FROM_0 = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0.5, 0.5], [0, 0, 0, 1]])
_FEWEST_DEPTH_BITS = 24
_CULLS = core.ConfigVariableBool("view-frustum-cull")
_HAS_PORTALS = core.ConfigVariableBool("allow-portal-cull")


def sight_of(setup: Any) -> Sight | None:
    """None for a frame that must be left to Panda3D."""
    region, camera, lens = setup.get_display_region(), setup.get_camera_node(), setup.get_lens()
    is_usual = (
        lens.is_linear()
        and region.stereo_channel == core.Lens.SC_mono
        and region.get_num_regions() == 1
        and region.window.get_gsg().get_threading_model().is_single_threaded()
        and not setup.get_scene_root().has_parent()
        and not (camera.tag_state_key or camera.cull_center or camera.cull_bounds)
        and _CULLS.value
        and not _HAS_PORTALS.value
        and lens.make_bounds() is not None
    )
    if not is_usual:
        return None
    matrix = (
        _TO_DEPTH_FROM_0
        @ matrix_of(lens.get_projection_mat())
        @ matrix_of(setup.get_world_transform().get_mat())
    )
    eye = np.array([*setup.get_camera_transform().get_mat().get_row3(3)])
    return Sight.of(matrix, eye, (setup.get_viewport_width(), setup.get_viewport_height()))


def frustum_of(setup: Any) -> Any:
    """The volume that Panda3D's own traversal starts with."""
    frustum = setup.get_lens().make_bounds()
    frustum.xform(setup.get_camera_transform().get_mat())
    return frustum


def can_occlude(setup: Any) -> bool:
    """Panda3D culls once for all the regions of a camera, so they must all have the same samples."""
    size = setup.get_viewport_width(), setup.get_viewport_height()
    regions = [each for each in setup.get_camera_node().get_display_regions() if each.active and each.window]
    return all(tuple(region.pixel_size) == size and _has_plain_samples(region.window) for region in regions)


def _has_plain_samples(window: Any) -> bool:
    buffers, gsg = window.get_fb_properties(), window.get_gsg()
    return bool(
        gsg is not None
        and not gsg.type.name.startswith("Tiny")  # the software renderer has fill rules of its own
        and buffers.multisamples <= 1
        and buffers.depth_bits >= _FEWEST_DEPTH_BITS
    )
