"""The lamps of one picture and the way into its shadow maps, as lamps.wgsl and shadows.wgsl read them.

The table has the rows of each sun with a shadow, then those of each lamp, and then words: where the list of
each cell starts, and the lists.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull._drawlist.lighting import Lighting
from sightcull._drawlist.shadows import MOST_CASCADES, SHADOW_SIZES, ShadowMap, SunShadow
from sightcull.errors import GpuError
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.render.atlas import Corner, corner_code
from sightcull.render.device import Gpu
from sightcull.render.lamp_grid import list_lamps
from sightcull.render.tables import Table
from sightcull.render.uploader import Uploader, shader_floats
from sightcull.render.variants import SUN_ROWS

_LAMP_ROWS = 8  # it divides the width of a table of 64 rows or more, so a lamp is never wrapped
_FEWEST_ROWS = 64
_NO_MAP = 0xFFFF
_GRID_WORDS = 12
# Mesa's software drivers silently end a shader's loops after 65,535 turns, and a lamp takes up to two.
_MOST_LAMPS_IN_SOFTWARE = 30_000


class LightTable:
    def __init__(self, gpu: Gpu, uploader: Uploader) -> None:
        self._gpu = gpu
        self._uploader = uploader
        self._table = Table(gpu, uploader)
        self._grid: wgpu.GPUBuffer = None

    def update(self, viewpoint: Viewpoint, lighting: Lighting, corners: Mapping[int, Corner]) -> None:
        """`corners` are those of the maps that hold something, by the `id` of each."""
        if self._grid is None:
            self._grid = self._gpu.device.create_buffer(size=4 * _GRID_WORDS, usage="UNIFORM|COPY_DST")
        parts = [_sun_rows(sun.shadow, viewpoint, corners) for sun in lighting.suns if sun.shadow]
        if lighting.has_lamps:
            first_lamp = SUN_ROWS * len(parts)
            parts.append(_lamp_rows(lighting, viewpoint, corners))
            parts.append(self._lists(lighting.lamps, viewpoint, first_lamp))
        parts.append(np.zeros((max(_FEWEST_ROWS - sum(map(len, parts)), 0), 4), np.float32))
        self._table.write(parts, "the lights of a picture")

    def _lists(self, lamps: NDArray[np.void], viewpoint: Viewpoint, first_lamp: int) -> NDArray[Any]:
        grid, starts, listed = list_lamps(lamps, viewpoint)
        if self._gpu.programs.software and (most := np.diff(starts).max()) > _MOST_LAMPS_IN_SOFTWARE:
            raise GpuError(
                f"{most} point and spot lights reach one region of the picture, "
                f"and {self._gpu.name} allows at most {_MOST_LAMPS_IN_SOFTWARE}"
            )
        first_cell = 4 * (first_lamp + _LAMP_ROWS * len(lamps))
        uniforms = np.zeros(_GRID_WORDS, np.float32)
        uniforms[:8] = shader_floats([*grid.scale, grid.start, *grid.counts, grid.knee])
        uniforms.view(np.uint32)[8] = first_cell
        self._uploader.write_buffer(self._grid, uniforms)

        count = len(starts) + len(listed)
        words = np.zeros(count + -count % 4, np.uint32)
        words[: len(starts)] = starts + (first_cell + len(starts))
        words[len(starts) : count] = listed * _LAMP_ROWS + first_lamp
        return words.reshape(-1, 4)

    def resources(self) -> dict[int, Any]:
        return {2: self._table.view, 3: self._grid}

    def destroy(self) -> None:
        self._table.destroy()
        if self._grid is not None:
            self._grid.destroy()
        self._grid = None


def _map_code(shadow_map: ShadowMap | None, corners: Mapping[int, Corner]) -> int:
    corner = corners.get(id(shadow_map))
    return _NO_MAP if corner is None else corner_code(corner)


def _sun_rows(shadow: SunShadow, camera: Viewpoint, corners: Mapping[int, Corner]) -> NDArray[np.float32]:
    """Four rows that share depths among the cascades, and four for each cascade."""
    rows = np.zeros((SUN_ROWS, 4))
    rows[0] = np.inf  # a cascade that is not there starts after its end
    codes = [_NO_MAP] * MOST_CASCADES
    for place, (start, fade, end, shadow_map) in enumerate(shadow.cascades):
        rows[:4, place] = start, end, 1 / (end - fade) if fade < end else 0, fade if end < np.inf else end
        own = rows[4 + 4 * place :]
        if shadow_map is not None:
            codes[place] = _map_code(shadow_map, corners)
            seen = shadow_map.viewpoint
            to_map = seen._replace(eye=tuple(np.subtract(seen.eye, camera.eye))).world_to_camera()
            own[:3] = (seen.lens.projection(seen.size) @ to_map)[:3]
            own[:2] *= [[shadow.size / 2], [-shadow.size / 2]]
            own[3, 2:] = 2 * seen.lens.half_extents(seen.size)[1] / shadow.size, shadow.bias
    floats = shader_floats(rows)
    words = floats.view(np.uint32)[7 : 4 + 4 * MOST_CASCADES : 4]
    words[:, 0], words[:, 1] = codes, shadow.size
    return floats


def _lamp_rows(lighting: Lighting, camera: Viewpoint, corners: Mapping[int, Corner]) -> NDArray[np.float32]:
    lamps, shadows = lighting.lamps, lighting.lamp_shadows
    rows = np.ones((len(lamps), _LAMP_ROWS, 4))
    rows[:, 0, :3] = lamps["position"] - camera.eye
    rows[:, 0, 3] = lamps["range"].clip(1e-15, 1e30) ** -2
    rows[:, 1, :3] = lamps["axes"][:, 2] * lamps["cone_scale"][:, None]
    rows[:, 1, 3] = lamps["cone_offset"]
    rows[:, 2, :3] = lamps["intensity"]
    rows[:, 3:5, :3] = lamps["axes"][:, :2]
    # Three words of two faces each, and one of the size and of whether the faces make a cube.
    halves = np.full((len(lamps), 8), _NO_MAP, np.uint16)
    halves[:, 6:] = SHADOW_SIZES[0], 0
    if shadows:
        numbers, codes = [], []
        for lens, size, bias, faces in shadows.values():
            numbers.append((lens.near, 2 * lens.half_extents((size, size))[1] / size, bias))
            unused = [_NO_MAP] * (6 - len(faces))
            codes.append([*(_map_code(face, corners) for face in faces), *unused, size, len(faces) > 1])
        places = list(shadows)
        rows[places, 2:5, 3], halves[places] = numbers, codes
    floats = shader_floats(rows)
    floats.view(np.uint32)[:, 5] = halves.view("<u4")
    return floats.reshape(-1, 4)
