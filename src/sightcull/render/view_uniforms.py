"""A camera and its suns, or the eye of a shadow map, as `View` of view.wgsl."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import Lighting, split_position
from sightcull.errors import GpuError
from sightcull.geometry.viewpoint import Viewpoint, level_right
from sightcull.render.uploader import shader_floats

VIEW_BYTES = 65536  # the largest uniform buffer that WebGPU promises
MAP_VIEW_BYTES = 256  # and the alignment of offsets into one
_FIXED_ROWS = 12
_MOST_SUNS = (VIEW_BYTES // 16 - _FIXED_ROWS) // 2


def view_uniforms(viewpoint: Viewpoint, lighting: Lighting) -> NDArray[np.float32]:
    if len(lighting.suns) > _MOST_SUNS:
        raise GpuError(f"a picture can have at most {_MOST_SUNS} suns, not {len(lighting.suns)}")
    vectors = [lighting.sky, lighting.ground]
    for sun in sorted(lighting.suns, key=lambda sun: sun.shadow is None):
        vectors += sun.towards_light, sun.illuminance
    uniforms = _views([viewpoint], _FIXED_ROWS - 2 + len(vectors))
    uniforms[0, _FIXED_ROWS - 2 :, :3] = shader_floats(vectors)
    return uniforms


def map_view_uniforms(viewpoints: Sequence[Viewpoint]) -> NDArray[np.float32]:
    return _views(viewpoints, MAP_VIEW_BYTES // 16)


def _views(viewpoints: Sequence[Viewpoint], row_count: int) -> NDArray[np.float32]:
    cells, offsets = split_position([each.eye for each in viewpoints])
    projections = {shape: shape[0].projection(shape[1]).T for shape in {each[:2] for each in viewpoints}}
    rows = np.zeros((len(viewpoints), row_count, 4))
    rows[:, :4] = [projections[each[:2]] for each in viewpoints]
    rows[:, 4:8, :3] = [(right, up, back, level_right(right, back)) for *_, right, up, back in viewpoints]
    rows[:, 8, :3] = offsets
    rows[:, 8, 3] = [each.lens.ortho_height is None for each in viewpoints]
    uniforms = shader_floats(rows)
    uniforms.view(np.int32)[:, 9, :3] = cells
    return uniforms
