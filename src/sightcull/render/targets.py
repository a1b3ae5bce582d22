"""The textures that pictures are drawn into, and the way back from them to NumPy."""

from typing import NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull.errors import GpuError
from sightcull.render.native import Readback, poll

_ROW_ALIGNMENT = 256  # bytes, for a copy from a texture to a buffer
_USAGE = "RENDER_ATTACHMENT|TEXTURE_BINDING|COPY_SRC|COPY_DST"


def row_stride(width: int) -> int:
    """The bytes that a row of pixels takes in a buffer."""
    return -(-4 * width // _ROW_ALIGNMENT) * _ROW_ALIGNMENT


class Target(NamedTuple):
    texture: wgpu.GPUTexture
    view: wgpu.GPUTextureView


class Targets:
    """One texture for each role, kept while its size and format stay the same."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self._targets: dict[str, Target] = {}
        self._readback: Readback | None = None

    def get(self, role: str, size: tuple[int, int], format: str) -> Target:
        target = self._targets.get(role)
        if target is None or target.texture.size[:2] != size or target.texture.format != format:
            if target is not None:
                self._targets.pop(role).texture.destroy()
            usage = "RENDER_ATTACHMENT" if role == "depth" else _USAGE
            texture = self._device.create_texture(size=(*size, 1), format=format, usage=usage)
            target = self._targets[role] = Target(texture, texture.create_view())
        return target

    def submit_and_read(self, encoder: wgpu.GPUCommandEncoder, target: Target) -> NDArray[np.uint8]:
        width, height, _ = target.texture.size
        stride = row_stride(width)
        # Taken out while in use: an interrupt can leave it mapped, and of no use to the next picture.
        readback, self._readback = self._readback, None
        if readback is None or readback.buffer.size != stride * height:
            readback = Readback(self._device, stride * height)
        rows = {"buffer": readback.buffer, "bytes_per_row": stride}
        encoder.copy_texture_to_buffer({"texture": target.texture}, rows, (width, height, 1))
        self._device.queue.submit([encoder.finish()])
        try:
            readback.request()
            while not readback.is_settled:
                poll(self._device, wait=True)
        except BaseException:  # Ctrl-C mostly comes during this wait
            readback.destroy()
            raise
        pixels = readback.take(
            stride * height,
            lambda data: np.frombuffer(data, np.uint8).reshape(height, -1, 4)[:, :width].copy(),
        )
        if pixels is None:
            raise GpuError("the graphics device failed: the picture could not be read back")
        self._readback = readback
        return pixels

    def destroy(self) -> None:
        while self._targets:
            self._targets.popitem()[1].texture.destroy()
        if self._readback is not None:
            self._readback.destroy()
            self._readback = None
