"""The camera and the lights, as `View` of view.wgsl."""

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import Lighting, split_position
from sightcull.errors import GpuError
from sightcull.geometry.viewpoint import Viewpoint, level_right
from sightcull.render.uploader import shader_floats

VIEW_BYTES = 65536  # the largest uniform buffer that WebGPU promises
_FIXED_ROWS = 12
_MOST_SUNS = (VIEW_BYTES // 16 - _FIXED_ROWS) // 2


def view_uniforms(viewpoint: Viewpoint, lighting: Lighting) -> NDArray[np.float32]:
    if len(lighting.suns) > _MOST_SUNS:
        raise GpuError(f"a picture can have at most {_MOST_SUNS} suns, not {len(lighting.suns)}")
    cell, offset = split_position(viewpoint.eye)
    vectors = [viewpoint.right, viewpoint.up, viewpoint.back, level_right(viewpoint.right, viewpoint.back)]
    vectors += offset.tolist(), (0, 0, 0), lighting.sky, lighting.ground
    for sun in lighting.suns:
        vectors += sun.towards_light, sun.illuminance
    rows = np.zeros((4 + len(vectors), 4))
    rows[:4] = viewpoint.lens.projection(viewpoint.size).T
    rows[4:, :3] = vectors
    rows[8, 3] = viewpoint.lens.ortho_height is None
    uniforms = shader_floats(rows)
    uniforms.view(np.int32)[9, :3] = cell
    return uniforms
