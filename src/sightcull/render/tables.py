"""Arrays that a shader can index: rows of four words, wrapped into a texture.

Older GL has no storage buffers in vertex shaders. The texture is about square, so it can be as large as the
device allows, and filling up its last line costs little.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull.errors import GpuError
from sightcull.render.device import Gpu
from sightcull.render.uploader import Uploader

_ROWS_A_WRITE = 1 << 24  # a write passes through a buffer, and WebGPU promises none larger than this


class Table:
    def __init__(self, gpu: Gpu, uploader: Uploader) -> None:
        self._gpu = gpu
        self._uploader = uploader
        self._texture: wgpu.GPUTexture = None
        self.view: wgpu.GPUTextureView = None

    def write(self, parts: Sequence[NDArray[Any]], what: str) -> None:
        """Hold these arrays of up to four 32-bit columns, one after another. `view` may change."""
        self._make_room(count := sum(map(len, parts)), what)
        width = self._texture.width
        texels = np.zeros((-(-count // width), width, 4), np.uint32)
        rows = texels.reshape(-1, 4)
        for part in parts:
            rows[: len(part), : part.shape[1]] = part.view(np.uint32)
            rows = rows[len(part) :]
        lines = _ROWS_A_WRITE // width
        for line in range(0, len(texels), lines):
            self._uploader.write_texture(self._texture, texels[line : line + lines], y=line)

    def _make_room(self, count: int, what: str) -> None:
        side = 1 << self._gpu.max_texture_size.bit_length() - 1
        if count > side * side:
            raise GpuError(
                f"{what} take {16 * count:,} bytes, and {self._gpu.name} allows at most {16 * side * side:,}"
            )
        if self._texture is None or not count <= self._texture.width * self._texture.height <= 8 * count:
            spare = 0 if self._texture is None else count // 2  # what has changed its size will do so again
            self.destroy()
            width = 1 << ((count - 1).bit_length() + 1) // 2  # a power of two, as view.wgsl needs
            self._texture = self._gpu.device.create_texture(
                size=(width, min(-(-(count + spare) // width), side), 1),
                format="rgba32uint",
                usage="TEXTURE_BINDING|COPY_DST",
            )
            self.view = self._texture.create_view()

    def destroy(self) -> None:
        if self._texture is not None:
            self._texture.destroy()
        self._texture = self.view = None
