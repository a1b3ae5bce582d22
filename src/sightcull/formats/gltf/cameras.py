"""Cameras as lenses. The picture's own shape decides the width, so `aspectRatio` and `xmag` play no part."""

import math

from sightcull.errors import BadValueError, FormatError
from sightcull.formats.gltf.source import Source, look_up
from sightcull.geometry.viewpoint import Lens, checked_lens

_UNUSED_FOV = 1.0  # an orthographic lens carries one too


def read_lens(source: Source, index: int, referrer: str) -> Lens | None:
    """The lens, or None if nothing can be seen through it, which is no reason to lose the scene."""
    camera = look_up(source.gltf.cameras, "cameras", index, referrer)
    perspective, orthographic = camera.perspective, camera.orthographic
    try:
        if camera.type == "perspective" and perspective:
            far = math.inf if perspective.zfar is None else perspective.zfar
            return checked_lens(perspective.yfov, None, perspective.znear, far)
        if camera.type == "orthographic" and orthographic:
            return checked_lens(_UNUSED_FOV, 2 * orthographic.ymag, orthographic.znear, orthographic.zfar)
    except BadValueError as error:
        source.warnings.add(f"cameras[{index}]", f"it is left out, because {error}")
        return None
    raise FormatError(f"cameras[{index}]: its type is {camera.type}, but it has no `{camera.type}` object")
