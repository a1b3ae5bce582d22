"""Cameras as lenses. The picture's own shape decides the width, so `aspectRatio` and `xmag` play no part."""

import math

from sightcull.errors import BadValueError, FormatError
from sightcull.formats.gltf.source import Source, look_up
from sightcull.geometry.viewpoint import Lens, checked_lens

_UNUSED_FOV = 1.0  # an orthographic lens carries one too
# A projection divides by each of a lens's sizes, and the result must fit in 32 bits.
LEAST_LENS_SIZE = 1e-30


def usable_lens(fov_y: float, ortho_height: float | None, near: float, far: float) -> Lens:
    lens = checked_lens(fov_y, ortho_height, near, far)
    if min(fov_y, ortho_height or near, far - near) < LEAST_LENS_SIZE:
        raise BadValueError(f"its angle, height, near distance or depth is under {LEAST_LENS_SIZE:g}")
    return lens


def read_lens(source: Source, index: int, referrer: str) -> Lens | None:
    """The lens, or None if nothing can be seen through it, which is no reason to lose the scene."""
    camera = look_up(source.gltf.cameras, "cameras", index, referrer)
    perspective, orthographic = camera.perspective, camera.orthographic
    try:
        if camera.type == "perspective" and perspective:
            far = math.inf if perspective.zfar is None else perspective.zfar
            return usable_lens(perspective.yfov, None, perspective.znear, far)
        if camera.type == "orthographic" and orthographic:
            return usable_lens(_UNUSED_FOV, 2 * orthographic.ymag, orthographic.znear, orthographic.zfar)
    except BadValueError as error:
        source.warnings.add(f"cameras[{index}]", f"it is left out, because {error}")
        return None
    raise FormatError(f"cameras[{index}]: its type is {camera.type}, but it has no `{camera.type}` object")
